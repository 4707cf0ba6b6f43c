#include "families/gemm_cpu/starting_points.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <utility>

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
  int64_t m, k;
};

/// For L2 caches from large to small, then shallow ones for inputs that are read in place.
constexpr auto kBlocks = std::to_array<Block>(
    {{384, 512}, {256, 384}, {256, 256}, {128, 512}, {128, 256}, {64, 256}, {64, 64}, {1024, 16}});

constexpr size_t kMostBlockings = 12;

/// The best blocks and division of work for one compiled kernel.
std::optional<Schedule> best_schedule(const Problem& problem, const Target& target,
                                      const CpuModel& cpu, Tile tile, int64_t pack_a,
                                      int64_t block_n) {
  std::optional<Schedule> best;
  for (const Block block : kBlocks) {
    for (const int64_t split_k : {0, 1}) {
      const Blocking blocking = {tile.vectors, tile.cols, block.m, block_n,
                                 block.k,      pack_a,    1,       split_k};
      const auto outcome = schedule_of(problem, blocking, target, cpu);
      const auto* schedule = std::get_if<Schedule>(&outcome);
      if (schedule == nullptr) break;
      if (!best || schedule->seconds < best->seconds) best = *schedule;
    }
  }
  return best;
}

}  // namespace

std::vector<Blocking> promising_blockings(const Problem& problem, const Target& target) {
  const CpuModel cpu = cpu_model_of(target.device);
  const int64_t packed_cols = target.device.limits.local_memory_bytes < 256 * kKiB ? 12 : 48;
  std::vector<Schedule> ranked;
  for (const Tile tile : kTiles) {
    for (const int64_t pack_a : {1, 0}) {
      for (const int64_t block_n : {int64_t{0}, packed_cols}) {
        if (const auto best = best_schedule(problem, target, cpu, tile, pack_a, block_n)) {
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
