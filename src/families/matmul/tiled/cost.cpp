#include <algorithm>
#include <cmath>

// The constants here were fitted to some 5,000 times on an H100, in every type.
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

  double other_instructions = 64;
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
    }

    const bool scatters = side.along_k != side.local_along_k;
    const double stores = tiling.async() ? 0 : scatters ? real(side.vector) : 1;
    other_instructions += real(side.copies) * (9 + stores);
    // Scattered stores that are eight apart along k meet in one bank.
    const double conflicts = scatters ? real(std::min(side.lanes, gpu.warp) * side.vector) / 8 : 0;
    local_bytes +=
        real(side.copies) * std::max(conflicts, 2.0) * std::max(real(side.vector) * bytes, 8.0);
  };
  add_side(geometry.a, tiling.item_m, tiling.threads_n, true);
  add_side(geometry.b, tiling.item_n, tiling.threads_m, false);

  const double multiply_adds =
      real(tiling.item_m * tiling.item_n * tiling.slice_k()) * (is_complex(type) ? 4 : 1);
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

/// Whether the operands stay in the cache from one call to the next.
bool fits_cache(const Product& product, const GpuModel& gpu) {
  const double m = real(product.m());
  const double n = real(product.n());
  const double bytes = (m + n) * real(product.k()) * real(size_of(product.a().type)) +
                       m * n * real(size_of(product.c().type));
  return bytes * real(product.batch()) < 0.62 * real(gpu.cache_bytes);
}

/// The cycles that a unit needs for `groups` groups side by side.
double wave_cycles(const Product& product, const Geometry& geometry, const GpuModel& gpu,
                   bool is_cached, int64_t groups) {
  if (groups == 0) return 0;
  const Tiling& tiling = geometry.tiling;
  const StepWork work = step_work(product, geometry, gpu);
  const int64_t warps = groups * ceil_div(geometry.group_size(), gpu.warp);
  const double per_scheduler = real(ceil_div(warps, gpu.schedulers));
  // Other warps fill a warp's stalls; with few of them some stalls show.
  const double busy =
      std::max(work.issue_cycles * (per_scheduler + 0.25), work.local_cycles * real(warps));
  const double latency = gpu.memory_latency_cycles * (is_cached ? 1 : 2.5);
  const double step = overlapped(busy, latency / real(tiling.stages() - 1));

  const int64_t sums = tiling.item_m * tiling.item_n * (is_complex(product.a().type) ? 2 : 1);
  const DType written =
      geometry.split.splits > 1 ? accumulator_of(product.a().type) : product.c().type;
  double waiting = 2 * gpu.memory_latency_cycles + 1000 * real(geometry.passes) +
                   real(tiling.tile_m() * tiling.tile_n() * size_of(written)) / 32;
  // Over several waves groups fall out of step, and one's start and end hide behind the others.
  if (geometry.working_groups > gpu.units * geometry.resident_groups) waiting /= real(groups);
  return real(geometry.split.depth / tiling.tile_k) * step + 20 * real(sums) * per_scheduler +
         waiting;
}

double traffic_cycles(const Product& product, const Geometry& geometry, const GpuModel& gpu,
                      bool is_cached) {
  const Tiling& tiling = geometry.tiling;
  const int64_t element = size_of(product.a().type);
  const double output_bytes =
      real(product.m()) * real(product.n()) * real(product.batch() * size_of(product.c().type));
  double distinct = output_bytes;
  double through_cache = output_bytes;
  const auto add_side = [&](const Side& side, int64_t rows, int64_t tile_rows, int64_t readers) {
    // A short line wastes part of each transfer.
    const double waste = 1 + 4 / real((side.along_k ? tiling.tile_k : tile_rows) * element);
    const double bytes = real(rows) * real(product.k()) * real(product.batch() * element) * waste;
    // An asynchronous copy to a place that is out of step with its source fetches sectors twice.
    const bool straddles = tiling.async() && side.pitch * element % 32 != 0;
    const double refetching = side.vector * element < kMaxAlignment ? 1.15 : (straddles ? 2 : 1);
    distinct += bytes;
    through_cache += bytes * real(readers) * refetching;
  };
  add_side(geometry.a, product.m(), tiling.tile_m(), geometry.tiles_n);
  add_side(geometry.b, product.n(), tiling.tile_n(), geometry.tiles_m);

  // A unit cannot take up all of the share that idle ones leave.
  const double units = std::min(real(gpu.units), 2.4 * real(geometry.working_groups));
  const double from_memory = is_cached ? 0 : distinct + 0.05 * through_cache;
  return std::max(through_cache / (gpu.cache_bytes_per_cycle * units),
                  from_memory / (gpu.memory_bytes_per_cycle * real(gpu.units)));
}

}  // namespace

double estimated_seconds(const Product& product, const Geometry& geometry, const GpuModel& model) {
  const GpuModel gpu = model_for(geometry, model);
  const bool is_cached = fits_cache(product, gpu);
  const int64_t on_busiest_unit = ceil_div(geometry.working_groups, gpu.units);
  const int64_t resident = geometry.resident_groups;
  double compute =
      real(on_busiest_unit / resident) * wave_cycles(product, geometry, gpu, is_cached, resident) +
      wave_cycles(product, geometry, gpu, is_cached, on_busiest_unit % resident);
  compute *= gpu.spill_slowdown(geometry.registers);
  // Only a matrix unit makes up for local memory that is no faster than the cache.
  if (!gpu.local_memory_pays && !geometry.is_warp_wide()) compute *= 2;
  return gpu.launch_seconds +
         overlapped(compute, traffic_cycles(product, geometry, gpu, is_cached)) / gpu.hertz +
         sum_splits_seconds(geometry.split, gpu);
}

}  // namespace temper::impl::tiled
