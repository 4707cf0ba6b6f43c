#include <algorithm>

// The constants here are judged from what compilers emit. None was fitted to a time.
#include "families/matmul/registers/geometry.hpp"

namespace temper::impl::registers {
namespace {

/// What one warp does for one step along k.
struct StepWork {
  double issue_cycles;  ///< On its scheduler.
  double cache_cycles;  ///< On the unit's first cache.
};

StepWork step_work(const Product& product, const Geometry& geometry, const GpuModel& gpu,
                   bool has_free_broadcasts) {
  const Tiling& tiling = geometry.tiling;
  const DType type = product.a().type;
  const double bytes = real(size_of(type));
  const double k_steps = real(tiling.tile_k / geometry.factor_depth());

  double other_instructions = 8;
  double cache_bytes = 0;
  const auto add_side = [&](const Side& side, bool differs_by_lane) {
    const double values = real(side.rows * tiling.tile_k);
    const double loads = values / real(side.vector);
    const bool unpacks = geometry.dot != nullptr ? !side.along_k : bytes < 4;
    other_instructions += loads * (side.block_reads ? 2 : 4) + (unpacks ? values : 0);
    // Lanes that each read a line of their own use only a part of what the cache gives them.
    const double least_bytes = side.along_k && differs_by_lane ? 32 : 8;
    cache_bytes += loads * std::max(real(side.vector) * bytes, least_bytes);
  };
  add_side(geometry.a, true);
  add_side(geometry.b, tiling.sub_group > 0);
  if (tiling.sub_group > 0 && !has_free_broadcasts) {
    other_instructions += 4 * real(tiling.item_n) * k_steps;
  }

  const double multiply_adds =
      real(tiling.item_m * tiling.item_n) * k_steps * (is_complex(type) ? 4 : 1);
  const double slot = real(gpu.warp * gpu.schedulers);
  const double cache_rate = std::max(gpu.first_cache_bytes_per_cycle, gpu.cache_bytes_per_cycle);
  return {.issue_cycles =
              slot * (multiply_adds / gpu.rate_for(type) + other_instructions / gpu.f32_rate),
          .cache_cycles = cache_bytes * real(gpu.warp) / cache_rate};
}

/// The cycles that a unit needs for `groups` groups side by side.
double wave_cycles(const Geometry& geometry, const StepWork& work, const GpuModel& gpu,
                   int64_t groups) {
  if (groups == 0) return 0;
  const Tiling& tiling = geometry.tiling;
  const int64_t warps = groups * ceil_div(tiling.group_size(), gpu.warp);
  const double per_scheduler = real(ceil_div(warps, gpu.schedulers));
  // Nothing is loaded ahead, so only other warps hide a step's wait.
  const double step = std::max({work.issue_cycles * per_scheduler, work.cache_cycles * real(warps),
                                work.issue_cycles + gpu.memory_latency_cycles / 2}) +
                      0.2 * work.cache_cycles * real(warps);
  return real(geometry.split.depth / tiling.tile_k) * step + 2 * gpu.memory_latency_cycles +
         20 * real(tiling.item_m * tiling.item_n) * per_scheduler;
}

/// A group's items share what they load through the first cache.
double traffic_cycles(const Product& product, const Geometry& geometry, const GpuModel& gpu) {
  const double line_bytes = real(product.k() * product.batch()) * real(size_of(product.a().type));
  const double output_bytes =
      real(product.m()) * real(product.n()) * real(product.batch() * size_of(product.c().type));
  const double distinct = real(product.m() + product.n()) * line_bytes + output_bytes;
  const double through_cache =
      (real(product.m()) * real(geometry.tiles_n) + real(product.n()) * real(geometry.tiles_m)) *
          line_bytes +
      output_bytes;
  const double from_memory = distinct < real(gpu.cache_bytes) ? 0 : distinct + 0.05 * through_cache;
  return std::max(through_cache / gpu.cache_bytes_per_cycle,
                  from_memory / gpu.memory_bytes_per_cycle) /
         real(gpu.units);
}

}  // namespace

double estimated_seconds(const Product& product, const Geometry& geometry, const Target& target) {
  const Tiling& tiling = geometry.tiling;
  const GpuModel gpu = gpu_model_of(target.device).with_warps_of(tiling.sub_group);
  // Intel's instructions can read any one lane of a register.
  const StepWork work =
      step_work(product, geometry, gpu, target.device.extensions.intel_sub_groups);
  const int64_t items = round_up(tiling.group_size(), gpu.warp);
  const int64_t resident = std::max<int64_t>(
      std::min(gpu.registers_per_unit / geometry.registers, gpu.items_per_unit) / items, 1);
  const int64_t on_busiest_unit = ceil_div(geometry.working_groups, gpu.units);
  const double compute =
      (real(on_busiest_unit / resident) * wave_cycles(geometry, work, gpu, resident) +
       wave_cycles(geometry, work, gpu, on_busiest_unit % resident)) *
      gpu.spill_slowdown(geometry.registers);
  return gpu.launch_seconds + sum_splits_seconds(geometry.split, gpu) +
         overlapped(compute, traffic_cycles(product, geometry, gpu)) / gpu.hertz;
}

}  // namespace temper::impl::registers
