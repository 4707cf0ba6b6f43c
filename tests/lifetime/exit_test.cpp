#include <malloc.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <thread>

#include "lifetime/calls.hpp"
#include "support/caller.hpp"
#include "support/checks.hpp"

namespace temper::testing {
namespace {

using namespace std::chrono_literals;

/// A use of freed memory then goes wrong without a sanitizer too.
void spoil_freed_memory() { mallopt(M_PERTURB, 0xA5); }

/// Empty caches for Temper and PoCL, which the test's fresh processes share.
class ColdCaches {
 public:
  ColdCaches() {
    setenv(kVariable, own_.path().c_str(), 0);
    path_ = std::getenv(kVariable);
    if (path_ != own_.path()) std::filesystem::remove(own_.path());
  }
  ~ColdCaches() { unsetenv(kVariable); }

  std::string tempers() const { return path_ + "/temper"; }

  /// PoCL's is empty again for each.
  void in_process(const std::function<void()>& body) const {
    in_fresh_process([&] {
      std::filesystem::remove_all(path_ + "/pocl");
      setenv("POCL_CACHE_DIR", (path_ + "/pocl").c_str(), 1);
      setenv("POCL_WORK_GROUP_SPECIALIZATION", "1", 1);
      setenv("TEMPER_CACHE_DIR", tempers().c_str(), 1);
      spoil_freed_memory();
      body();
    });
  }

 private:
  static constexpr const char* kVariable = "TEMPER_TEST_COLD_CACHES";

  TemporaryFolder own_;
  std::string path_;
};

/// Exit takes long enough for others to meet whatever it has destroyed. Call this first.
void linger_at_exit() {
  std::atexit([] { std::this_thread::sleep_for(300ms); });
}

/// From the main thread, exit also destroys the thread's own objects.
void exit_on_another_thread() {
  std::thread([] { std::exit(::testing::Test::HasFailure() ? 1 : 0); }).join();
}

TEST(Exit, WithWorkInFlight) {
  const ColdCaches caches;
  const auto leave_work = [](bool releases_all) {
    linger_at_exit();
    static auto& queue = *new std::optional<Queue>(std::in_place);
    static auto& calls = *new std::optional<Calls>(std::in_place, *queue, 64);
    calls->enqueue(*queue, 3);
    if (!releases_all) return;
    calls.reset();
    queue.reset();
  };
  // In the later processes the kernel is checked already, so PoCL first meets it in the call.
  caches.in_process([&] { leave_work(false); });
  caches.in_process([&] { leave_work(false); });
  caches.in_process([&] { leave_work(true); });
  caches.in_process([&] { leave_work(false), exit_on_another_thread(); });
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
    while (rounds < 4) std::this_thread::sleep_for(1ms);
  });
}

TEST(Exit, WhileAnotherThreadCompiles) {
  const ColdCaches caches;
  caches.in_process([&] {
    linger_at_exit();
    static std::atomic<int> rounds = 0;
    std::thread(call_for_ever, std::ref(rounds)).detach();
    // The first kernel is stored, and the second is begun.
    while (!std::filesystem::exists(caches.tempers() + "/kernels"))
      std::this_thread::sleep_for(1ms);
    std::this_thread::sleep_for(50ms);
  });
}

Queue* queue_at_exit = nullptr;

/// GoogleTest is gone by then, so the exit status tells what went wrong.
void call_at_exit() try {
  Queue& queue = *queue_at_exit;
  queue.set_scratch_limit(int64_t{32} << 20);  // Every call is then looked up and planned again.
  if (!Calls(queue, 64).all_are_right(queue)) _exit(2);
  const Buffer x(queue, std::vector<float>(65));
  try {
    nrm2(queue, vector_of(x, 64), element_of(x, 64));
    _exit(3);
  } catch (const Error& error) {
    if (std::string(error.what()).find("the process is exiting") == std::string::npos) _exit(4);
  }
} catch (const Error& error) {
  // A GPU's driver may have closed already, in a handler of its own.
  if (queue_at_exit->device().type == TEMPER_CPU || error.status() != TEMPER_DRIVER_ERROR) _exit(5);
}

TEST(Exit, AHandlerMayUseTheKernelsThatHaveRunButNoOthers) {
  in_fresh_process([] {
    spoil_freed_memory();
    // Handlers run in reverse, so this one follows all that Temper and the driver register.
    std::atexit(call_at_exit);
    queue_at_exit = new Queue;
    EXPECT_TRUE(Calls(*queue_at_exit, 64).all_are_right(*queue_at_exit));
    EXPECT_NE(temper_device_at(1000, nullptr), TEMPER_SUCCESS);
  });
}

}  // namespace
}  // namespace temper::testing
