#include <gmock/gmock.h>
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <span>

#include "lifetime/calls.hpp"
#include "support/caller.hpp"

namespace temper::testing {
namespace {

constexpr int64_t kKiB = 1024;

struct Footprint {
  int64_t heap_bytes = 0;
  int64_t resident_bytes = 0;
  int64_t descriptors = 0;
  int64_t threads = 0;
};

Footprint footprint_now() {
  const auto entries_in = [](const char* folder) {
    return std::distance(std::filesystem::directory_iterator(folder), {});
  };
  const struct mallinfo2 heap = mallinfo2();
  int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return {.heap_bytes = static_cast<int64_t>(heap.uordblks + heap.hblkhd),
          .resident_bytes = pages * getpagesize(),
          .descriptors = entries_in("/proc/self/fd"),
          .threads = entries_in("/proc/self/task")};
}

/// Reduces one figure's history to a number that a leak raises.
using Level = int64_t (*)(std::span<const Footprint> history, int64_t Footprint::*figure);

/// For caches that fill and are emptied.
int64_t peak(std::span<const Footprint> history, int64_t Footprint::*figure) {
  return std::ranges::max(history, {}, figure).*figure;
}

/// For what a driver frees late, on a thread of its own. Caches fill before the part that counts.
int64_t settled(std::span<const Footprint> history, int64_t Footprint::*figure) {
  return std::ranges::min(history.last(history.size() / 2), {}, figure).*figure;
}

/// The second half of the rounds must need no more than the first.
void expect_flat(int rounds, int64_t heap_slack, Level level,
                 const std::function<void(int round)>& body) {
  std::vector<Footprint> history(rounds);
  for (int round = 0; round < rounds; ++round) {
    body(round);
    history[round] = footprint_now();
  }
  const auto early = std::span(history).first(rounds / 2);
  const auto late = std::span(history).last(rounds / 2);
  const auto growth_of = [&](int64_t Footprint::*figure) {
    return level(late, figure) - level(early, figure);
  };
  std::cout << "The heap grew by " << growth_of(&Footprint::heap_bytes)
            << " bytes, and resident memory by " << growth_of(&Footprint::resident_bytes) << ".\n";
  ASSERT_GT(history.front().heap_bytes, 0) << "this allocator keeps no statistics";
  EXPECT_LT(growth_of(&Footprint::heap_bytes), heap_slack);
  // The allocator and the driver keep freed pages.
  EXPECT_LT(growth_of(&Footprint::resident_bytes), 8192 * kKiB);
  EXPECT_LE(growth_of(&Footprint::descriptors), 0);
  EXPECT_LE(growth_of(&Footprint::threads), 0);
}

TEST(Memory, StaysFlatOverAMillionCallsOfChangingSizes) {
  constexpr int kRounds = 1000;
  constexpr int kCallsPerRound = 1000;
  // A queue's plans overflow in each half.
  constexpr int kNewSizesPerRound = 10;
  constexpr int64_t kLongest = int64_t{kRounds} * kNewSizesPerRound + 64;
  Queue queue;
  const Buffer x(queue, std::vector<float>(kLongest));
  const Buffer y(queue, std::vector<float>(kLongest));
  const std::array<std::complex<double>, 2> alphas = {1, 2};
  // One byte for each call would exceed it.
  expect_flat(kRounds, 400 * kKiB, peak, [&](int round) {
    for (int call = 0; call < kCallsPerRound; ++call) {
      // Short ones cost a CPU little, and their strides make each problem new.
      const int64_t variant = round * kNewSizesPerRound + call % kNewSizesPerRound;
      const int64_t size = 17 + variant % 97;
      const int64_t step = 1 + variant / 97 % 80;
      const View from = vector_of(x, size, step);
      Event done;
      const Options options = {.completion = call % 50 < 10 ? &done : nullptr};
      if (variant % 10 == 0) {
        dot(queue, from, from, element_of(y), options);
      } else if (variant % 10 == 1) {
        axpy(queue, Scalar::per_matrix(alphas), batched(from, 2, 0),
             batched(vector_of(y, size), 2, size), options);
      } else {
        axpy(queue, 2, from, vector_of(y, size), options);
      }
      if (call % 100 == 99) queue.finish();
    }
  });
}

TEST(Memory, StaysFlatOverManyContexts) {
  constexpr int64_t kSlackPerContext = 64;
  const std::string device = find_device().id;
  // A GPU's driver takes a large part of a second to make each.
  const int contexts = find_device().type == TEMPER_CPU ? 1000 : 100;
  expect_flat(contexts, contexts * kSlackPerContext, settled, [&](int round) {
    const std::unique_ptr<Caller> caller = round % 2 == 0 ? caller_on(device) : nullptr;
    Queue queue = caller ? caller->borrowed_queue() : Queue(device);
    const HostBuffer host(queue, kKiB);
    Calls(queue, 64).enqueue(queue, 0);
    queue.finish();
  });
}

}  // namespace
}  // namespace temper::testing
