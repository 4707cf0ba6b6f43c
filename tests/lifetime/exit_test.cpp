#include <malloc.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <thread>

#include "lifetime/calls.hpp"
#include "support/caller.hpp"
#include "support/checks.hpp"

namespace temper::testing {
namespace {

/// A use of freed memory then goes wrong without a sanitizer too.
void spoil_freed_memory() { mallopt(M_PERTURB, 0xA5); }

/// Runs `body` in a fresh process, in which PoCL has compiled nothing yet.
void with_cold_driver(const std::function<void()>& body) {
  const TemporaryFolder folder;
  const bool is_parent = setenv("TEMPER_TEST_FOLDER", folder.path().c_str(), 0) == 0 &&
                         folder.path() == std::getenv("TEMPER_TEST_FOLDER");
  if (!is_parent) std::filesystem::remove(folder.path());
  in_fresh_process([&] {
    setenv("POCL_CACHE_DIR", std::getenv("TEMPER_TEST_FOLDER"), 1);
    setenv("POCL_WORK_GROUP_SPECIALIZATION", "1", 1);
    spoil_freed_memory();
    body();
  });
  unsetenv("TEMPER_TEST_FOLDER");
}

/// Exit takes long enough for others to meet whatever it has destroyed. Call this first.
void linger_at_exit() {
  std::atexit([] { std::this_thread::sleep_for(std::chrono::milliseconds(300)); });
}

void fill_disk_cache() {
  in_fresh_process([] {
    Queue queue;
    EXPECT_TRUE(Calls(queue, 64).all_are_right(queue));
  });
}

TEST(Exit, WithWorkInFlight) {
  fill_disk_cache();
  with_cold_driver([] {
    linger_at_exit();
    Queue queue;
    Calls(queue, 64).enqueue(queue, 3);
  });
}

TEST(Exit, WithWorkThatCanNeverStart) {
  in_fresh_process([] {
    if (find_device().backend == TEMPER_CUDA) return;  // Its events cannot be held back for ever.
    static Caller& caller = *caller_on(find_device().id).release();
    static Queue& queue = *new Queue(caller.borrowed_queue());
    static const Caller::Pending& never = *new Caller::Pending(caller.start_work());
    const View x = vector_of(caller.upload({1, 2}), 2);
    scal(queue, 2, x, {.wait_for = {&never.event, 1}});
    EXPECT_FALSE(never.event.is_complete());
  });
}

/// Calls may fail once the driver has closed, but must not give a wrong result.
void call_for_ever(std::atomic<int>& rounds) {
  for (int64_t turn = 0;; ++turn, ++rounds) {
    try {
      Queue queue;
      if (!Calls(queue, 64 + turn % 2 * 16).all_are_right(queue)) _exit(2);
    } catch (const Error& error) {
      if (error.status() != TEMPER_DRIVER_ERROR) _exit(3);
    }
  }
}

TEST(Exit, WhileOtherThreadsCall) {
  in_fresh_process([] {
    spoil_freed_memory();
    linger_at_exit();
    static std::atomic<int> rounds = 0;
    for (int thread = 0; thread < 4; ++thread)
      std::thread(call_for_ever, std::ref(rounds)).detach();
    while (rounds < 4) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  });
}

TEST(Exit, WhileAnotherThreadCompiles) {
  with_cold_driver([] {
    linger_at_exit();
    const std::string cache = std::getenv("POCL_CACHE_DIR") + std::string("/temper");
    setenv("TEMPER_CACHE_DIR", cache.c_str(), 1);
    static std::atomic<int> rounds = 0;
    std::thread(call_for_ever, std::ref(rounds)).detach();
    // The first kernel is stored, and the second is begun.
    while (!std::filesystem::exists(cache + "/kernels")) std::this_thread::yield();
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  });
}

TEST(Exit, AHandlerMayCall) {
  in_fresh_process([] {
    spoil_freed_memory();
    static Queue* queue = nullptr;
    // Handlers run in reverse, so this one follows all that Temper and the driver register.
    std::atexit([] {
      try {
        if (!Calls(*queue, 80).all_are_right(*queue)) _exit(2);
      } catch (const Error& error) {
        std::cerr << error.what();
        if (error.status() != TEMPER_DRIVER_ERROR) _exit(3);
      }
    });
    queue = new Queue;
    EXPECT_TRUE(Calls(*queue, 64).all_are_right(*queue));
    EXPECT_NE(temper_device_at(1000, nullptr), TEMPER_SUCCESS);
  });
}

}  // namespace
}  // namespace temper::testing
