#include <cstdlib>
#include <latch>
#include <thread>

#include "lifetime/calls.hpp"
#include "support/checks.hpp"

namespace temper::testing {
namespace {

constexpr int kThreads = 32;

void on_all_threads_at_once(const std::function<void(int thread)>& body) {
  std::latch start(kThreads);
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (int thread = 0; thread < kThreads; ++thread) {
    threads.emplace_back([&, thread] {
      start.arrive_and_wait();
      EXPECT_NO_THROW(body(thread));
    });
  }
}

/// Threads differ in their sizes and in the order of their calls.
void make_calls(Queue& queue, int thread) {
  Calls calls(queue, 64 + 16 * (thread % 3));
  for (int turn = 0; turn < 2 * Calls::kKinds; ++turn) {
    calls.enqueue(queue, (thread + turn) % Calls::kKinds);
    EXPECT_TRUE(calls.is_right(queue)) << "thread " << thread << ", turn " << turn;
  }
}

TEST(Threads, MakeTheirFirstCallsTogetherOnOneQueue) {
  in_fresh_process([] {
    Queue queue;
    on_all_threads_at_once([&](int thread) { make_calls(queue, thread); });
  });
}

TEST(Threads, MakeTheirFirstCallsTogetherOnQueuesOfTheirOwn) {
  in_fresh_process([] {
    const TemporaryFolder empty;
    setenv("TEMPER_CACHE_DIR", empty.path().c_str(), 1);
    setenv("TEMPER_RECORD", (empty.path() + "/workload.csv").c_str(), 1);
    setenv("TEMPER_LOG", "off", 1);
    on_all_threads_at_once([](int thread) {
      Queue queue;
      make_calls(queue, thread);
    });
  });
}

TEST(Threads, OpenAndCloseOneDeviceInTurn) {
  on_all_threads_at_once([](int thread) {
    for (int turn = 0; turn < 4; ++turn) {
      Queue queue;
      Calls calls(queue, 64);
      calls.enqueue(queue, 0);
      if (thread % 2 == 0) continue;  // All is released with the work in flight.
      EXPECT_TRUE(calls.is_right(queue));
    }
  });
}

TEST(Threads, EachHaveTheirOwnLastError) {
  std::latch all_have_failed(kThreads);
  on_all_threads_at_once([&](int thread) {
    EXPECT_EQ(temper_device_at(1000 + thread, nullptr), TEMPER_INVALID_ARGUMENT);
    all_have_failed.arrive_and_wait();
    EXPECT_THAT(temper_last_error(), ::testing::HasSubstr(std::to_string(1000 + thread)));
  });
}

}  // namespace
}  // namespace temper::testing
