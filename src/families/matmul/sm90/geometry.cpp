#include "families/matmul/sm90/geometry.hpp"

#include <algorithm>

namespace temper::impl::sm90 {
namespace {

int64_t consumer_registers(const Product& product, const Geometry& geometry) {
  const int64_t sums = geometry.schedule.tile_m / 2;
  if (is_three_tf32(product)) return 2 * sums + 72;
  return sums + (geometry.b_in_registers ? 56 : 40);
}

/// A scheduler holds one warp of each consumer, and perhaps the producer's.
void share_registers(const Product& product, const GpuModel& gpu, Geometry& geometry) {
  constexpr int64_t kAfterTrading = 232;
  const int64_t registers = consumer_registers(product, geometry);
  const int64_t warps = gpu.registers_per_unit / (gpu.schedulers * gpu.warp * registers);
  geometry.resident_groups =
      registers <= kAfterTrading ? warps / (geometry.schedule.consumers + 1) : 0;
  geometry.trades_registers = geometry.resident_groups == 0 && geometry.schedule.consumers == 2 &&
                              registers <= kAfterTrading;
  if (geometry.trades_registers) geometry.resident_groups = 1;
}

/// The rows of a that one stage holds.
int64_t a_rows(const Product& product, const Schedule& schedule) {
  return schedule.tile_m * (is_three_tf32(product) ? 2 : 1);
}

/// One step of one group, when `sharing` groups share a unit.
double step_cycles(const Product& product, const Geometry& geometry, const GpuModel& gpu,
                   double sharing) {
  const Schedule& schedule = geometry.schedule;
  const double products = is_three_tf32(product) ? 3 : 1;
  double arithmetic = products * real(schedule.tile_m * schedule.tile_n()) / 27;
  // A lone warpgroup leaves the matrix units idle between its steps.
  if (real(schedule.consumers) * sharing < 2 && geometry.b_in_registers) arithmetic *= 1.6;
  const double shared_reads =
      (products * real(schedule.tile_m) + 64) * real(schedule.consumers) * 1.5;
  const double loaded = real((a_rows(product, schedule) + schedule.tile_n()) * kLineBytes);
  const double latency = 1.5 * gpu.memory_latency_cycles / (real(schedule.stages - 1) * sharing);
  return std::max({arithmetic, shared_reads, loaded / 42, latency});
}

}  // namespace

Geometry geometry_of(const Product& product, const Schedule& schedule, const Target& target,
                     const GpuModel& gpu) {
  Geometry geometry = {.schedule = schedule};
  const int64_t tiles_m = ceil_div(product.m(), schedule.tile_m);
  const int64_t tiles_n = ceil_div(product.n(), schedule.tile_n() * schedule.cluster);
  const int64_t tiles = written_tiles(product, tiles_m, tiles_n) * product.batch();
  geometry.split =
      split_k(product, target, schedule.split_groups * gpu.units / (tiles * schedule.cluster),
              kLineBytes / size_of(product.a().type));
  geometry.assignments = tiles_m * tiles_n * product.batch() * geometry.split.splits;
  geometry.working_assignments = tiles * geometry.split.splits;

  // Scratch memory holds the partial sums, OpenCL's tensor maps, and the packed inputs.
  geometry.maps_at = round_up(geometry.split.scratch_bytes, kLineBytes);
  const int64_t b_at =
      geometry.maps_at + (target.device.backend() == Backend::cuda ? 0 : 3 * kLineBytes);
  geometry.b = input_b(product, b_at);
  geometry.a = input_a(product, b_at + geometry.b.packed_bytes);
  geometry.scratch_bytes = b_at + geometry.b.packed_bytes + geometry.a.packed_bytes;
  geometry.c = output_map(product);
  geometry.b_in_registers =
      is_three_tf32(product) || (geometry.b.along_rows && size_of(product.b().type) == 4);

  constexpr int64_t kAlignmentAndBarriers = 1536;
  const int64_t stage_bytes = (a_rows(product, schedule) + schedule.tile_n()) * kLineBytes;
  const int64_t store_buffer_bytes = geometry.c ? 2 * schedule.tile_n() * kLineBytes : 0;
  geometry.local_bytes = schedule.stages * stage_bytes + store_buffer_bytes + kAlignmentAndBarriers;
  share_registers(product, gpu, geometry);
  geometry.resident_groups =
      std::min(std::max<int64_t>(gpu.local_bytes_per_unit / (geometry.local_bytes + kKiB), 1),
               geometry.resident_groups);
  geometry.clusters =
      std::min(geometry.assignments, geometry.resident_groups * gpu.units / schedule.cluster);
  return geometry;
}

double estimated_seconds(const Product& product, const Geometry& geometry, const GpuModel& gpu) {
  const Schedule& schedule = geometry.schedule;
  const int64_t bytes = size_of(product.a().type);
  // Tiles are dealt out in turn, so a unit may get more than its share of a triangle's.
  const int64_t on_busiest_unit =
      std::min(ceil_div(geometry.assignments * schedule.cluster, gpu.units),
               ceil_div(geometry.working_assignments * schedule.cluster, gpu.units) + 1);
  const double sharing = real(std::min(on_busiest_unit, geometry.resident_groups));

  const double steps = real(geometry.split.depth * bytes / kLineBytes);
  const bool is_sent = geometry.c && geometry.split.splits == 1;
  const double epilogue = real(schedule.tile_m * schedule.tile_n()) / (is_sent ? 24 : 6);
  const double compute =
      real(on_busiest_unit) * (steps * step_cycles(product, geometry, gpu, sharing) + epilogue);

  const double distinct =
      real(product.batch()) * (real(product.k()) * real((product.m() + product.n()) * bytes) +
                               real(product.m()) * real(product.n() * size_of(product.c().type)));
  const double memory_rate = gpu.memory_bytes_per_cycle * real(gpu.units);
  const bool fits = distinct < real(gpu.cache_bytes) / 2;
  const double moved_aside = 3 * real(geometry.a.packed_bytes + geometry.b.packed_bytes) +
                             real(geometry.split.scratch_bytes);
  const double start = (schedule.cluster > 1 ? 4 : 3) * gpu.memory_latency_cycles;
  return (std::max(compute, fits ? 0 : distinct / memory_rate) + moved_aside / memory_rate +
          start) /
         gpu.hertz;
}

}  // namespace temper::impl::sm90
