#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <deque>
#include <exception>
#include <functional>
#include <thread>

namespace temper::system_blas {

/// Threads for one job at a time. Between jobs they sleep.
class ThreadPool {
 public:
  using Job = std::function<void(size_t member)>;

  /// A thread polls for so long before it sleeps, which suits runs of jobs that are each shorter
  /// than waking it would be.
  explicit ThreadPool(std::chrono::microseconds patience = {}) : patience_(patience) {}
  ThreadPool(ThreadPool&&) = delete;
  ~ThreadPool();

  /// Runs job(0) on this thread, and job(1) to job(members - 1) beside it, or after it where their
  /// threads are late. Returns, or throws what one of them threw, only once all have ended.
  void run(size_t members, const Job& job);

 private:
  enum class State { idle, offered, taken, stopped };

  /// Each has a cache line to itself, and always the same thread, whose cache may hold its data.
  struct alignas(64) Member {
    std::atomic<State> state = State::idle;
    std::exception_ptr failure;
    std::jthread thread;
  };

  /// Returns the state that follows.
  State wait_while(const Member& member, State state) const;
  void work_if_offered(Member& member, size_t index);

  std::chrono::microseconds patience_;
  const Job* job_ = nullptr;
  std::deque<Member> members_;
};

}  // namespace temper::system_blas
