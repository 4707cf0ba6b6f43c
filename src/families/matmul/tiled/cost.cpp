#include <algorithm>
#include <cmath>

// The constants here were fitted to some 7,000 times on an H200; see docs/tuning.md. Operands are
// taken to come from memory.
#include "families/matmul/quantized/factors.hpp"
#include "families/matmul/tiled/geometry.hpp"

namespace temper::impl::tiled {
namespace {

/// What one warp does for one step along k.
struct StepWork {
  double issue_cycles;  ///< On its scheduler.
  double local_cycles;  ///< On the unit's local memory.
};

StepWork step_work(const Product& product, const Geometry& geometry, const GpuModel& gpu) {
  const Tiling& tiling = geometry.tiling;
  const DType type = product.a().type;
  const double bytes = real(size_of(type));
  const double k_run = std::min({real(tiling.slice_k()), 4.0, 16 / bytes});

  double other_instructions = 8;
  double local_bytes = 0;
  const Instruction* instruction = geometry.instruction;
  const auto add_side = [&](const Side& side, int64_t item, int64_t other_threads, bool is_a) {
    const double values = real(item * tiling.slice_k());
    const double per_load = side.local_along_k ? k_run : real(side.run);
    if (geometry.uses(Instruction::Atom::lane_maps)) {
      const LaneMap& map = is_a ? instruction->a : instruction->b;
      const double lines = real((is_a ? instruction->m : instruction->n) / map.line_lanes);
      const double elements = values / real(side.run * instruction->k) * lines * real(map.run);
      const double together = std::min(side.local_along_k ? real(map.run) : lines, 16 / bytes);
      const bool packs = bytes < 4 && !side.local_along_k;
      other_instructions += elements / together + (packs ? elements / 2 : 0);
      local_bytes += elements / together * std::max(together * bytes, 4.0);
    } else if (geometry.uses(Instruction::Atom::ldmatrix)) {
      const double elements = values / real(4 * side.run);  // The warp shares them out.
      const bool whole_blocks =
          !geometry.widens() && (side.local_along_k ? bytes <= 4 : bytes == 2);
      const bool rounds = bytes == 4 && !geometry.widens();
      other_instructions += elements * ((whole_blocks ? bytes / 16 : 1) + (rounds ? 1 : 0));
      local_bytes += elements * (whole_blocks ? bytes : std::max(bytes, 4.0));
    } else {
      // Inputs narrower than a word are widened one by one, or packed for a dot product.
      const double packing = side.local_along_k ? 0 : values / 2;
      other_instructions +=
          values / per_load + (instruction != nullptr ? packing : (bytes < 4 ? values : 0));
      // Items that want the same wide load may share it.
      const double shared = other_threads > 1 ? gpu.local_load_sharing : 1;
      local_bytes += values / per_load * std::max(per_load * bytes / shared, 4.0);
      // Such loads come in bursts, which the multiply-adds wait for.
      if (side.local_along_k) other_instructions += values / 4;
    }

    const bool scatters = side.along_k != side.local_along_k;
    const double stores = tiling.async() ? 0 : scatters ? real(side.vector) : 1;
    other_instructions += real(side.copies) * (5 + stores);
    // Scattered stores that are eight apart along k meet in one bank.
    const double conflicts = scatters ? real(std::min(side.lanes, gpu.warp) * side.vector) / 8 : 0;
    local_bytes +=
        real(side.copies) * std::max(conflicts, 1.0) * std::max(real(side.vector) * bytes, 8.0);
  };
  add_side(geometry.a, tiling.item_m, tiling.threads_n, true);
  add_side(geometry.b, tiling.item_n, tiling.threads_m, false);

  const Decoding& decoding = geometry.decoding;
  if (decoding) {
    const double a_values = real(tiling.tile_m() * tiling.tile_k) / real(geometry.group_size());
    const double b_values = real(tiling.tile_n() * tiling.tile_k) / real(geometry.group_size());
    other_instructions +=
        a_values * decoding.a_instructions + b_values * decoding.b_instructions +
        real(decoding.passes * tiling.tile_k / kRun * tiling.item_m * (tiling.item_n + 1));
    // Each lane's small loads of codes take a turn of their own in the first cache.
    local_bytes += 24 * a_values;
  }

  const double multiply_adds = real(tiling.item_m * tiling.item_n * tiling.slice_k()) *
                               (is_complex(type) ? 4 : real(std::max<int64_t>(decoding.passes, 1)));
  const double slot = real(gpu.warp * gpu.schedulers);
  double instructions = multiply_adds;
  double rate = gpu.rate_for(type);
  if (instruction != nullptr && rate_of(*instruction, gpu) > 0) {
    instructions /= real(instruction->m * instruction->n * instruction->k / instruction->lanes());
    rate = rate_of(*instruction, gpu);
  }
  // Matrix and f64 instructions go on in units of their own, while others are issued.
  const bool has_own_unit = geometry.is_warp_wide() || needs_fp64(type);
  return {.issue_cycles = std::hypot((instructions + other_instructions) * slot / gpu.f32_rate,
                                     has_own_unit ? multiply_adds * slot / rate : 0),
          .local_cycles = local_bytes * real(gpu.warp) / gpu.local_bytes_per_cycle};
}

/// That a group loads for one step.
double step_bytes(const Product& product, const Tiling& tiling) {
  const int64_t rows =
      std::min(tiling.tile_m(), product.m()) + std::min(tiling.tile_n(), product.n());
  return real(rows * std::min(tiling.tile_k, product.k()) * size_of(product.a().type));
}

/// Of one group's sums, on the unit's way to memory.
double store_cycles(const Product& product, const Geometry& geometry) {
  const Tiling& tiling = geometry.tiling;
  const DType written =
      geometry.split.splits > 1 ? accumulator_of(product.a().type) : product.c().type;
  const double staging = geometry.passes > 0 ? real(tiling.slices) / 12 : 0;
  return real(tiling.tile_m() * tiling.tile_n()) *
         (real(size_of(written)) / 48 + 0.1 / real(geometry.c_vector) + staging);
}

/// The cycles that a unit needs for `groups` groups side by side.
double wave_cycles(const Product& product, const Geometry& geometry, const GpuModel& gpu,
                   int64_t groups) {
  if (groups == 0) return 0;
  const Tiling& tiling = geometry.tiling;
  const StepWork work = step_work(product, geometry, gpu);
  const int64_t warps = groups * ceil_div(geometry.group_size(), gpu.warp);
  const double per_scheduler = real(ceil_div(warps, gpu.schedulers));
  // Other warps fill a warp's stalls; with few of them some stalls show.
  const double issuing =
      work.issue_cycles *
      (geometry.is_warp_wide() ? 0.9 * (per_scheduler + 0.32) : 1.02 * (per_scheduler + 0.18));
  const double busy = overlapped(issuing, 0.77 * work.local_cycles * real(warps)) + 12;
  const double transfer = step_bytes(product, tiling) / gpu.cache_bytes_per_cycle;
  const double loading = real(groups) * transfer * (0.56 + 0.47 / real(warps));
  const double latency = 1.5 * gpu.memory_latency_cycles + transfer;
  const double step = overlapped(overlapped(busy, loading), latency / real(tiling.stages() - 1));

  const auto sums = real(tiling.item_m * tiling.item_n * (is_complex(product.a().type) ? 2 : 1));
  double waiting = 0.36 * latency + 23 * real(geometry.a.copies + geometry.b.copies) +
                   180 * real(geometry.passes) + 4 * sums;
  // Over several waves groups fall out of step, and one's start and end hide behind the others.
  if (geometry.working_groups > gpu.units * geometry.resident_groups) waiting /= real(groups);
  return real(geometry.split.depth / tiling.tile_k) * step + (210 + 12 * sums) * per_scheduler +
         (50 + store_cycles(product, geometry)) * real(groups) + waiting;
}

/// How often the cache delivers each sector that a copy wants.
double fetches_of(const Side& side, const Tiling& tiling, int64_t element) {
  if (side.vector * element < kMaxAlignment) return side.vector * element < 4 ? 2.3 : 1.6;
  // An asynchronous copy to a place that is out of step with its source fetches sectors twice.
  return tiling.async() && side.pitch * element % 32 != 0 ? 2.1 : 1;
}

double traffic_cycles(const Product& product, const Geometry& geometry, const GpuModel& gpu) {
  const Tiling& tiling = geometry.tiling;
  const int64_t element = size_of(product.a().type);
  const double output_bytes =
      real(product.m()) * real(product.n()) * real(product.batch() * size_of(product.c().type));
  double from_memory = 1.06 * output_bytes;
  double through_cache = output_bytes;
  const auto add_side = [&](const Side& side, int64_t rows, int64_t tile_rows, int64_t readers,
                            double share) {
    // A short line wastes part of each transfer.
    const double waste = 10 / real((side.along_k ? tiling.tile_k : tile_rows) * element);
    const double bytes =
        real(rows) * real(product.k()) * real(product.batch() * element) * (share + waste);
    const double delivered = bytes * real(readers) * fetches_of(side, tiling, element);
    from_memory += bytes * (1.01 - 0.11 / real(readers)) + 0.16 * delivered;
    // If all groups read the same few bytes at one time, they queue at few of the cache's slices.
    const double at_once = real(rows) * real(std::min(tiling.tile_k, product.k()) * element) *
                           real(geometry.split.splits * product.batch());
    through_cache += delivered * (1 + 100 * real(gpu.units) / (at_once + 1300));
  };
  add_side(geometry.a, product.m(), tiling.tile_m(), geometry.tiles_n,
           geometry.decoding ? geometry.decoding.a_bytes_share : 1);
  add_side(geometry.b, product.n(), tiling.tile_n(), geometry.tiles_m, 1);

  // A unit cannot take up all of the share that idle ones leave.
  const double units = std::min(real(gpu.units), 3 * real(geometry.working_groups));
  return std::max(0.81 * through_cache / (gpu.cache_bytes_per_cycle * units),
                  from_memory / (gpu.memory_bytes_per_cycle * real(gpu.units)));
}

}  // namespace

/// f32 on the f64 matrix units draws more than the GPU's limit, which within a second slows it to a
/// pace that the tile's traffic sets. The constants are from an H200, with tiles from 64 x 96 to
/// 128 x 128.
double sustained_seconds(double burst_seconds, const Product& product, const Geometry& geometry,
                         const GpuModel& gpu) {
  constexpr double kLeastFlops = 5e10;  // Shorter products mostly take turns with lighter work.
  const Instruction* instruction = geometry.instruction;
  if (instruction == nullptr || instruction->factor == instruction->input ||
      !needs_fp64(instruction->factor) || flops_of(product) < kLeastFlops) {
    return burst_seconds;
  }
  const double at_peak =
      flops_of(product) / (2 * rate_of(*instruction, gpu) * real(gpu.units) * gpu.hertz);
  const double traffic = 1 / real(geometry.tiling.tile_m()) + 1 / real(geometry.tiling.tile_n());
  const double throttled =
      at_peak * (1.04 + 10 * std::min(traffic, 1.0 / 32) + 0.8 / real(geometry.tiling.tile_k));
  return std::lerp(burst_seconds, std::max(burst_seconds, throttled), 0.7);
}

double estimated_seconds(const Product& product, const Geometry& geometry, const GpuModel& model) {
  const GpuModel gpu = model_for(geometry, model);
  const int64_t on_busiest_unit = ceil_div(geometry.working_groups, gpu.units);
  const int64_t resident = geometry.resident_groups;
  double compute =
      real(on_busiest_unit / resident) * wave_cycles(product, geometry, gpu, resident) +
      wave_cycles(product, geometry, gpu, on_busiest_unit % resident);
  compute *= gpu.spill_slowdown(geometry.registers);
  // Only a matrix unit makes up for local memory that is no faster than the cache.
  if (!gpu.local_memory_pays && !geometry.is_warp_wide()) compute *= 2.5;
  const double cycles =
      0.4 * gpu.memory_latency_cycles + overlapped(compute, traffic_cycles(product, geometry, gpu));
  return gpu.launch_seconds + cycles / gpu.hertz + sum_splits_seconds(geometry.split, gpu);
}

}  // namespace temper::impl::tiled
