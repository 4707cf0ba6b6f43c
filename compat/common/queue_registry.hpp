#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

namespace temper::compat {

/// The libraries that the faces stand in for have no place for a Temper queue. So a face finds what
/// its calls share by something of the caller's, such as a command queue or a context.
template <typename Key, typename Shared>
class QueueRegistry {
 public:
  struct Entry {
    std::shared_ptr<Shared> shared;
    int64_t arrivals_while_idle = 0;  ///< Of other keys, since this one was last asked for.
  };

  /// Never destroyed, because at exit the driver may be gone first.
  static QueueRegistry& instance() {
    static auto& registry = *new QueueRegistry;
    return registry;
  }

  /// When a key is new, `keeps(key, entry)` is asked of each of the others.
  template <typename Open, typename Keeps>
  std::shared_ptr<Shared> find_or_open(const Key& key, const Open& open, const Keeps& keeps) {
    // Released after the lock, because a driver may then wait for the queue's work.
    std::vector<std::shared_ptr<Shared>> discarded;
    const std::lock_guard lock(mutex_);
    if (const auto found = entries_.find(key); found != entries_.end()) {
      found->second.arrivals_while_idle = 0;
      return found->second.shared;
    }
    std::shared_ptr<Shared> shared = open();
    for (auto at = entries_.begin(); at != entries_.end();) {
      discarded.push_back(at->second.shared);
      ++at->second.arrivals_while_idle;
      at = keeps(at->first, at->second) ? std::next(at) : entries_.erase(at);
    }
    entries_.emplace(key, Entry{shared});
    return shared;
  }

  /// Calls that are under way keep theirs until they return.
  void clear() {
    std::map<Key, Entry> discarded;
    const std::lock_guard lock(mutex_);
    discarded.swap(entries_);
  }

 private:
  std::mutex mutex_;
  std::map<Key, Entry> entries_;
};

}  // namespace temper::compat
