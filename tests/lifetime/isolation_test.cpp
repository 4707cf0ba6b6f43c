// Opening a driver and building kernels leave the program as it was.

#include <dlfcn.h>
#include <unistd.h>
#include <temper/temper.hpp>

#include <array>
#include <atomic>
#include <barrier>
#include <cfenv>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "core/error.hpp"
#include "lifetime/calls.hpp"
#include "os/isolation.hpp"
#include "support/checks.hpp"
#include "support/threads.hpp"

namespace temper::testing {
namespace {

using impl::DriverJob;
using impl::run_isolated;

std::atomic<int> signals_seen = 0;

void note_signal(int /*signal*/) { ++signals_seen; }

/// A function of another library, as a driver's handler is.
const auto kForeignHandler = reinterpret_cast<sighandler_t>(dlsym(RTLD_NEXT, "_exit"));

sighandler_t handler_of(int signal) {
  struct sigaction action = {};
  sigaction(signal, nullptr, &action);
  return action.sa_handler;
}

std::vector<sighandler_t> all_handlers() {
  std::vector<sighandler_t> handlers(SIGSYS);
  for (int signal = 1; signal <= SIGSYS; ++signal) handlers[signal - 1] = handler_of(signal);
  return handlers;
}

void use_the_device() {
  Queue queue;
  EXPECT_TRUE(Calls(queue, 8).all_are_right(queue));
}

TEST(Isolation, TheProgramKeepsItsHandlersAndItsSignalStack) {
  // PoCL installs handlers as it starts. Without the one for SIGFPE, it does so in its first build.
  for (const char* handles_sigfpe : {"1", "0"}) {
    in_fresh_process([&] {
      setenv("POCL_SIGFPE_HANDLER", handles_sigfpe, 1);
      std::signal(SIGUSR1, note_signal);
      std::signal(SIGHUP, SIG_IGN);
      static std::array<std::byte, 32 << 10> memory;
      stack_t stack = {.ss_sp = memory.data(), .ss_size = memory.size()};
      ASSERT_EQ(sigaltstack(&stack, nullptr), 0);
      const std::vector<sighandler_t> before = all_handlers();

      use_the_device();
      EXPECT_EQ(all_handlers(), before);
      sigaltstack(nullptr, &stack);
      EXPECT_EQ(stack.ss_sp, memory.data());
    });
  }
}

TEST(Isolation, TheDriversThreadsTakeNoSignal) {
  in_fresh_process([] {
    use_the_device();
    EXPECT_THAT(threads_that_take(SIGTERM), ::testing::ElementsAre(gettid()));
  });
}

TEST(Isolation, AFirstCallNeedsLittleStack) {
  in_fresh_process([] {
    const TemporaryFolder empty_cache;
    setenv("TEMPER_CACHE_DIR", empty_cache.path().c_str(), 1);
    on_small_stack([] {
      Queue queue;
      Calls calls(queue, 8);
      calls.enqueue(queue, Calls::kKinds - 1);
      EXPECT_TRUE(calls.is_right(queue));
    });
  });
}

TEST(Isolation, AFailureComesBackFromTheLargeStack) {
  on_small_stack([] {
    EXPECT_TRUE(rejects("no good", [] {
      run_isolated(DriverJob::build, [] {
        const std::array<char, 1 << 20> text = {"no good"};
        impl::reject("{}", text.data());
      });
    }));
  });
}

TEST(Isolation, AJobHasItsOwnFloatingPointEnvironment) {
  in_fresh_process([] {
    std::feclearexcept(FE_ALL_EXCEPT);
    std::fesetround(FE_UPWARD);
    feenableexcept(FE_INVALID);
    const int traps = fegetexcept();
    run_isolated(DriverJob::build, [] {
      EXPECT_EQ(std::fegetround(), FE_TONEAREST);
      std::feraiseexcept(FE_INVALID);
      std::fesetround(FE_DOWNWARD);
    });
    EXPECT_EQ(std::fegetround(), FE_UPWARD);
    EXPECT_EQ(fegetexcept(), traps);
    EXPECT_EQ(std::fetestexcept(FE_INVALID), 0);
  });
}

TEST(Isolation, ASignalDuringAJobReachesTheProgramsHandler) {
  in_fresh_process([] {
    std::signal(SIGUSR1, note_signal);
    run_isolated(DriverJob::build, [] {
      std::signal(SIGUSR1, kForeignHandler);
      raise(SIGUSR1);
    });
    EXPECT_EQ(signals_seen, 1);
  });
}

TEST(Isolation, ASignalWithoutAHandlerEndsABuild) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(run_isolated(DriverJob::build, [] { raise(SIGTERM), _exit(0); }),
              ::testing::KilledBySignal(SIGTERM), "");
}

TEST(Isolation, AHandlerThatTheProgramInstallsMeanwhileStays) {
  in_fresh_process([] {
    run_isolated(DriverJob::build, [] { std::jthread([] { std::signal(SIGUSR1, note_signal); }); });
    EXPECT_EQ(handler_of(SIGUSR1), note_signal);
  });
}

TEST(Isolation, ALaterJobDoesNotBringBackTheHandlerOfAnEarlierOne) {
  in_fresh_process([] {
    std::barrier step(2);
    std::jthread later;
    run_isolated(DriverJob::build, [&] {
      std::signal(SIGUSR1, kForeignHandler);
      later = std::jthread([&] {
        run_isolated(DriverJob::build, [&] { step.arrive_and_wait(), step.arrive_and_wait(); });
      });
      step.arrive_and_wait();
    });
    step.arrive_and_wait();
    later.join();
    EXPECT_EQ(handler_of(SIGUSR1), SIG_DFL);
  });
}

}  // namespace
}  // namespace temper::testing
