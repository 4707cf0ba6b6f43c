#include "families/map/givens.hpp"

#include "families/hardware/streaming.hpp"

namespace temper::impl {
namespace {

Planned plan_of(const Problem& problem, const Config& config, const Target& target) {
  if (!config.parameters.empty()) return Refusal{"givens has no parameters"};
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

std::vector<Config> starting_points(const Problem& /*problem*/, const Target& /*target*/) {
  return {safe_config(givens_family())};
}

}  // namespace

const Family& givens_family() {
  static const Family& family = *new Family{.name = "givens",
                                            .version = 1,
                                            .solves = solves,
                                            .suits = suits_every_device,
                                            .plan = plan_of,
                                            .starting_points = starting_points};
  return family;
}

}  // namespace temper::impl
