#include "families/hardware/streaming.hpp"
#include "families/parameter_table.hpp"

namespace temper::impl {
namespace {

Planned plan_of(const Problem& problem, NoParameters /*config*/, const Target& target) {
  const bool is_modified = problem.as<Givens>()->is_modified;
  Launch launch = {.kernel = kernel_for("givens", problem, problem.value_type, problem.value_type)};
  launch.define({{"MODIFIED", is_modified}});
  const auto names = is_modified ? std::vector{"d1", "d2", "x1", "y1", "parameters"}
                                 : std::vector{"a", "b", "cosine", "sine"};
  for (const char* name : names) {
    launch.buffers.push_back(writes(name, problem, static_cast<Slot>(launch.buffers.size())));
  }
  return Plan{.launches = {std::move(launch)}, .estimated_seconds = estimated_seconds({}, target)};
}

bool solves(const Problem& problem) { return problem.as<Givens>() != nullptr; }

}  // namespace

const Family& givens_family() {
  static const Family& family =
      family_of<NoParameters>({.name = "givens", .version = 1, .solves = solves, .plan = plan_of});
  return family;
}

}  // namespace temper::impl
