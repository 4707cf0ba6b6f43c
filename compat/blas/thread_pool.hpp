#pragma once

#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace temper::system_blas {

/// Threads that sleep between jobs. It takes one job at a time.
class ThreadPool {
 public:
  using Job = std::function<void(size_t member)>;

  /// Runs job(0) on this thread, and job(1) to job(members - 1) beside it. Returns, or throws what
  /// one of them threw, only once all have ended.
  void run(size_t members, const Job& job);

 private:
  void serve(const std::stop_token& stop);
  void work_as_next_member(std::unique_lock<std::mutex>& lock);

  std::mutex mutex_;
  std::condition_variable_any has_work_;
  std::condition_variable is_done_;
  const Job* job_ = nullptr;
  size_t members_ = 0;
  size_t started_ = 0;
  size_t ended_ = 0;
  std::exception_ptr failure_;
  std::vector<std::jthread> threads_;
};

}  // namespace temper::system_blas
