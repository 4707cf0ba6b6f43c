#include "families/matmul/tiled/geometry.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <optional>

#include "families/matmul/quantized/factors.hpp"

namespace temper::impl::tiled {
namespace {

using Atom = Instruction::Atom;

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
             const Geometry& geometry) {
  const Tiling& tiling = geometry.tiling;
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
  if (geometry.is_warp_wide()) {
    side.swaps_halves =
        geometry.uses(Atom::ldmatrix) && along_k && bytes <= 4 && !geometry.widens();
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
  const Instruction* instruction = geometry.instruction;
  const int64_t bytes = size_of(product.a().type);
  const int64_t parts = is_complex(product.a().type) ? 2 : 1;
  const DType factor = instruction != nullptr ? instruction->factor : real_of(product.a().type);
  const int64_t value_words = parts * size_of(accumulator_of(factor)) / kWordBytes;
  const int64_t k_run = std::min({tiling.slice_k(), int64_t{4}, kMaxAlignment / bytes});

  // This k-step's fragment, and some or all of the next one's.
  const auto fragment_words = [&](const Side& side, int64_t item, bool is_a) {
    if (instruction == nullptr) return item * value_words * (side.local_along_k ? k_run + 1 : 2);
    if (instruction->atom == Atom::dot) return 3 * item;
    if (instruction->atom == Atom::ldmatrix) {
      return 3 * item / side.run * ceil_div(parts * size_of(factor), kWordBytes);
    }
    const LaneMap& map = is_a ? instruction->a : instruction->b;
    const int64_t lines = (is_a ? instruction->m : instruction->n) / map.line_lanes;
    return (item / side.run + 1) * ceil_div(lines * map.run * parts * size_of(factor), kWordBytes);
  };
  const auto of_side = [&](const Side& side, int64_t item, bool is_a) {
    const int64_t in_flight = tiling.async() ? 0 : ceil_div(side.vector * bytes, kWordBytes);
    // Intel's compiler keeps an address for each copy, and for its place in local memory.
    const int64_t addresses = instruction != nullptr && instruction->is_intels() ? 4 : 0;
    return fragment_words(side, item, is_a) + side.copies * (in_flight + addresses);
  };
  // Short of registers, NVIDIA's compiler loads matrix fragments later rather than spill.
  const int64_t bookkeeping = geometry.uses(Atom::ldmatrix) && value_words == 4 ? 28 : 36;
  const int64_t sets_of_sums = geometry.decoding.passes > 0 ? 2 : 1;
  return sets_of_sums * tiling.item_m * tiling.item_n * value_words + (geometry.decoding ? 24 : 0) +
         of_side(geometry.a, tiling.item_m, true) + of_side(geometry.b, tiling.item_n, false) +
         bookkeeping;
}

int64_t ring_bytes_of(const Product& product, const Geometry& geometry) {
  const Tiling& tiling = geometry.tiling;
  const int64_t stage = geometry.a.stage_size + geometry.b.stage_size;
  if (!geometry.decoding) return tiling.stages() * stage * size_of(product.a().type);
  const int64_t scales = tiling.tile_k / kRun * (2 * tiling.tile_m() + tiling.tile_n());
  return round_up((stage + geometry.ones_size()) * size_of(product.a().type) + scales * kWordBytes,
                  kMaxAlignment);
}

/// Chooses the fewest passes whose staging area is no larger than the ring, which it replaces.
void lay_out_local_memory(const Product& product, Geometry& geometry) {
  const Tiling& tiling = geometry.tiling;
  const int64_t value_bytes = size_of(accumulator_of(product.a().type));
  const int64_t ring_bytes = ring_bytes_of(product, geometry);
  geometry.c_vector = output_vector(product, power_of_two_factor(tiling.tile_m(), kMaxAlignment));
  geometry.c_pitch = staggered_pitch(tiling.tile_m(), value_bytes);

  // Neighbouring items then write whole 32-byte sectors between them, with no need to trade.
  const int64_t run_bytes = geometry.a.run * size_of(product.c().type);
  const int64_t run_vector = std::min(geometry.a.run, kMaxAlignment / value_bytes);
  if (tiling.slices == 1 && geometry.c_vector >= run_vector && run_bytes >= 8 &&
      run_bytes * tiling.threads_m >= 32) {
    geometry.c_vector = run_vector;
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
  if (geometry.decoding || geometry.tiles_m * geometry.tiles_n * geometry.split.splits > 1)
    return 1;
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

std::optional<Refusal> check_instruction(const Product& product, const Tiling& tiling,
                                         const Instruction* instruction) {
  if (instruction == nullptr) {
    return Refusal{fmt::format("the device has no matrix unit for {}", name_of(product.a().type))};
  }
  const int64_t sums_m = instruction->m / instruction->lanes_m;
  const int64_t sums_n = instruction->n / instruction->lanes_n;
  if (tiling.threads_m % instruction->lanes_m != 0 ||
      tiling.threads_n % instruction->lanes_n != 0 || tiling.item_m % sums_m != 0 ||
      tiling.item_n % sums_n != 0) {
    return Refusal{fmt::format(
        "the matrix unit needs whole warps of {} x {} threads, and items in blocks of {} x {}",
        instruction->lanes_m, instruction->lanes_n, sums_m, sums_n)};
  }
  // NVIDIA's assembler (13.0 to 13.5) does not wait for the one sum at the top of the loop.
  if (instruction->name == "MMA_F64" && !is_complex(product.a().type) &&
      tiling.item_m * tiling.item_n == 4) {
    return Refusal{"with 2 x 2 items, f64 matrix instructions are compiled wrongly"};
  }
  if (tiling.slice_k() % instruction->k != 0) {
    return Refusal{fmt::format("tile_k / slices must be a multiple of {}", instruction->k)};
  }
  return std::nullopt;
}

std::optional<Refusal> check_tiling(const Product& product, const Geometry& geometry,
                                    const Target& target) {
  const Tiling& tiling = geometry.tiling;
  if (tiling.slices > tiling.tile_k) return Refusal{"slices must divide tile_k"};
  if (tiling.subtile_group_size() < 16 || tiling.subtile_group_size() > 1024) {
    return Refusal{"threads_m * threads_n * slices must be from 16 to 1024"};
  }
  if (tiling.matrix_unit != 0) {
    if (auto refusal = check_instruction(product, tiling, geometry.instruction)) return refusal;
  }
  if (tiling.item_m > 16 && !geometry.uses(Atom::lane_maps)) {
    return Refusal{"only AMD's and Intel's matrix units take item_m beyond 16"};
  }
  const int64_t k_steps = (geometry.decoding ? kRun : tiling.slice_k()) /
                          (geometry.instruction != nullptr ? geometry.instruction->k : 1);
  if (k_steps > 64) return Refusal{"tile_k / slices must be at most 64 instructions deep"};
  // A k-step of matrix instructions, with its loads, is about as much code as two of multiply-adds.
  const int64_t per_sum = geometry.is_warp_wide() ? 2 * k_steps : k_steps;
  if (per_sum * tiling.item_m * tiling.item_n * (is_complex(product.a().type) ? 4 : 1) > 2304) {
    return Refusal{"the unrolled step would overflow the instruction cache"};
  }
  // CPUs emulate these copies, so that the code around them can be tested anywhere.
  if (tiling.async() && !capabilities_of(target.device).async_copy && !is_cpu(target)) {
    return Refusal{"asynchronous copies need NVIDIA compute capability 8.0"};
  }
  return std::nullopt;
}

std::optional<Refusal> check_decoding(const Tiling& tiling) {
  if (tiling.tile_k % kRun == 0 && tiling.slices == 1 && !tiling.async()) return std::nullopt;
  return Refusal{"a quantised product takes a tile_k of 32 or more, one slice and no async_stages"};
}

std::optional<Refusal> check_side(const Side& side, const Tiling& tiling, int64_t element_bytes) {
  if (tiling.async() && side.vector * element_bytes < kWordBytes) {
    return Refusal{"an asynchronous copy needs at least 4 adjacent, aligned bytes"};
  }
  if (side.copies > 32) return Refusal{"each work-item would make more than 32 copies a step"};
  return std::nullopt;
}

}  // namespace

GpuModel model_for(const Geometry& geometry, const GpuModel& gpu) {
  if (geometry.instruction == nullptr || !geometry.instruction->is_intels()) return gpu;
  GpuModel model = gpu.with_warps_of(geometry.instruction->lanes());
  model.registers_per_item *= 2;
  return model;
}

std::variant<Geometry, Refusal> geometry_of(const Staged& staged, const Tiling& tiling,
                                            const Target& target, const GpuModel& gpu) {
  const Product& product = staged.product;
  if (auto refusal = staged.decoding ? check_decoding(tiling) : check_matmul_types(product))
    return *refusal;
  Geometry geometry = {tiling, staged.decoding};
  if (tiling.matrix_unit != 0) geometry.instruction = instruction_for(product, target);
  if (auto refusal = check_tiling(product, geometry, target)) return *refusal;

  geometry.a =
      side_of(product.a(), tiling.threads_m, tiling.item_m, tiling.transpose_a != 0, geometry);
  geometry.b = side_of(transposed(product.b()), tiling.threads_n, tiling.item_n,
                       tiling.transpose_b != 0, geometry);
  if (geometry.is_warp_wide()) {
    const Instruction& instruction = *geometry.instruction;
    geometry.a.run = geometry.uses(Atom::ldmatrix) ? 1 : instruction.m / instruction.lanes_m;
    geometry.b.run = instruction.n / instruction.lanes_n;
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
  geometry.resident_groups = resident_groups_of(geometry, model_for(geometry, gpu));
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
