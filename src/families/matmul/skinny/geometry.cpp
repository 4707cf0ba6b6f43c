#include "families/matmul/skinny/geometry.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "families/matmul/quantized/factors.hpp"

namespace temper::impl::skinny {
namespace {

/// The fewest that take no more waves of groups than the most would. Each tile of rows has so many
/// `repeats`, for other columns and matrices.
int64_t strips_per_tile(int64_t all, int64_t most, int64_t repeats, int64_t groups_at_once) {
  if (all == 0 || repeats == 0) return 1;
  const int64_t waves = ceil_div(ceil_div(all, most) * repeats, groups_at_once);
  return ceil_div(all, waves * groups_at_once / repeats);
}

}  // namespace

Geometry geometry_of(const Product& product, const Tiling& tiling, const GpuModel& gpu) {
  constexpr int64_t kSectorBytes = 32, kSumBytes = 4;
  const DTypeTraits& type = traits(product.a().type);
  const int64_t depth = tiling.runs * kRun;
  Geometry geometry = {tiling, depth / type.block_values * type.block_bytes};
  geometry.pitch = (ceil_div(geometry.part_bytes, kSectorBytes) | 1) * kSectorBytes;
  geometry.copy_bytes =
      power_of_two_factor(geometry.part_bytes, access_bytes(as_bytes(product.a())));
  geometry.copies = ceil_div(kStripRows * geometry.part_bytes / geometry.copy_bytes, 32);
  geometry.registers =
      round_up(tiling.tile_n / 2 * (tiling.runs + 1) + 2 * geometry.copies + 72, 8);

  const int64_t column_bytes =
      2 * depth + kSectorBytes + kSumBytes * kStripRows * tiling.most_strips;
  geometry.local_bytes =
      tiling.warps * (tiling.stages * kStripRows * geometry.pitch + tiling.tile_n * column_bytes);
  geometry.resident_groups = std::max<int64_t>(
      std::min(gpu.registers_per_unit / (geometry.registers * geometry.group_size()),
               gpu.local_bytes_per_unit / (geometry.local_bytes + kKiB)),
      1);

  const int64_t all = ceil_div(product.m(), kStripRows);
  const int64_t repeats = ceil_div(product.n(), tiling.tile_n) * product.batch();
  geometry.strips =
      strips_per_tile(all, tiling.most_strips, repeats, geometry.resident_groups * gpu.units);
  geometry.groups = ceil_div(all, geometry.strips) * repeats;
  return geometry;
}

}  // namespace temper::impl::skinny
