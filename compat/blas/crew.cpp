#include "compat/blas/crew.hpp"

#include <utility>

namespace temper::system_blas {

void Crew::run(size_t members, const Job& job) {
  if (members == 1) return job(0);
  while (threads_.size() + 1 < members) {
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

void Crew::serve(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (has_work_.wait(lock, stop, [&] { return started_ < members_; })) work_as_next_member(lock);
}

void Crew::work_as_next_member(std::unique_lock<std::mutex>& lock) {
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
