#include <algorithm>
#include <array>
#include <optional>

#include "families/matmul/cpu/schedule.hpp"

namespace temper::impl::blocked {
namespace {

struct Tile {
  int64_t vectors, cols;
};

/// Tiles that nearly fill 32 registers and 16, real or complex, then ones for a few rows or
/// columns.
constexpr auto kTiles = std::to_array<Tile>(
    {{4, 6}, {3, 8}, {4, 4}, {4, 3}, {2, 6}, {3, 4}, {2, 3}, {3, 2}, {1, 8}, {4, 2}, {4, 1}});

struct Block {
  int64_t m, n, k;
};

constexpr auto kBlocks = std::to_array<Block>({
    // For L2 caches from large to small.
    {384, 96, 512},
    {256, 96, 384},
    {192, 96, 384},
    {192, 96, 256},
    {128, 96, 512},
    {128, 96, 256},
    {64, 48, 256},
    // For few rows or columns.
    {64, 48, 1024},
    {64, 96, 128},
    {256, 96, 64},
    {256, 96, 32},
    // For 32 KB of local memory.
    {64, 24, 64},
    {32, 12, 128},
    {32, 12, 32},
});

constexpr size_t kMostBlockings = 12;

/// The best blocks and division of work for one compiled kernel.
std::optional<Schedule> best_schedule(const Product& product, const Target& target,
                                      const CpuModel& cpu, Tile tile, int64_t pack_a,
                                      int64_t pack_b) {
  std::optional<Schedule> best;
  for (const Block block : kBlocks) {
    for (const int64_t split_k : {0, 1}) {
      const Blocking blocking = {tile.vectors, tile.cols, block.m, block.n, block.k,
                                 pack_a,       pack_b,    1,       split_k};
      const auto outcome = schedule_of(product, blocking, target, cpu);
      const auto* schedule = std::get_if<Schedule>(&outcome);
      if (schedule == nullptr) break;
      if (!best || schedule->seconds < best->seconds) best = *schedule;
    }
  }
  return best;
}

}  // namespace

std::vector<Blocking> promising_blockings(const Product& product, const Target& target) {
  const CpuModel cpu = cpu_model_of(target.device);
  std::vector<Schedule> ranked;
  for (const Tile tile : kTiles) {
    for (const int64_t pack_a : {1, 0}) {
      for (const int64_t pack_b : {0, 1}) {
        if (const auto best = best_schedule(product, target, cpu, tile, pack_a, pack_b)) {
          ranked.push_back(*best);
        }
      }
    }
  }

  std::ranges::stable_sort(ranked, {}, &Schedule::seconds);
  std::vector<Blocking> blockings(std::min(ranked.size(), kMostBlockings));
  for (size_t i = 0; i < blockings.size(); ++i) blockings[i] = ranked[i].blocking;
  return blockings;
}

}  // namespace temper::impl::blocked
