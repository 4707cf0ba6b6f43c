#include "os/per_thread.hpp"

#include <new>

#include "os/windows/win32.hpp"

// Only the slots of fibers have destructors. A thread that has no fibers counts as one.
namespace temper::impl {

ThreadSlot::ThreadSlot(void (*destroy)(void*)) : key_(FlsAlloc(destroy)) {
  if (key_ == FLS_OUT_OF_INDEXES) throw std::bad_alloc();
}

void* ThreadSlot::get() const { return FlsGetValue(static_cast<DWORD>(key_)); }

void ThreadSlot::set(void* value) const {
  if (!FlsSetValue(static_cast<DWORD>(key_), value)) throw std::bad_alloc();
}

}  // namespace temper::impl
