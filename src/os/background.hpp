#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>

namespace temper::impl {

/// Runs jobs in order, on threads that exist only while there are jobs. Exit waits for those that
/// are running and drops the rest, so an object of this class must never be destroyed.
class BackgroundThreads {
 public:
  enum class Priority { normal, low };

  BackgroundThreads(int64_t most_threads, Priority priority)
      : most_threads_(most_threads), priority_(priority) {}

  /// What the job throws is only logged.
  void add(std::function<void()> job);

 private:
  void work();

  int64_t most_threads_;
  Priority priority_;
  std::mutex mutex_;
  std::deque<std::function<void()>> jobs_;
  int64_t threads_ = 0;
};

/// For work that a caller has asked for, but does not wait for.
BackgroundThreads& helper_threads();

/// Whether the program goes on beside this thread, which is one of a BackgroundThreads.
bool is_background_thread();

/// How many threads can compile without taking a core from the program.
int64_t spare_cores();

namespace native {

void lower_thread_priority();

/// The usable cores, or fewer under a container's limit on processor time.
int64_t granted_cores();

}  // namespace native
}  // namespace temper::impl
