#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "expressions/schedule.hpp"

namespace temper::impl::api {

/// A queue's schedules, by the bytes of all that shaped them.
class ScheduleCache {
 public:
  template <typename Make>
  std::shared_ptr<const fused::Schedule> find_or_make(const std::string& key, const Make& make) {
    std::unique_lock lock(mutex_);
    if (const auto found = schedules_.find(key); found != schedules_.end()) return found->second;
    lock.unlock();
    auto schedule = std::make_shared<const fused::Schedule>(make());
    lock.lock();
    if (bytes_ > kMostBytes) {
      schedules_.clear();
      bytes_ = 0;
    }
    bytes_ += key.size();
    for (const fused::Schedule::Step& step : schedule->steps) {
      bytes_ += sizeof step;
      for (const std::vector<int64_t>& offsets : step.offsets)
        bytes_ += offsets.size() * sizeof(int64_t);
    }
    return schedules_[key] = std::move(schedule);
  }

 private:
  /// Keeps memory flat in a program whose sizes never repeat.
  static constexpr size_t kMostBytes = size_t{16} << 20;

  std::mutex mutex_;
  std::unordered_map<std::string, std::shared_ptr<const fused::Schedule>> schedules_;
  size_t bytes_ = 0;
};

}  // namespace temper::impl::api
