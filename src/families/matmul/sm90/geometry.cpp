#include "families/matmul/sm90/geometry.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "families/matmul/quantized/factors.hpp"

namespace temper::impl::sm90 {
namespace {

int64_t consumer_registers(const Product& product, const Geometry& geometry) {
  const int64_t sums = geometry.schedule.tile_m / 2;
  if (is_three_tf32(product)) return 2 * sums + 72;
  if (geometry.step.summing != Summing::in_parts) return sums + 72;
  if (is_quantized_product(product)) {
    return 2 * sums + (decodes(product) ? 64 : 32) + (loads_row_scales(product) ? sums / 2 : 0);
  }
  return sums + (geometry.b_in_registers ? 56 : 40);
}

/// A scheduler holds one warp of each consumer, and perhaps a producer's.
void share_registers(const Product& product, const GpuModel& gpu, Geometry& geometry) {
  // By the count of consumers.
  constexpr std::array<int64_t, 5> kAfterTrading = {0, 232, 232, 160, 112};
  const int64_t consumers = geometry.schedule.consumers;
  const int64_t registers = consumer_registers(product, geometry);
  if (registers > kAfterTrading.at(consumers)) return;
  const int64_t warps =
      gpu.registers_per_unit / (gpu.schedulers * gpu.warp * round_up(registers, 8));
  geometry.resident_groups = warps / (consumers + 1);
  if (geometry.resident_groups > 0) return;
  // The assembler wants each instruction to fit the registers that a warp starts with.
  const int64_t at_start = gpu.registers_per_unit / (gpu.schedulers * gpu.warp * (consumers + 1));
  if (geometry.schedule.tile_m / 2 + 32 > at_start / 8 * 8) return;
  geometry.traded_registers = kAfterTrading.at(consumers);
  geometry.resident_groups = 1;
}

/// The groups of a cluster lie along the side that wastes fewer tiles, or else share the larger
/// input.
void arrange_cluster(const Product& product, Geometry& geometry) {
  const Schedule& schedule = geometry.schedule;
  const int64_t down = ceil_div(product.m(), schedule.tile_m);
  const int64_t across = ceil_div(product.n(), schedule.tile_n());
  const int64_t sharing_a = down * ceil_div(across, schedule.cluster);
  const int64_t sharing_b = ceil_div(down, schedule.cluster) * across;
  const bool shares_b =
      sharing_a != sharing_b ? sharing_b < sharing_a : schedule.tile_n() > schedule.tile_m;
  geometry.groups_down = shares_b ? schedule.cluster : 1;
  geometry.groups_across = schedule.cluster / geometry.groups_down;
  geometry.tiles_m = ceil_div(down, geometry.groups_down);
  geometry.tiles_n = ceil_div(across, geometry.groups_across);
}

int64_t store_sets_of(const Output& c, const Schedule& schedule) {
  return !c.is_staged ? 0 : (schedule.consumers > 2 ? 1 : 2);
}

int64_t stage_bytes(const Product& product, const Input& a, const Schedule& schedule) {
  const int64_t a_rows = round_up(schedule.tile_m, a.along_rows ? 64 : 1);
  const Step step = step_of(product, schedule.tile_m);
  return a_rows * (is_three_tf32(product) ? 2 : step.a_lines) * kLineBytes +
         schedule.tile_n() * step.b_line_bytes;
}

int64_t local_bytes_beside_stages(const Output& c, const Schedule& schedule) {
  constexpr int64_t kAlignmentMapsAndBarriers = 2 * kKiB;
  return store_sets_of(c, schedule) * schedule.tile_n() * kLineBytes + kAlignmentMapsAndBarriers;
}

/// Scratch memory holds the partial sums, OpenCL's tensor maps, and the packed inputs.
void lay_out_scratch(const Target& target, Geometry& geometry) {
  constexpr int64_t kMaps = 5, kSumBytes = 4;
  const Schedule& schedule = geometry.schedule;
  const int64_t tile_bytes = schedule.tile_m * schedule.tile_n() * kSumBytes;
  geometry.maps_at =
      round_up(geometry.split.scratch_bytes + geometry.tail.parts * schedule.cluster * tile_bytes,
               kLineBytes);
  int64_t& end = geometry.scratch_bytes;
  end = geometry.maps_at + (target.device.backend() == Backend::cuda ? 0 : kMaps * kLineBytes);
  for (Input* input : {&geometry.b, &geometry.a}) {
    input->map.scratch_offset = end;
    end += input->packed_bytes;
  }
}

/// Completes the geometry, with k cut as `split` or `tail` says.
Geometry dealt_out(const Product& product, Geometry geometry, const KSplit& split, const Tail& tail,
                   const Target& target, const GpuModel& gpu) {
  const int64_t matrices = product.batch() * split.splits;
  geometry.split = split;
  geometry.tail = tail;
  geometry.assignments = geometry.tiles_m * geometry.tiles_n * matrices;
  geometry.working_assignments =
      written_tiles(product, geometry.tiles_m, geometry.tiles_n) * matrices;
  const int64_t resident = tail.tiles > 0 ? 1 : geometry.resident_groups;
  geometry.clusters = std::min(geometry.assignments + tail.helpers,
                               resident * gpu.units / geometry.schedule.cluster);
  lay_out_scratch(target, geometry);
  geometry.seconds = estimated_seconds(product, geometry, gpu);
  return geometry;
}

/// Gives each tile of the last wave so many parts for helpers, such that all end together. There
/// are no tiles if that cannot be done.
Tail balanced_tail(const Product& product, const Geometry& uncut, int64_t units, int64_t parts,
                   double hand_over) {
  const int64_t clusters = units / uncut.schedule.cluster;
  const int64_t tiles = uncut.assignments % clusters;
  const int64_t helpers = std::min(clusters - tiles, parts * tiles);
  if (tiles == 0 || (parts > 1 && helpers < parts * tiles)) return {};
  const auto turns = real(ceil_div(parts * tiles, helpers));
  const int64_t step = uncut.step.depth, steps = ceil_div(product.k(), step);
  const int64_t helper_steps =
      std::max<int64_t>(std::llround((real(steps) - turns * hand_over) / (turns + real(parts))), 1);
  const int64_t owner_steps = steps - parts * helper_steps;
  if (owner_steps < 1) return {};
  return {tiles, helpers, parts * tiles, owner_steps * step, helper_steps * step};
}

/// Split-K suits few tiles, and stream-K a last wave that is not full.
Geometry with_best_cut(const Product& product, const Geometry& tiled, const Target& target,
                       const GpuModel& gpu) {
  const Schedule& schedule = tiled.schedule;
  const auto split_in = [&](int64_t parts) {
    const KSplit split = split_k(product, target, parts, tiled.step.depth);
    return dealt_out(product, tiled, split, {}, target, gpu);
  };
  const int64_t tiles = written_tiles(product, tiled.tiles_m, tiled.tiles_n) * product.batch();
  Geometry best = split_in(schedule.split_groups * gpu.units / (tiles * schedule.cluster));
  const bool may_stream = schedule.split_groups == 1 && target.forced_k_splits == 0;
  if (!product.c().is_plain() || !(may_stream || target.forces_stream_k)) return best;

  const Geometry uncut = best.split.splits == 1 ? best : split_in(1);
  if (uncut.split.splits > 1) return best;  // For a watchdog.
  const double hand_over = hand_over_steps(product, uncut, gpu);
  // With more parts, an owner adds them up more slowly than split-K's own kernel would.
  for (const int64_t parts : {1, 2, 3, 5, 7}) {
    const Tail tail = balanced_tail(product, uncut, gpu.units, parts, hand_over);
    if (tail.tiles == 0) break;
    const Geometry streamed = dealt_out(product, tiled, uncut.split, tail, target, gpu);
    const bool is_wanted =
        streamed.seconds < best.seconds || (target.forces_stream_k && parts <= 2);
    if (is_wanted && streamed.scratch_bytes <= target.scratch_limit) best = streamed;
  }
  return best;
}

}  // namespace

int64_t rows_per_scale(const Product& product, const Schedule& schedule) {
  const FactorScales scales = scales_of_a(product);
  if (scales.has_one_per_line) return 1;
  return scales.scaling == Scaling::none ? schedule.tile_m : std::gcd(schedule.tile_m, kScaleBlock);
}

int64_t most_stages(const Product& product, const Schedule& schedule, const Target& target) {
  const int64_t room = capabilities_of(target.device).local_bytes -
                       local_bytes_beside_stages(output_of(product), schedule);
  return room / stage_bytes(product, input_a(product), schedule);
}

Geometry geometry_of(const Product& product, const Schedule& schedule, const Target& target,
                     const GpuModel& gpu) {
  const Step step = step_of(product, schedule.tile_m);
  Geometry geometry = {schedule, step, input_a(product), input_b(product, step),
                       output_of(product)};
  geometry.store_sets = store_sets_of(geometry.c, schedule);
  geometry.b_in_registers = is_three_tf32(product) || decodes(product) ||
                            (geometry.b.along_rows && size_of(product.b().type) == 4);
  geometry.local_bytes = schedule.stages * stage_bytes(product, geometry.a, schedule) +
                         local_bytes_beside_stages(geometry.c, schedule);
  share_registers(product, gpu, geometry);
  geometry.resident_groups =
      std::min(std::max<int64_t>(gpu.local_bytes_per_unit / (geometry.local_bytes + kKiB), 1),
               geometry.resident_groups);
  if (geometry.resident_groups == 0) return geometry;
  arrange_cluster(product, geometry);
  return with_best_cut(product, geometry, target, gpu);
}

}  // namespace temper::impl::sm90
