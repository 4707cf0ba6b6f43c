#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "core/hash.hpp"

namespace temper::impl {

/// What cost models have said of a file's records. Each look-up near a task asks that anew.
class CostCache {
 public:
  struct Key {
    const void* task;
    uint64_t config;
    int64_t model;

    bool operator==(const Key&) const = default;
  };

  template <typename Compute>
  std::optional<double> find_or_compute(const Key& key, const Compute& compute) {
    std::unique_lock lock(mutex_);
    if (const auto found = costs_.find(key); found != costs_.end()) return found->second;
    lock.unlock();
    const std::optional<double> cost = compute();
    lock.lock();
    if (costs_.size() == kMostCosts) costs_.clear();
    return costs_[key] = cost;
  }

 private:
  static constexpr size_t kMostCosts = size_t{1} << 15;

  struct Hash {
    size_t operator()(const Key& key) const { return hash_bytes(&key, sizeof key); }
  };

  std::mutex mutex_;
  std::unordered_map<Key, std::optional<double>, Hash> costs_;
};

}  // namespace temper::impl
