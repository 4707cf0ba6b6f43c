#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "families/matmul/quantized/factors.hpp"
#include "families/matmul/tiled/geometry.hpp"

namespace temper::impl::tiled {
namespace {

struct Shape {
  int64_t threads_m, threads_n, item_m, item_n, tile_k, slices;

  bool operator==(const Shape&) const = default;
};

/// Each is also tried with m and n exchanged.
constexpr auto kShapes = std::to_array<Shape>({
    // Large tiles, for units with many registers.
    {16, 16, 16, 8, 16, 1},
    {16, 16, 12, 8, 16, 1},
    {8, 16, 16, 8, 16, 1},
    {16, 16, 8, 8, 16, 1},
    {16, 8, 8, 8, 16, 1},
    {16, 8, 8, 8, 32, 2},
    {8, 8, 8, 8, 16, 1},
    {8, 8, 8, 8, 32, 2},
    {8, 8, 8, 8, 32, 4},
    // Middling ones, which are also the largest that integrated and phone GPUs run well.
    {16, 16, 4, 4, 16, 1},
    {16, 8, 4, 8, 16, 1},
    {16, 8, 8, 4, 32, 1},
    {8, 8, 8, 4, 8, 1},
    {8, 8, 8, 4, 32, 2},
    {8, 8, 4, 4, 16, 1},
    {8, 8, 4, 4, 32, 2},
    {8, 8, 4, 4, 64, 4},
    {8, 4, 8, 8, 32, 4},
    // Small ones, to spread a small product over the device.
    {8, 4, 4, 4, 64, 8},
    {8, 8, 2, 2, 16, 1},
    {8, 8, 2, 2, 64, 4},
    {4, 4, 4, 2, 64, 8},
    {4, 4, 1, 1, 128, 8},
    {4, 2, 2, 1, 128, 32},
    // Tiny ones, of which a group takes several from a large batch.
    {4, 4, 4, 4, 16, 1},
    {4, 4, 2, 2, 8, 1},
    {4, 4, 1, 1, 4, 1},
    // Skinny ones.
    {32, 4, 4, 12, 16, 1},
    {16, 8, 8, 5, 16, 1},
    {16, 4, 4, 6, 32, 2},
    {32, 4, 4, 4, 16, 1},
    {16, 2, 8, 8, 32, 4},
    {16, 2, 4, 8, 32, 4},
    {8, 4, 4, 4, 32, 4},
    {16, 2, 4, 4, 64, 4},
    {16, 1, 4, 4, 64, 8},
    {8, 1, 4, 4, 64, 16},
    {32, 1, 1, 4, 32, 2},
    {16, 1, 1, 1, 128, 8},
    {8, 1, 1, 1, 256, 16},
});

/// For NVIDIA's matrix units. Here tile_k counts instructions, whose depth depends on the type.
constexpr auto kMatrixShapes = std::to_array<Shape>({
    {32, 8, 8, 16, 2, 1}, {16, 8, 8, 16, 2, 1}, {16, 8, 8, 16, 4, 1}, {16, 16, 8, 8, 2, 1},
    {16, 8, 8, 8, 2, 1},  {16, 8, 8, 8, 4, 1},  {16, 8, 4, 8, 2, 1},  {16, 8, 4, 8, 4, 1},
    {32, 8, 4, 8, 1, 1},  {16, 8, 4, 8, 8, 2},  {16, 8, 4, 4, 4, 1},  {16, 8, 2, 4, 8, 1},
    {16, 8, 2, 4, 2, 1},  {8, 4, 4, 8, 8, 4},   {8, 4, 2, 4, 8, 4},   {32, 4, 2, 4, 8, 1},
    {32, 4, 4, 4, 2, 1},  {16, 4, 2, 2, 8, 2},  {8, 4, 2, 2, 16, 4},  {8, 16, 6, 4, 4, 1},
    {8, 4, 2, 2, 8, 4},   {8, 4, 4, 2, 8, 4},   {8, 4, 4, 4, 8, 4},   {8, 4, 4, 8, 4, 2},
    {8, 4, 8, 4, 4, 2},   {16, 16, 8, 8, 4, 1}, {32, 8, 4, 8, 2, 1},  {16, 16, 6, 8, 2, 1},
    {16, 16, 4, 6, 8, 1}, {32, 8, 4, 16, 2, 1}, {16, 16, 4, 8, 2, 1}, {8, 4, 4, 8, 16, 8},
    {8, 8, 6, 4, 16, 4},  {16, 4, 4, 8, 16, 4}, {32, 4, 6, 12, 4, 2}, {32, 8, 6, 6, 2, 1},
    {16, 8, 6, 12, 1, 1}, {16, 8, 2, 8, 8, 2},  {8, 16, 4, 4, 8, 2},  {8, 8, 4, 6, 8, 4},
    {64, 4, 4, 4, 4, 1},  {64, 4, 4, 8, 4, 1},  {32, 8, 4, 4, 2, 1},  {16, 16, 4, 6, 2, 1},
    {16, 8, 4, 6, 2, 1},  {16, 4, 4, 12, 1, 1}, {8, 8, 2, 4, 8, 2},   {8, 8, 4, 4, 8, 4},
    {8, 4, 12, 4, 4, 4},  {16, 8, 2, 2, 8, 1},
});

constexpr size_t kMostTilings = 16;
constexpr double kHopeless = 2;  ///< Times the best shape's seconds.

std::vector<Shape> plain_shapes() {
  std::vector<Shape> shapes;
  for (Shape shape : kShapes) {
    shapes.push_back(shape);
    if (shape.threads_m == shape.threads_n && shape.item_m == shape.item_n) continue;
    std::swap(shape.threads_m, shape.threads_n);
    std::swap(shape.item_m, shape.item_n);
    shapes.push_back(shape);
  }
  return shapes;
}

/// Grids of warps, each with a part of the tile, for any instruction's shape.
std::vector<Shape> lane_map_shapes(const Instruction& instruction, int64_t element_bytes) {
  constexpr std::array<int64_t, 3> kWarps[] = {{4, 8, 1}, {4, 4, 1}, {2, 4, 1},
                                               {2, 2, 1}, {4, 1, 1}, {1, 4, 1},
                                               {2, 1, 2}, {1, 1, 4}, {1, 1, 1}};
  constexpr std::pair<int64_t, int64_t> kParts[] = {{64, 64}, {32, 64}, {32, 32},
                                                    {32, 16}, {16, 32}, {16, 16}};
  std::vector<Shape> shapes;
  for (const auto& [warps_m, warps_n, slices] : kWarps) {
    for (const auto& [rows, cols] : kParts) {
      for (const int64_t step_bytes : {32, 64, 128}) {
        const int64_t slice_k = step_bytes / element_bytes;
        const Shape shape = {warps_m * instruction.lanes_m,
                             warps_n * instruction.lanes_n,
                             rows / instruction.lanes_m,
                             cols / instruction.lanes_n,
                             slice_k * slices,
                             slices};
        if (shape.threads_n <= 64 && shape.item_m <= 32 && slice_k >= 4) shapes.push_back(shape);
      }
    }
  }
  return shapes;
}

std::vector<Shape> shapes_for(const Instruction& instruction, int64_t element_bytes) {
  if (instruction.atom == Instruction::Atom::lane_maps) {
    return lane_map_shapes(instruction, element_bytes);
  }
  std::vector<Shape> shapes = instruction.is_warp_wide()
                                  ? std::vector(kMatrixShapes.begin(), kMatrixShapes.end())
                                  : plain_shapes();
  for (Shape& shape : shapes) shape.tile_k *= instruction.k;
  return shapes;
}

/// For a quantised product.
std::vector<Shape> in_whole_runs(const std::vector<Shape>& shapes) {
  std::vector<Shape> fitted;
  for (Shape shape : shapes) {
    shape.tile_k = round_up(shape.tile_k, kRun);
    if (shape.slices == 1 && std::ranges::count(fitted, shape) == 0) fitted.push_back(shape);
  }
  return fitted;
}

/// Warpgroup instructions are half again as fast as these kernels', and such a product has enough
/// arithmetic for that to decide. A few large tiles then do, for a driver that fails at those.
bool is_outclassed(const Product& product, const Target& target) {
  return capabilities_of(target.device).sm90a && is_narrow(product.a().type) &&
         !product.batch_by_offsets && std::min({product.m(), product.n(), product.k()}) >= 128 &&
         flops_of(product) >= 4e9 &&
         std::min(access_bytes(product.a()), access_bytes(product.b())) == kMaxAlignment;
}

/// They pay only where a unit has no other group to fill the waits for memory. They also take room
/// from the first cache, which narrow copies and large tiles miss.
bool gains_from_six_stages(const Product& product, const Geometry& geometry, const GpuModel& gpu) {
  return geometry.groups <= gpu.units && geometry.local_bytes <= 64 * kKiB &&
         geometry.split.depth > 4 * geometry.tiling.tile_k &&
         std::min(geometry.a.vector, geometry.b.vector) * size_of(product.a().type) ==
             kMaxAlignment;
}

using Timed = std::pair<double, Tiling>;

/// A shape's best way of copying and splitting. One that fills the device, and yet takes longer
/// than `hopeless` seconds, is judged by the first way that runs.
std::optional<Timed> best_variant(const Shape& shape, int64_t matrix_unit, double hopeless,
                                  const Staged& staged, const Target& target, const GpuModel& gpu) {
  constexpr int64_t kMostSplitGroups = 8;
  const Product& product = staged.product;
  const Capabilities capabilities = capabilities_of(target.device);
  std::optional<Timed> best;
  bool may_take_six = false;
  for (const int64_t async_stages : {4, 6, 3, 2, 0}) {
    if (async_stages == 6 && !may_take_six) continue;
    // Copies through registers measure slower wherever there is a choice.
    if (async_stages > 0 ? !capabilities.async_copy : best.has_value()) continue;
    for (int64_t transpose = 0; transpose < 2 - matrix_unit; ++transpose) {
      for (int64_t groups = 0; groups <= kMostSplitGroups; groups += std::max<int64_t>(groups, 1)) {
        const Tiling tiling = {shape.threads_m, shape.threads_n, shape.item_m, shape.item_n,
                               shape.tile_k,    shape.slices,    async_stages, transpose,
                               transpose,       matrix_unit,     groups};
        const auto outcome = geometry_of(staged, tiling, target, gpu);
        const auto* geometry = std::get_if<Geometry>(&outcome);
        if (geometry == nullptr || geometry->local_bytes > capabilities.local_bytes) break;
        if (groups > 0 && geometry->split.splits == 1) continue;
        const double seconds = estimated_seconds(product, *geometry, gpu);
        if (!best || seconds < best->first) {
          best = {seconds, tiling};
          may_take_six = gains_from_six_stages(product, *geometry, gpu);
        }
        if (groups > 0 || geometry->groups < gpu.units) continue;
        if (best->first > hopeless) return best;
        if (2 * geometry->groups > kMostSplitGroups * gpu.units) break;  // No split is left.
      }
    }
  }
  return best;
}

}  // namespace

std::vector<Tiling> promising_tilings(const Product& asked, const Target& target) {
  const Staged staged = staged_of(asked);
  const Product& product = staged.product;
  const GpuModel gpu = gpu_model_of(target.device);
  std::vector<Timed> ranked;
  double least = HUGE_VAL;
  const auto add_best_variant = [&](const Shape& shape, int64_t matrix_unit) {
    const auto best = best_variant(shape, matrix_unit, kHopeless * least, staged, target, gpu);
    if (!best || best->second.subtile_group_size() > target.device.limits.max_work_group) return;
    ranked.push_back(*best);
    least = std::min(least, best->first);
  };
  const auto first_of = [&](std::vector<Shape> shapes) {
    if (staged.decoding) return in_whole_runs(shapes);
    if (is_outclassed(product, target)) shapes.resize(2);
    return shapes;
  };
  const Instruction* instruction = instruction_for(product, target);
  if (instruction != nullptr && rate_of(*instruction, gpu) > 0) {
    for (const Shape& shape : first_of(shapes_for(*instruction, size_of(product.a().type)))) {
      if (shape.tile_k <= 256) add_best_variant(shape, 1);
    }
  }
  for (const Shape& shape : first_of(plain_shapes())) add_best_variant(shape, 0);

  std::ranges::stable_sort(ranked, {}, &Timed::first);
  std::vector<Tiling> tilings(std::min(ranked.size(), kMostTilings));
  for (size_t i = 0; i < tilings.size(); ++i) tilings[i] = ranked[i].second;
  // For a driver that fails at the instruction.
  const auto plain =
      std::ranges::find(ranked, 0, [](const auto& entry) { return entry.second.matrix_unit; });
  if (plain != ranked.end() && plain - ranked.begin() >= std::ssize(tilings)) {
    tilings.push_back(plain->second);
  }
  return tilings;
}

}  // namespace temper::impl::tiled
