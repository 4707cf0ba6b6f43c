#include "families/matmul/tiled/geometry.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <optional>

namespace temper::impl::tiled {
namespace {

constexpr int64_t kWordBytes = 4;

/// An odd number of units, so that neighbouring lines start in different banks.
int64_t staggered_pitch(int64_t elements, int64_t element_bytes, int64_t unit_bytes = 16) {
  return (ceil_div(elements * element_bytes, unit_bytes) | 1) * unit_bytes / element_bytes;
}

/// How many adjacent bytes of one line a warp takes at once, as it loads a matrix fragment.
int64_t fragment_unit_bytes(int64_t element_bytes, bool local_along_k) {
  if (local_along_k) return std::max<int64_t>(4 * element_bytes, 16);
  return element_bytes >= 4 ? 32 : 16;
}

/// `operand` has k as its columns.
Side side_of(const Operand& operand, int64_t threads, int64_t item, bool transpose,
             const Tiling& tiling, bool widens) {
  const int64_t bytes = size_of(operand.type);
  const bool along_k = transpose_of(operand) != Transpose::none;
  const int64_t tile_rows = threads * item;
  const int64_t line = along_k ? tiling.tile_k : tile_rows;
  const int64_t lines = along_k ? tile_rows : tiling.tile_k;
  const bool transposes = along_k && transpose && tiling.matrix_unit == 0;

  Side side = {.conjugated = operand.conjugated,
               .along_k = along_k,
               .unit_stride = (along_k ? operand.col_stride : operand.row_stride) == 1,
               .local_along_k = along_k && !transposes};
  side.run = side.local_along_k ? 1 : power_of_two_factor(item, std::min<int64_t>(16 / bytes, 4));

  // An asynchronous copy cannot scatter, so it transposes one element at a time.
  const bool one_by_one = !side.unit_stride || (transposes && tiling.async());
  side.vector = one_by_one ? 1 : power_of_two_factor(line, access_bytes(operand) / bytes);
  // A warp that transposes eight values of k at a time meets no bank twice.
  const int64_t widest = transposes && tiling.async() ? 8 : tiling.subtile_group_size();
  side.lanes =
      power_of_two_factor(line / side.vector, std::min(widest, tiling.subtile_group_size()));
  side.copies =
      line / (side.vector * side.lanes) * ceil_div(lines, tiling.subtile_group_size() / side.lanes);

  const int64_t local_line = side.local_along_k ? tiling.tile_k : tile_rows;
  if (tiling.matrix_unit != 0) {
    side.swaps_halves = along_k && bytes <= 4 && !widens;
    side.pitch = staggered_pitch(local_line, bytes,
                                 side.swaps_halves ? 32 : fragment_unit_bytes(bytes, along_k));
  } else {
    side.pitch = along_k ? staggered_pitch(local_line, bytes) : local_line;
  }
  const int64_t local_lines = side.local_along_k ? tile_rows : tiling.tile_k;
  side.stage_size = round_up(local_lines * side.pitch * bytes, kMaxAlignment) / bytes;
  return side;
}

int64_t registers_of(const Product& product, const Geometry& geometry) {
  const Tiling& tiling = geometry.tiling;
  const int64_t bytes = size_of(product.a().type);
  const DType working_type = tiling.matrix_unit != 0 ? matrix_type(product) : product.a().type;
  const int64_t value_words = size_of(accumulator_of(working_type)) / kWordBytes;
  const int64_t k_run = std::min({tiling.slice_k(), int64_t{4}, kMaxAlignment / bytes});

  const auto of_side = [&](const Side& side, int64_t item) {
    // This k-step's fragment and the next one's.
    const int64_t fragments =
        tiling.matrix_unit != 0 ? 3 * item / side.run * ceil_div(size_of(working_type), kWordBytes)
                                : item * value_words * (side.local_along_k ? k_run + 1 : 2);
    const int64_t in_flight = tiling.async() ? 0 : ceil_div(side.vector * bytes, kWordBytes);
    return fragments + side.copies * in_flight;
  };
  // Short of registers, the compiler loads matrix fragments later rather than spill.
  const int64_t bookkeeping = tiling.matrix_unit != 0 && value_words == 4 ? 28 : 36;
  return tiling.item_m * tiling.item_n * value_words + of_side(geometry.a, tiling.item_m) +
         of_side(geometry.b, tiling.item_n) + bookkeeping;
}

/// Chooses the fewest passes whose staging area is no larger than the ring, which it replaces.
void lay_out_local_memory(const Product& product, Geometry& geometry) {
  const Tiling& tiling = geometry.tiling;
  const int64_t value_bytes = size_of(accumulator_of(product.a().type));
  const int64_t ring_bytes =
      tiling.stages() * (geometry.a.stage_size + geometry.b.stage_size) * size_of(product.a().type);
  geometry.c_vector = output_vector(product, power_of_two_factor(tiling.tile_m(), kMaxAlignment));
  geometry.c_pitch = staggered_pitch(tiling.tile_m(), value_bytes);

  // Neighbouring items then write whole 32-byte sectors between them, with no need to trade.
  const int64_t run_bytes = geometry.a.run * size_of(product.c().type);
  if (tiling.slices == 1 && geometry.c_vector >= geometry.a.run && run_bytes >= 8 &&
      run_bytes * tiling.threads_m >= 32) {
    geometry.c_vector = geometry.a.run;
    geometry.local_bytes = ring_bytes;
    return;
  }

  constexpr int64_t kMostPasses = 8;
  const int64_t all_sums = tiling.slices * tiling.tile_n() * geometry.c_pitch * value_bytes;
  const int64_t room = std::max(ring_bytes, 8 * kKiB);
  geometry.passes = 1;
  for (int64_t passes = 2; passes <= kMostPasses && all_sums / geometry.passes > room; ++passes) {
    if (tiling.item_n % passes == 0) geometry.passes = passes;
  }
  geometry.local_bytes = std::max(ring_bytes, all_sums / geometry.passes);
}

/// A unit holds only so many groups, so a large batch of small matrices puts several in each.
int64_t subtile_groups_of(const Product& product, const Geometry& geometry, const Target& target,
                          const GpuModel& gpu) {
  constexpr int64_t kFullGroup = 128;
  constexpr int64_t kGroupsPerUnit = 4;
  // They share their barriers, so each must take as many steps. A sum that is scaled by 0 takes
  // none.
  const uint32_t guards = guards_of(product.matmul().epilogue, the_sum());
  for (size_t slot = 0; slot < product.operands.size(); ++slot) {
    if ((guards >> slot & 1) != 0 && product.operands[slot].source != Source::host) return 1;
  }
  if (geometry.tiles_m * geometry.tiles_n * geometry.split.splits > 1) return 1;
  const DeviceLimits& limits = target.device.limits;
  const int64_t most =
      std::min({std::min(kFullGroup, limits.max_work_group) / geometry.tiling.subtile_group_size(),
                limits.local_memory_bytes / 2 / geometry.local_bytes,
                product.batch() / (kGroupsPerUnit * gpu.units)});
  return static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(std::max<int64_t>(most, 1))));
}

int64_t resident_groups_of(const Geometry& geometry, const GpuModel& gpu) {
  constexpr int64_t kMostGroups = 16;
  constexpr int64_t kReservedLocalBytes = kKiB;
  const int64_t items = round_up(geometry.group_size(), gpu.warp);
  // Each scheduler has its own share of the registers.
  const int64_t warps = gpu.registers_per_unit / gpu.schedulers /
                        (round_up(geometry.registers, 8) * gpu.warp) * gpu.schedulers;
  const int64_t by_local = gpu.local_bytes_per_unit / (geometry.local_bytes + kReservedLocalBytes);
  return std::min({warps * gpu.warp / items, gpu.items_per_unit / items,
                   std::max<int64_t>(by_local, 1), kMostGroups});
}

std::optional<Refusal> check_matrix_unit(const Product& product, const Tiling& tiling,
                                         const GpuModel& gpu, bool emulated) {
  const DType type = matrix_type(product);
  if (gpu.matrix_lanes_for(type) == 0 && !emulated) {
    return Refusal{fmt::format("the device has no matrix unit for {}", name_of(type))};
  }
  if (tiling.threads_m % 8 != 0 || tiling.threads_n % 4 != 0 || tiling.item_m % 2 != 0 ||
      tiling.item_n % 2 != 0) {
    return Refusal{"matrix units need whole warps of 8 x 4 threads, and even items"};
  }
  // NVIDIA's assembler (13.0 to 13.5) does not wait for the one sum at the top of the loop.
  if (type == DType::f64 && tiling.item_m * tiling.item_n == 4) {
    return Refusal{"with 2 x 2 items, f64 matrix instructions are compiled wrongly"};
  }
  if (tiling.slice_k() % matrix_depth(type) != 0) {
    return Refusal{fmt::format("tile_k / slices must be a multiple of {}", matrix_depth(type))};
  }
  return std::nullopt;
}

std::optional<Refusal> check_tiling(const Product& product, const Tiling& tiling,
                                    const Target& target, const GpuModel& gpu) {
  if (tiling.slices > tiling.tile_k) return Refusal{"slices must divide tile_k"};
  if (tiling.subtile_group_size() < 16 || tiling.subtile_group_size() > 1024) {
    return Refusal{"threads_m * threads_n * slices must be from 16 to 1024"};
  }
  if (tiling.matrix_unit == 0 && tiling.slice_k() > 64) {
    return Refusal{"tile_k / slices must be at most 64"};
  }
  // A k-step of matrix instructions, with its loads, is about as much code as two of multiply-adds.
  const int64_t per_sum = tiling.matrix_unit != 0
                              ? 2 * tiling.slice_k() / matrix_depth(product.a().type)
                              : tiling.slice_k();
  if (per_sum * tiling.item_m * tiling.item_n * (is_complex(product.a().type) ? 4 : 1) > 2304) {
    return Refusal{"the unrolled step would overflow the instruction cache"};
  }
  // CPUs emulate NVIDIA's instructions, so that the code around them can be tested anywhere.
  const bool emulated = is_cpu(target);
  if (tiling.async() && !gpu.async_copy && !emulated) {
    return Refusal{"asynchronous copies need NVIDIA compute capability 8.0"};
  }
  if (tiling.matrix_unit == 0) return std::nullopt;
  const bool has_type = target.device.limits.fp64 || !needs_fp64(matrix_type(product));
  return check_matrix_unit(product, tiling, gpu, emulated && has_type);
}

std::optional<Refusal> check_side(const Side& side, const Tiling& tiling, int64_t element_bytes) {
  if (tiling.async() && side.vector * element_bytes < kWordBytes) {
    return Refusal{"an asynchronous copy needs at least 4 adjacent, aligned bytes"};
  }
  if (side.copies > 32) return Refusal{"each work-item would make more than 32 copies a step"};
  return std::nullopt;
}

}  // namespace

DType matrix_type(const Product& product) {
  if (product.a().type == DType::c32) return DType::c64;
  return product.a().type == DType::f32 && product.mode != MathMode::tf32 ? DType::f64
                                                                          : product.a().type;
}

std::variant<Geometry, Refusal> geometry_of(const Product& product, const Tiling& tiling,
                                            const Target& target, const GpuModel& gpu) {
  if (auto refusal = check_matmul_types(product)) return *refusal;
  if (auto refusal = check_tiling(product, tiling, target, gpu)) return *refusal;

  const bool widens = tiling.matrix_unit != 0 && matrix_type(product) != product.a().type;
  Geometry geometry = {.tiling = tiling,
                       .a = side_of(product.a(), tiling.threads_m, tiling.item_m,
                                    tiling.transpose_a != 0, tiling, widens),
                       .b = side_of(transposed(product.b()), tiling.threads_n, tiling.item_n,
                                    tiling.transpose_b != 0, tiling, widens),
                       .widens = widens};
  if (tiling.matrix_unit != 0) {
    geometry.a.run = 1;
    geometry.b.run = 2;
  }
  for (const Side& side : {geometry.a, geometry.b}) {
    if (auto refusal = check_side(side, tiling, size_of(product.a().type))) return *refusal;
  }

  geometry.tiles_m = ceil_div(product.m(), tiling.tile_m());
  geometry.tiles_n = ceil_div(product.n(), tiling.tile_n());
  const int64_t written =
      written_tiles(product, geometry.tiles_m, geometry.tiles_n) * product.batch();
  geometry.split =
      split_k(product, target, tiling.split_groups * gpu.units / std::max<int64_t>(written, 1),
              tiling.tile_k);

  geometry.registers = registers_of(product, geometry);
  lay_out_local_memory(product, geometry);
  geometry.subtile_groups = subtile_groups_of(product, geometry, target, gpu);
  geometry.local_bytes *= geometry.subtile_groups;
  geometry.resident_groups = resident_groups_of(geometry, gpu);
  if (geometry.registers > 255 || geometry.resident_groups == 0) {
    return Refusal{fmt::format("{} work-items with about {} registers each do not fit",
                               geometry.group_size(), geometry.registers)};
  }

  const int64_t tiles = geometry.tiles_m * geometry.tiles_n * product.batch();
  geometry.groups = ceil_div(tiles * geometry.split.splits, geometry.subtile_groups);
  geometry.working_groups = ceil_div(written * geometry.split.splits, geometry.subtile_groups);
  return geometry;
}

}  // namespace temper::impl::tiled
