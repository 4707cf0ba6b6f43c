#pragma once

#include <pthread.h>

#include <memory>
#include <new>

namespace temper::impl {

/// A static that has a T for each thread. Unlike a thread_local, the T of a thread that calls
/// `exit` is still there for the calls that exit handlers make.
template <typename T>
class PerThread {
 public:
  PerThread() {
    const auto destroy = [](void* value) { delete static_cast<T*>(value); };
    if (pthread_key_create(&key_, destroy) != 0) throw std::bad_alloc();
  }

  T& get() const {
    if (void* value = pthread_getspecific(key_)) return *static_cast<T*>(value);
    auto value = std::make_unique<T>();
    if (pthread_setspecific(key_, value.get()) != 0) throw std::bad_alloc();
    return *value.release();
  }

 private:
  pthread_key_t key_;
};

}  // namespace temper::impl
