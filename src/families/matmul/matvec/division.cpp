#include "families/matmul/matvec/division.hpp"

#include <bit>

#include "families/hardware/streaming.hpp"
#include "families/matmul/launch.hpp"

namespace temper::impl {

Division undivided(const Operand& a) {
  const bool by_columns = is_by_columns(a);
  Division division = {.lines = by_columns ? a : mirrored(a, a.structure),
                       .spreads = by_columns || a.is_mirrored(),
                       .gathers = !by_columns || a.is_mirrored()};
  Operand& lines = division.lines;
  if (a.structure != Structure::general) (lines.is_lower() ? lines.above : lines.below) = -1;
  return division;
}

std::vector<int64_t> sizes_of(const Problem& problem, const Division& division, int64_t team,
                              Source source, bool stages) {
  std::vector<int64_t> sizes = matmul_sizes(problem, {});
  append_band(sizes, problem.a);
  append_band(sizes, division.lines);
  sizes.insert(sizes.end(), {problem.b.conjugated, division.lines.rows, division.lines.cols,
                             division.segment, division.segments, division.range, division.ranges,
                             division.spreads, division.gathers, division.spread_pitch,
                             division.gathered_start, division.gathered_pitch, division.partials,
                             team, static_cast<int64_t>(source), stages});
  return sizes;
}

void add_rows_launch(const Problem& problem, const Target& target, const Division& division,
                     int64_t terms, Source source, bool stages, Plan& plan) {
  const DeviceLimits& limits = target.device.limits;
  const auto group_size = static_cast<int64_t>(std::bit_floor(
      static_cast<uint64_t>(is_cpu(target) ? 1 : std::min<int64_t>(limits.max_work_group, 256))));
  const int64_t team_rows = is_cpu(target) ? 128 : 1;
  // Teams grow until the device is busy or each member has only one round of loads left.
  constexpr int64_t kLoadsInFlight = 8;
  const int64_t rows = problem.m() * problem.batch();
  int64_t team = 1;
  while (team < std::min<int64_t>(group_size, 64) && team * kLoadsInFlight < terms &&
         rows * team < 4 * group_size * limits.compute_units) {
    team *= 2;
  }
  const int64_t groups = ceil_div(problem.m(), group_size / team * team_rows) * problem.batch();
  plan.launches.push_back(
      {{"matvec_rows", matmul_defines(problem), group_size, group_size * kMaxAlignment},
       groups,
       sizes_of(problem, division, team, source, stages)});
  plan.launches.back().kernel.defines.push_back({"TEAM_ROWS", team_rows});

  const int64_t bytes = value_bytes(problem);
  const bool reads_matrix = source == Source::matrix;
  // Neighbouring rows of a band have their next elements a line apart.
  const int64_t adjacent = problem.a.storage() == Storage::banded ? 2 : 8;
  plan.estimated_seconds += estimated_seconds(
      {.bytes = static_cast<double>(rows) * static_cast<double>(terms * bytes),
       .groups = groups,
       .group_size = group_size,
       .rounds = static_cast<double>(ceil_div(terms, team * (reads_matrix ? 1 : kLoadsInFlight))),
       .access_bytes = bytes,
       .line_bytes = (reads_matrix ? adjacent : group_size * team_rows) * bytes},
      target);
}

}  // namespace temper::impl
