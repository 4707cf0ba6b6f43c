#include "compat/blas/thread_pool.hpp"

#include <csignal>
#include <utility>

namespace temper::system_blas {
namespace {

/// A thread that starts meanwhile inherits the mask, and so leaves signals to the program's
/// threads.
class BlockedSignals {
 public:
  BlockedSignals() {
    sigset_t blocked;
    sigfillset(&blocked);
    // The program may handle faults in its own memory, as garbage collectors do.
    for (const int fault : {SIGBUS, SIGSEGV}) sigdelset(&blocked, fault);
    pthread_sigmask(SIG_BLOCK, &blocked, &before_);
  }
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;

 private:
  sigset_t before_;
};

}  // namespace

void ThreadPool::run(size_t members, const Job& job) {
  if (members == 1) return job(0);
  while (threads_.size() + 1 < members) {
    const BlockedSignals blocked;
    threads_.emplace_back([this](const std::stop_token& stop) { serve(stop); });
  }
  std::unique_lock lock(mutex_);
  job_ = &job;
  members_ = members;
  started_ = ended_ = 0;
  has_work_.notify_all();
  while (started_ < members_) work_as_next_member(lock);
  is_done_.wait(lock, [&] { return ended_ == members_; });
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void ThreadPool::serve(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (has_work_.wait(lock, stop, [&] { return started_ < members_; })) work_as_next_member(lock);
}

void ThreadPool::work_as_next_member(std::unique_lock<std::mutex>& lock) {
  const size_t member = started_++;
  lock.unlock();
  std::exception_ptr failure;
  try {
    (*job_)(member);
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
  if (failure) failure_ = failure;
  if (++ended_ == members_) is_done_.notify_one();
}

}  // namespace temper::system_blas
