#pragma once

#include <map>
#include <memory>
#include <mutex>

namespace temper::impl {

/// Lets all users of one context share a Device and its kernels, without keeping it alive.
template <typename Key, typename ConcreteDevice>
class SharedDevices {
 public:
  template <typename Make>
  std::shared_ptr<ConcreteDevice> find_or_make(const Key& key, const Make& make) {
    const std::lock_guard lock(mutex_);
    std::erase_if(devices_, [](const auto& entry) { return entry.second.expired(); });
    std::shared_ptr<ConcreteDevice> device = devices_[key].lock();
    if (!device) devices_[key] = device = make();
    return device;
  }

 private:
  std::mutex mutex_;
  std::map<Key, std::weak_ptr<ConcreteDevice>> devices_;
};

}  // namespace temper::impl
