#include "os/exit_delay.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <thread>

#include "core/error.hpp"

#ifndef __APPLE__
#include <sys/syscall.h>
#endif

namespace temper::impl {
namespace {

using namespace std::chrono_literals;

std::atomic<bool> has_exit_begun = false;
std::atomic<int> builds = 0;
std::atomic<int> launches = 0;

std::atomic<int>& count_of(CompilerJob job) {
  return job == CompilerJob::build ? builds : launches;
}

void await(const std::atomic<int>& jobs, std::chrono::seconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (jobs > 0 && std::chrono::steady_clock::now() < deadline) std::this_thread::sleep_for(1ms);
}

bool is_main_thread() {
#ifdef __APPLE__
  return pthread_main_np() != 0;
#else
  return syscall(SYS_gettid) == getpid();
#endif
}

/// The main thread's own objects are destroyed before any exit handler runs.
struct MainThreadWatch {
  ~MainThreadWatch() {
    if (is_main_thread()) begin_exit();
  }
};

[[gnu::constructor]] void watch_for_exit() {
  thread_local const MainThreadWatch watch;
  pthread_atfork(nullptr, nullptr, [] { builds = launches = 0; });
}

/// For an exit on another thread. Handlers run in reverse, and a compiler adds its own during its
/// first jobs.
void get_ahead_of_other_handlers() {
  constexpr int kMostHandlers = 64;
  static std::atomic<int> handlers = 0;
  if (handlers < kMostHandlers && std::atexit(begin_exit) == 0) ++handlers;
}

}  // namespace

void begin_exit() {
  if (has_exit_begun.exchange(true)) return;
  await(builds, 60s);
  await(launches, 5s);  // One may be waiting for an event that never comes.
}

bool is_exiting() { return has_exit_begun; }

ExitDelay::ExitDelay(CompilerJob job) : job_(job) {
  ++count_of(job);
  if (!has_exit_begun) {
    get_ahead_of_other_handlers();
    return;
  }
  --count_of(job);
  fail(ErrorKind::driver, "{}", kTooLate);
}

void allow_exit(CompilerJob job) noexcept {
  get_ahead_of_other_handlers();
  --count_of(job);
}

}  // namespace temper::impl
