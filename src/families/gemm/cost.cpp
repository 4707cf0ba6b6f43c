#include "families/gemm/cost.hpp"

#include <algorithm>
#include <cmath>

namespace temper::impl::tiled {
namespace {

double real(int64_t value) { return static_cast<double>(value); }

/// The time of two things that overlap, though never perfectly.
double overlapped(double x, double y) { return std::cbrt(x * x * x + y * y * y); }

/// What one warp does for one step along k.
struct StepWork {
  double issue_cycles;  ///< On its scheduler.
  double local_cycles;  ///< On the unit's local memory.
};

StepWork step_work(const Problem& problem, const Geometry& geometry, const GpuModel& gpu) {
  const Tiling& tiling = geometry.tiling;
  const DType type = problem.a.type;
  const double bytes = real(size_of(type));
  const double k_run = std::min({real(tiling.slice_k()), 4.0, 16 / bytes});

  double other_instructions = 16;
  double local_bytes = 0;
  const auto add_side = [&](const Side& side, int64_t item, int64_t other_threads) {
    const double values = real(item * tiling.slice_k());
    const double per_load = side.local_along_k ? k_run : real(side.run);
    if (tiling.matrix_unit != 0) {
      const double elements = values / real(4 * side.run);  // The warp shares them out.
      const bool whole_blocks = side.local_along_k ? bytes <= 4 : bytes == 2;
      other_instructions += elements * ((whole_blocks ? bytes / 16 : 1) + (bytes == 4 ? 1 : 0));
      local_bytes += elements * (whole_blocks ? bytes : std::max(bytes, 4.0));
    } else {
      other_instructions += values / per_load + (bytes < 4 ? values : 0);
      // Items that want the same wide load share it in pairs.
      const double shared = other_threads > 1 ? 2 : 1;
      local_bytes += values / per_load * std::max(per_load * bytes / shared, 4.0);
    }

    const bool scatters = side.along_k != side.local_along_k;
    const double stores = tiling.async() ? 0 : scatters ? real(side.vector) : 1;
    other_instructions += real(side.copies) * (3 + stores);
    local_bytes += real(side.copies) * 2 * std::max(real(side.vector) * bytes, 8.0);
  };
  add_side(geometry.a, tiling.item_m, tiling.threads_n);
  add_side(geometry.b, tiling.item_n, tiling.threads_m);

  const double multiply_adds =
      real(tiling.item_m * tiling.item_n * tiling.slice_k()) * (is_complex(type) ? 4 : 1);
  const double slot = real(gpu.warp * gpu.schedulers);
  double instructions = multiply_adds;
  double lanes = gpu.lanes_for(type);
  if (tiling.matrix_unit != 0 && gpu.matrix_lanes_for(type) > 0) {
    instructions /= real(4 * matrix_depth(type));
    lanes = gpu.matrix_lanes_for(type);
  }
  return {.issue_cycles = std::max((instructions + other_instructions) * slot / gpu.lanes,
                                   multiply_adds * slot / lanes),
          .local_cycles = local_bytes * real(gpu.warp) / gpu.local_bytes_per_cycle};
}

/// The cycles that a unit needs for `groups` groups side by side.
double wave_cycles(const Problem& problem, const Geometry& geometry, const GpuModel& gpu,
                   int64_t groups) {
  if (groups == 0) return 0;
  const Tiling& tiling = geometry.tiling;
  const StepWork work = step_work(problem, geometry, gpu);
  const int64_t warps = groups * ceil_div(tiling.group_size(), gpu.warp);
  const double per_scheduler = real(ceil_div(warps, gpu.schedulers));
  // Other warps fill a warp's stalls; with few of them some stalls show.
  const double issue = work.issue_cycles * (per_scheduler + 0.25);
  const double busy = overlapped(issue, work.local_cycles * real(warps));
  const double step = overlapped(busy, gpu.memory_latency_cycles / real(tiling.stages() - 1));

  const double epilogue =
      3 * real(tiling.item_m * tiling.item_n) * per_scheduler + 150 * real(geometry.passes);
  return real(geometry.split.depth / tiling.tile_k) * step + epilogue +
         2 * gpu.memory_latency_cycles;
}

double traffic_cycles(const Problem& problem, const Geometry& geometry, const Target& target,
                      const GpuModel& gpu) {
  const double m = real(problem.m());
  const double n = real(problem.n());
  const double input_bytes = real(problem.k()) * real(problem.batch() * size_of(problem.a.type));
  const double output_bytes = m * n * real(problem.batch() * size_of(problem.c.type));
  // A line shorter than a cache line wastes part of each transfer.
  const auto waste = [&](const Side& side, int64_t tile_rows) {
    const int64_t line = side.along_k ? geometry.tiling.tile_k : tile_rows;
    return 1 + 16 / real(line * size_of(problem.a.type));
  };
  const double a_bytes = input_bytes * m * waste(geometry.a, geometry.tiling.tile_m());
  const double b_bytes = input_bytes * n * waste(geometry.b, geometry.tiling.tile_n());

  const double through_cache =
      a_bytes * real(geometry.tiles_n) + b_bytes * real(geometry.tiles_m) + output_bytes;
  const double distinct = a_bytes + b_bytes + output_bytes;
  const bool fits = distinct < real(target.device.limits.cache_bytes) / 2;
  // A unit cannot take up all of the share that idle ones leave.
  const double units = std::min(real(gpu.units), 1.5 * real(geometry.groups));
  return std::max(through_cache / (gpu.cache_bytes_per_cycle * units),
                  fits ? 0 : distinct / (gpu.memory_bytes_per_cycle * real(gpu.units)));
}

}  // namespace

double estimated_seconds(const Problem& problem, const Geometry& geometry, const Target& target,
                         const GpuModel& gpu) {
  const int64_t on_busiest_unit = ceil_div(geometry.groups, gpu.units);
  const int64_t resident = geometry.resident_groups;
  double compute =
      real(on_busiest_unit / resident) * wave_cycles(problem, geometry, gpu, resident) +
      wave_cycles(problem, geometry, gpu, on_busiest_unit % resident);
  if (geometry.registers > gpu.registers_per_item) {
    compute *= 3 * real(geometry.registers) / real(gpu.registers_per_item);  // Spills.
  }
  double seconds = gpu.launch_seconds +
                   overlapped(compute, traffic_cycles(problem, geometry, target, gpu)) / gpu.hertz;
  if (geometry.split.splits > 1) {
    const double bytes_per_second = gpu.cache_bytes_per_cycle * real(gpu.units) * gpu.hertz;
    seconds += gpu.launch_seconds + 2 * real(geometry.split.scratch_bytes) / bytes_per_second;
  }
  return seconds;
}

}  // namespace temper::impl::tiled
