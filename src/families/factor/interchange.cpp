#include "families/factor/launch.hpp"
#include "families/hardware/streaming.hpp"
#include "families/parameter_table.hpp"

namespace temper::impl {
namespace {

struct Strip {
  int64_t threads, cols;
};

ParameterTable<Strip> parameters() {
  return {
      // Half as many interchanges are made at once.
      {"threads", &Strip::threads, {1, 16, 64, 128, 256, 512}, 16},
      // Of a group.
      {"cols", &Strip::cols, {1, 2, 4, 8, 16}, 4},
  };
}

Planned plan_of(const Problem& problem, Strip strip, const Target& target) {
  const Factorization& factors = *problem.as<Factorization>();
  const int64_t count = problem.operands[factors.pivots].rows,
                strips = ceil_div(problem.n(), strip.cols);
  Launch launch =
      factor::launch_on("interchange", problem, factors.b, strip.threads, 2 * strip.threads);
  launch.groups = strips * problem.batch();
  launch.buffers.push_back(reads("pivots", problem, factors.pivots));
  launch.sizes.add({{"count", count}, {"strips", strips}});
  launch.define({{"COLS", strip.cols}, {"BACKWARDS", factors.adjoint}});
  // One row of each pair lies anywhere, and costs a whole sector of memory for each element.
  constexpr int64_t kSectorBytes = 32;
  const int64_t element = size_of(problem.value_type);
  const Traffic traffic = {
      .bytes = 2 * real(count) * real(problem.n() * problem.batch()) * real(element + kSectorBytes),
      .groups = launch.groups,
      .group_size = strip.threads,
      .rounds = 3 * real(ceil_div(count, std::max<int64_t>(strip.threads / 2, 1))),
      .access_bytes = strip.cols * element,
      .line_bytes = count * element};
  return Plan{.launches = {std::move(launch)},
              .estimated_seconds = estimated_seconds(traffic, target)};
}

bool solves(const Problem& problem) {
  return factor::has_job(problem, Factorization::Job::interchange);
}

std::vector<Strip> starting_points(const Problem& problem, const Target& target) {
  if (is_cpu(target)) return {{1, 4}};
  if (problem.batch() > 1 || target.device.limits.max_work_group < 256) return {{64, 4}};
  return {{256, 4}};
}

}  // namespace

const Family& interchange_family() {
  static const Family& family = family_of<Strip>({.name = "interchange",
                                                  .parameters = parameters(),
                                                  .solves = solves,
                                                  .plan = plan_of,
                                                  .starting_points = starting_points});
  return family;
}

}  // namespace temper::impl
