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

ThreadPool::~ThreadPool() {
  for (Member& member : members_) {
    member.state = State::stopped;
    member.state.notify_all();
  }
}

void ThreadPool::run(size_t members, const Job& job) {
  if (members == 1) return job(0);
  while (members_.size() < members) {
    const size_t index = members_.size();
    Member& member = members_.emplace_back();
    if (index == 0) continue;
    const BlockedSignals blocked;
    member.thread = std::jthread([this, &member, index] {
      while (wait_while(member, State::idle) != State::stopped) {
        work_if_offered(member, index);
        wait_while(member, State::taken);  // By the caller.
      }
    });
  }
  job_ = &job;
  for (size_t i = 0; i < members; ++i) members_[i].state.store(State::offered);
  for (size_t i = 1; i < members; ++i) members_[i].state.notify_all();
  for (size_t i = 0; i < members; ++i) work_if_offered(members_[i], i);
  std::exception_ptr failure;
  for (size_t i = 0; i < members; ++i) {
    wait_while(members_[i], State::taken);
    if (members_[i].failure) failure = std::exchange(members_[i].failure, nullptr);
  }
  if (failure) std::rethrow_exception(failure);
}

ThreadPool::State ThreadPool::wait_while(const Member& member, State state) const {
  if (const State now = member.state; now != state) return now;
  const auto end = std::chrono::steady_clock::now() + patience_;
  while (member.state == state && std::chrono::steady_clock::now() < end) continue;
  member.state.wait(state);
  return member.state;
}

void ThreadPool::work_if_offered(Member& member, size_t index) {
  State offered = State::offered;
  if (member.state != offered || !member.state.compare_exchange_strong(offered, State::taken))
    return;
  try {
    (*job_)(index);
  } catch (...) {
    member.failure = std::current_exception();
  }
  member.state = State::idle;
  member.state.notify_all();
}

}  // namespace temper::system_blas
