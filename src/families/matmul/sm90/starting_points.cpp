#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "families/matmul/sm90/geometry.hpp"

namespace temper::impl::sm90 {
namespace {

struct Shape {
  int64_t tile_m, consumers, swap_inputs;
};

/// Each is a kernel that a program may have to compile. Over a spread of sizes, all the others
/// together would gain under 1%.
constexpr auto kShapes = std::to_array<Shape>({
    // Fine steps along m.
    {32, 1, 0},
    {48, 1, 0},
    {64, 1, 0},
    {96, 1, 0},
    {128, 1, 0},
    {192, 1, 0},
    {32, 4, 0},
    {96, 2, 0},
    {128, 2, 0},
    {144, 2, 0},
    {160, 2, 0},
    {192, 2, 0},
    {224, 2, 0},
    {256, 2, 0},
    {192, 3, 0},
    // And along n, which is a language model's count of tokens.
    {16, 1, 1},
    {32, 1, 1},
    {48, 1, 1},
    {96, 1, 1},
    {128, 1, 1},
    {160, 1, 1},
    {192, 1, 1},
    {128, 2, 1},
    {144, 2, 1},
    {160, 2, 1},
    {176, 2, 1},
    {208, 2, 1},
    {224, 2, 1},
    {256, 2, 1},
    {160, 3, 1},
});

/// These kernels hold each sum twice, and want several warpgroups to take turns.
constexpr auto kFp8Shapes = std::to_array<Shape>({{32, 2, 0},
                                                  {64, 2, 0},
                                                  {96, 2, 0},
                                                  {128, 2, 0},
                                                  {128, 3, 0},
                                                  {16, 1, 1},
                                                  {32, 1, 1},
                                                  {32, 2, 1},
                                                  {96, 2, 1},
                                                  {160, 2, 1},
                                                  {128, 3, 1}});

/// The widest fit the registers only where the matrix units sum all of k. A product of fp8 that is
/// widened need not be swapped, which suits scales for each block of its b.
constexpr auto kDecodingShapes = std::to_array<Shape>({{16, 3, 1},
                                                       {32, 3, 1},
                                                       {32, 4, 1},
                                                       {64, 2, 1},
                                                       {64, 3, 1},
                                                       {96, 2, 1},
                                                       {128, 2, 1},
                                                       {128, 3, 1},
                                                       {160, 3, 1},
                                                       {192, 2, 1},
                                                       {256, 2, 1},
                                                       {128, 2, 0}});

/// `product` is as multiplied, with its inputs swapped.
std::span<const Shape> shapes_for(const Product& product) {
  if (!is_quantized_product(product)) return kShapes;
  if (!decodes(product)) return kFp8Shapes;
  return kDecodingShapes;
}

}  // namespace

std::vector<Schedule> promising_schedules(const Product& product, const Target& target) {
  constexpr size_t kMostSchedules = 12;
  constexpr double kHopeless = 1.6;
  const GpuModel gpu = gpu_model_of(target.device);
  const Product straight = as_multiplied(product),
                swapped = as_multiplied(transposed_product(product));
  const int64_t largest_cluster = capabilities_of(target.device).clusters ? 2 : 1;

  std::vector<std::pair<double, Schedule>> ranked;
  double least = HUGE_VAL;
  for (const auto& [tile_m, consumers, swap_inputs] : shapes_for(swapped)) {
    if (swap_inputs == 0 && decodes(swapped) && !decodes(straight)) continue;
    const Product& own = swap_inputs != 0 ? swapped : straight;
    Schedule schedule = {.tile_m = tile_m, .consumers = consumers, .swap_inputs = swap_inputs};
    const int64_t most = most_stages(own, schedule, target);
    if (most < 3) continue;
    schedule.stages = most > 8 ? std::min<int64_t>(most / 2 * 2, 12) : most;
    for (schedule.cluster = 1; schedule.cluster <= largest_cluster; ++schedule.cluster) {
      schedule.split_groups = 0;
      const Geometry whole = geometry_of(own, schedule, target, gpu);
      if (whole.resident_groups == 0) break;
      ranked.emplace_back(whole.seconds, schedule);
      least = std::min(least, whole.seconds);
      // Neither a cluster nor a cut of k could make up for that.
      if (whole.assignments >= gpu.units && whole.seconds > kHopeless * least) break;
      schedule.split_groups = 1;
      const Geometry cut = geometry_of(own, schedule, target, gpu);
      if (cut.seconds < whole.seconds) ranked.emplace_back(cut.seconds, schedule);
    }
  }
  std::ranges::stable_sort(ranked, {}, &std::pair<double, Schedule>::first);
  std::vector<Schedule> schedules(std::min(ranked.size(), kMostSchedules));
  for (size_t i = 0; i < schedules.size(); ++i) schedules[i] = ranked[i].second;
  return schedules;
}

}  // namespace temper::impl::sm90
