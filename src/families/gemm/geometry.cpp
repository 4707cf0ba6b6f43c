#include "families/gemm/geometry.hpp"

#include <fmt/core.h>

#include <algorithm>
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
             const Tiling& tiling) {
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
  const int64_t widest = transposes && tiling.async() ? 8 : tiling.group_size();
  side.lanes = power_of_two_factor(line / side.vector, std::min(widest, tiling.group_size()));
  side.copies =
      line / (side.vector * side.lanes) * ceil_div(lines, tiling.group_size() / side.lanes);

  const int64_t local_line = side.local_along_k ? tiling.tile_k : tile_rows;
  if (tiling.matrix_unit != 0) {
    side.pitch = staggered_pitch(local_line, bytes, fragment_unit_bytes(bytes, side.local_along_k));
  } else {
    side.pitch = along_k ? staggered_pitch(local_line, bytes) : local_line;
  }
  const int64_t local_lines = side.local_along_k ? tile_rows : tiling.tile_k;
  side.stage_size = round_up(local_lines * side.pitch * bytes, kMaxAlignment) / bytes;
  return side;
}

int64_t registers_of(const Problem& problem, const Geometry& geometry) {
  const Tiling& tiling = geometry.tiling;
  const int64_t bytes = size_of(problem.a.type);
  const int64_t value_words = size_of(accumulator_of(problem.a.type)) / kWordBytes;
  const int64_t k_run = std::min({tiling.slice_k(), int64_t{4}, kMaxAlignment / bytes});

  const auto of_side = [&](const Side& side, int64_t item) {
    // This beat's fragment and the next one's.
    const int64_t fragments = tiling.matrix_unit != 0
                                  ? 3 * item / side.run * ceil_div(bytes, kWordBytes)
                                  : item * value_words * (side.local_along_k ? k_run + 1 : 2);
    const int64_t in_flight = tiling.async() ? 0 : ceil_div(side.vector * bytes, kWordBytes);
    return fragments + side.copies * in_flight;
  };
  constexpr int64_t kBookkeeping = 36;
  return tiling.item_m * tiling.item_n * value_words + of_side(geometry.a, tiling.item_m) +
         of_side(geometry.b, tiling.item_n) + kBookkeeping;
}

/// Chooses the fewest passes whose stash is no larger than the ring, which it replaces.
void lay_out_local_memory(const Problem& problem, Geometry& geometry) {
  const Tiling& tiling = geometry.tiling;
  const int64_t value_bytes = size_of(accumulator_of(problem.a.type));
  const int64_t ring_bytes =
      tiling.stages() * (geometry.a.stage_size + geometry.b.stage_size) * size_of(problem.a.type);
  geometry.c_vector = output_vector(problem, power_of_two_factor(tiling.tile_m(), kMaxAlignment));
  geometry.c_pitch = staggered_pitch(tiling.tile_m(), value_bytes);

  // Neighbouring items then write whole 32-byte sectors between them, with no need to trade.
  const int64_t run_bytes = geometry.a.run * size_of(problem.c.type);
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

int64_t resident_groups_of(const Geometry& geometry, const GpuModel& gpu) {
  constexpr int64_t kMostGroups = 16;
  constexpr int64_t kReservedLocalBytes = kKiB;
  const int64_t items = round_up(geometry.tiling.group_size(), gpu.warp);
  // Each scheduler has its own share of the registers.
  const int64_t warps = gpu.registers_per_unit / gpu.schedulers /
                        (round_up(geometry.registers, 8) * gpu.warp) * gpu.schedulers;
  const int64_t by_local = gpu.local_bytes_per_unit / (geometry.local_bytes + kReservedLocalBytes);
  return std::min({warps * gpu.warp / items, gpu.items_per_unit / items,
                   std::max<int64_t>(by_local, 1), kMostGroups});
}

std::optional<Refusal> check_matrix_unit(const Problem& problem, const Tiling& tiling,
                                         const GpuModel& gpu, bool emulated) {
  const DType type = problem.a.type;
  if (type == DType::c32 || (type == DType::f32 && problem.mode != MathMode::tf32)) {
    return Refusal{"matrix units round f32 inputs, which only the tf32 mode allows"};
  }
  if (gpu.matrix_lanes_for(type) == 0 && !emulated) {
    return Refusal{fmt::format("the device has no matrix unit for {}", name_of(type))};
  }
  if (tiling.threads_m % 8 != 0 || tiling.threads_n % 4 != 0 || tiling.item_m % 2 != 0 ||
      tiling.item_n % 2 != 0) {
    return Refusal{"matrix units need whole warps of 8 x 4 threads, and even items"};
  }
  if (tiling.slice_k() % matrix_depth(type) != 0) {
    return Refusal{fmt::format("tile_k / slices must be a multiple of {}", matrix_depth(type))};
  }
  return std::nullopt;
}

std::optional<Refusal> check_tiling(const Problem& problem, const Tiling& tiling,
                                    const Target& target, const GpuModel& gpu) {
  if (tiling.slices > tiling.tile_k) return Refusal{"slices must divide tile_k"};
  if (tiling.group_size() < 16 || tiling.group_size() > 1024) {
    return Refusal{"threads_m * threads_n * slices must be from 16 to 1024"};
  }
  if (tiling.matrix_unit == 0 && tiling.slice_k() > 64) {
    return Refusal{"tile_k / slices must be at most 64"};
  }
  // A beat of matrix instructions, with its loads, is about as much code as two of multiply-adds.
  const int64_t per_sum = tiling.matrix_unit != 0
                              ? 2 * tiling.slice_k() / matrix_depth(problem.a.type)
                              : tiling.slice_k();
  if (per_sum * tiling.item_m * tiling.item_n * (is_complex(problem.a.type) ? 4 : 1) > 2304) {
    return Refusal{"the unrolled step would overflow the instruction cache"};
  }
  // CPUs emulate NVIDIA's instructions, so that the code around them can be tested anywhere.
  const bool emulated = target.device.strings.type == DeviceType::cpu;
  if (tiling.async() && !gpu.async_copy && !emulated) {
    return Refusal{"asynchronous copies need NVIDIA compute capability 8.0"};
  }
  if (tiling.matrix_unit != 0) return check_matrix_unit(problem, tiling, gpu, emulated);
  return std::nullopt;
}

std::optional<Refusal> check_side(const Side& side, const Tiling& tiling, int64_t element_bytes) {
  if (tiling.async() && side.vector * element_bytes < kWordBytes) {
    return Refusal{"an asynchronous copy needs at least 4 adjacent, aligned bytes"};
  }
  if (side.copies > 32) return Refusal{"each work-item would make more than 32 copies a step"};
  return std::nullopt;
}

}  // namespace

std::variant<Geometry, Refusal> geometry_of(const Problem& problem, const Tiling& tiling,
                                            const Target& target, const GpuModel& gpu) {
  if (auto refusal = check_matmul_types(problem.a.type, problem.c.type)) return *refusal;
  if (auto refusal = check_tiling(problem, tiling, target, gpu)) return *refusal;

  Geometry geometry = {
      .tiling = tiling,
      .a = side_of(problem.a, tiling.threads_m, tiling.item_m, tiling.transpose_a != 0, tiling),
      .b = side_of(transposed(problem.b), tiling.threads_n, tiling.item_n, tiling.transpose_b != 0,
                   tiling)};
  if (tiling.matrix_unit != 0) {
    geometry.a.run = 1;
    geometry.b.run = 2;
  }
  for (const Side& side : {geometry.a, geometry.b}) {
    if (auto refusal = check_side(side, tiling, size_of(problem.a.type))) return *refusal;
  }

  geometry.registers = registers_of(problem, geometry);
  lay_out_local_memory(problem, geometry);
  geometry.resident_groups = resident_groups_of(geometry, gpu);
  if (geometry.registers > 255 || geometry.resident_groups == 0) {
    return Refusal{fmt::format("{} work-items with about {} registers each do not fit",
                               tiling.group_size(), geometry.registers)};
  }

  geometry.tiles_m = ceil_div(problem.m(), tiling.tile_m());
  geometry.tiles_n = ceil_div(problem.n(), tiling.tile_n());
  const int64_t tiles = geometry.tiles_m * geometry.tiles_n * problem.batch();
  geometry.split =
      split_k(problem, target, tiling.split_groups * gpu.units / std::max<int64_t>(tiles, 1),
              tiling.tile_k);
  geometry.groups = tiles * geometry.split.splits;
  return geometry;
}

}  // namespace temper::impl::tiled
