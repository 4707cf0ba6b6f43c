#include <gmock/gmock.h>
#include <malloc.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iostream>

#include "lifetime/calls.hpp"
#include "support/caller.hpp"

namespace temper::testing {
namespace {

constexpr int64_t kKiB = 1024;

/// The highest figures that a process has been seen with.
struct Footprint {
  int64_t heap_bytes = 0;
  int64_t resident_bytes = 0;
  int64_t descriptors = 0;
  int64_t threads = 0;

  void observe() {
    const auto entries_in = [](const char* folder) {
      return std::distance(std::filesystem::directory_iterator(folder), {});
    };
    const struct mallinfo2 heap = mallinfo2();
    int64_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    heap_bytes = std::max(heap_bytes, static_cast<int64_t>(heap.uordblks + heap.hblkhd));
    resident_bytes = std::max(resident_bytes, pages * getpagesize());
    descriptors = std::max(descriptors, entries_in("/proc/self/fd"));
    threads = std::max(threads, entries_in("/proc/self/task"));
  }
};

/// The second half of the rounds must need no more than the first, in which caches fill.
void expect_flat(int rounds, int64_t heap_slack, const std::function<void(int round)>& body) {
  Footprint early;
  Footprint late;
  for (int round = 0; round < rounds; ++round) {
    body(round);
    (2 * round < rounds ? early : late).observe();
  }
  std::cout << "Heap: " << early.heap_bytes / kKiB << " KiB, then " << late.heap_bytes / kKiB
            << ". Resident: " << early.resident_bytes / kKiB << " KiB, then "
            << late.resident_bytes / kKiB << ".\n";
  ASSERT_GT(early.heap_bytes, 0) << "this allocator keeps no statistics";
  EXPECT_LT(late.heap_bytes, early.heap_bytes + heap_slack);
  // The allocator and the driver keep freed pages.
  EXPECT_LT(late.resident_bytes, early.resident_bytes + 8192 * kKiB);
  EXPECT_LE(late.descriptors, early.descriptors);
  EXPECT_LE(late.threads, early.threads);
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
  expect_flat(kRounds, 400 * kKiB, [&](int round) {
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

TEST(Memory, StaysFlatOverAThousandContexts) {
  const std::string device = find_device().id;
  expect_flat(1000, 64 * kKiB, [&](int round) {
    const std::unique_ptr<Caller> caller = round % 2 == 0 ? caller_on(device) : nullptr;
    Queue queue = caller ? caller->borrowed_queue() : Queue(device);
    const HostBuffer host(queue, kKiB);
    Calls(queue, 64).enqueue(queue, 0);
    queue.finish();
  });
}

}  // namespace
}  // namespace temper::testing
