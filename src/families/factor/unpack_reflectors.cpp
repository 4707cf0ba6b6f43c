#include "families/factor/launch.hpp"
#include "families/hardware/streaming.hpp"
#include "families/parameter_table.hpp"

namespace temper::impl {
namespace {

using factor::Sharing;

ParameterTable<Sharing> parameters() {
  return {{"threads", &Sharing::threads, {1, 16, 64, 256}, 16},
          {"item_rows", &Sharing::item_rows, {1, 4, 16, 1024}, 16}};
}

Planned plan_of(const Problem& problem, Sharing sharing, const Target& target) {
  const Factorization& factors = *problem.as<Factorization>();
  const int64_t rows = sharing.threads * sharing.item_rows, parts = ceil_div(problem.m(), rows);
  if (rows > 4096) return Refusal{"a group has at most 4096 rows"};
  Launch launch = factor::launch_on("unpack_reflectors", problem, factors.a, sharing.threads);
  launch.groups = parts * problem.n() * problem.batch();
  launch.buffers.insert(launch.buffers.end(),
                        {reads("tau", problem, factors.tau), writes("v", problem, factors.b),
                         writes("inverses", problem, factors.inverses)});
  launch.sizes.add({{"parts", parts}});
  launch.define({{"ITEM_ROWS", sharing.item_rows}});
  const int64_t element = size_of(problem.value_type);
  const Traffic traffic = {bytes_of(problem), launch.groups,
                           sharing.threads,   1 + real(sharing.item_rows) / 4,
                           element,           rows * element};
  return Plan{.launches = {std::move(launch)},
              .estimated_seconds = estimated_seconds(traffic, target)};
}

bool solves(const Problem& problem) { return factor::has_job(problem, Factorization::Job::unpack); }

std::vector<Sharing> starting_points(const Problem& /*problem*/, const Target& target) {
  if (is_cpu(target)) return {{1, 1024}};
  return {{target.device.limits.max_work_group < 256 ? 64 : 256, 4}};
}

}  // namespace

const Family& unpack_reflectors_family() {
  static const Family& family = family_of<Sharing>({.name = "unpack_reflectors",
                                                    .parameters = parameters(),
                                                    .solves = solves,
                                                    .plan = plan_of,
                                                    .starting_points = starting_points});
  return family;
}

}  // namespace temper::impl
