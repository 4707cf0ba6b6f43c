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

Launch matvec_launch(std::string_view kernel, const Product& product, const Division& division,
                     int64_t groups, int64_t group_size, int64_t local_bytes, bool stages) {
  Launch launch = matmul_launch(kernel, product, groups, group_size, local_bytes);
  launch.buffers.front().is_band = true;
  // clang-format off
  launch.sizes.add("lines", "Band", band_of(division.lines)).add({
      {"length", division.lines.rows},             {"line_count", division.lines.cols},
      {"segment", division.segment},               {"segments", division.segments},
      {"range", division.range},                   {"ranges", division.ranges},
      {"spreads", division.spreads},               {"gathers", division.gathers},
      {"spread_pitch", division.spread_pitch},     {"gathered_pitch", division.gathered_pitch},
      {"gathered_start", division.gathered_start}, {"partials", division.partials},
      {"stages", stages}});
  // clang-format on
  return launch;
}

void add_rows_launch(const Product& product, const Target& target, const Division& division,
                     int64_t terms, Terms source, bool stages, Plan& plan) {
  const DeviceLimits& limits = target.device.limits;
  const auto group_size = static_cast<int64_t>(std::bit_floor(
      static_cast<uint64_t>(is_cpu(target) ? 1 : std::min<int64_t>(limits.max_work_group, 256))));
  const int64_t team_rows = is_cpu(target) ? 128 : 1;
  // Teams grow until the device is busy or each member has only one round of loads left.
  constexpr int64_t kLoadsInFlight = 8;
  const int64_t rows = product.m() * product.batch();
  int64_t team = 1;
  while (team < std::min<int64_t>(group_size, 64) && team * kLoadsInFlight < terms &&
         rows * team < 4 * group_size * limits.compute_units) {
    team *= 2;
  }
  const int64_t groups = ceil_div(product.m(), group_size / team * team_rows) * product.batch();
  Launch& launch = plan.launches.emplace_back(matvec_launch(
      "matvec_rows", product, division, groups, group_size, group_size * kMaxAlignment, stages));
  launch.define({{"TEAM_ROWS", team_rows}});
  launch.sizes.add({{"team", team}, {"source", static_cast<int64_t>(source)}});

  const int64_t bytes = value_bytes(product);
  const bool reads_matrix = source == Terms::matrix;
  // Neighbouring rows of a band have their next elements a line apart.
  const int64_t adjacent = product.a().storage() == Storage::banded ? 2 : 8;
  plan.estimated_seconds += estimated_seconds(
      {.bytes = real(rows) * real(terms * bytes),
       .groups = groups,
       .group_size = group_size,
       .rounds = real(ceil_div(terms, team * (reads_matrix ? 1 : kLoadsInFlight))),
       .access_bytes = bytes,
       .line_bytes = (reads_matrix ? adjacent : group_size * team_rows) * bytes},
      target);
}

}  // namespace temper::impl
