#pragma once

#include <cstdint>
#include <memory>

namespace temper::impl {

/// A pointer for each thread, at first null. It is never given back. Failures are std::bad_alloc.
class ThreadSlot {
 public:
  /// `destroy` gets a thread's pointer as that thread ends.
  explicit ThreadSlot(void (*destroy)(void*));

  void* get() const;
  void set(void* value) const;

 private:
  uintptr_t key_;
};

/// A static that has a T for each thread. Unlike a thread_local, the T of a thread that calls
/// `exit` is still there for the calls that exit handlers make.
template <typename T>
class PerThread {
 public:
  PerThread() : slot_([](void* value) { delete static_cast<T*>(value); }) {}

  T& get() const {
    if (void* value = slot_.get()) return *static_cast<T*>(value);
    auto value = std::make_unique<T>();
    slot_.set(value.get());
    return *value.release();
  }

 private:
  ThreadSlot slot_;
};

}  // namespace temper::impl
