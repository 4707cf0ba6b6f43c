#include "os/large_stack.hpp"

#include <pthread.h>

#include <cstdint>

#include "core/arithmetic.hpp"

#ifdef __GLIBC__
#include <sys/mman.h>
#include <ucontext.h>
#endif

namespace temper::impl::native {
namespace {

struct Stack {
  uintptr_t lowest = 0;
  size_t size = 0;
};

Stack stack_of_this_thread() {
#ifdef __APPLE__
  const size_t size = pthread_get_stacksize_np(pthread_self());
  return {reinterpret_cast<uintptr_t>(pthread_get_stackaddr_np(pthread_self())) - size, size};
#else
  void* lowest = nullptr;
  size_t size = 0;
  if (pthread_attr_t attributes; pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
  }
  return {reinterpret_cast<uintptr_t>(lowest), size};
#endif
}

}  // namespace

size_t free_stack_bytes() {
  thread_local const Stack stack = stack_of_this_thread();
  const size_t left = reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - stack.lowest;
  return left < stack.size ? left : 0;  // Or it is a coroutine's.
}

#ifdef __GLIBC__

bool run_on_new_stack(size_t bytes, std::function<void()> job) {
  void* const memory =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED) return false;
  constexpr size_t kGuardBytes = 64 * kKiB;
  mprotect(memory, kGuardBytes, PROT_NONE);

  // makecontext passes only ints.
  thread_local std::function<void()>* next_job = nullptr;
  ucontext_t caller = {};
  ucontext_t callee = {};
  getcontext(&callee);
  callee.uc_stack = {.ss_sp = memory, .ss_size = bytes};
  callee.uc_link = &caller;
  void (*const start)() = [] { (*next_job)(); };
  makecontext(&callee, start, 0);
  next_job = &job;
  swapcontext(&caller, &callee);
  next_job = nullptr;
  munmap(memory, bytes);
  return true;
}

#else

bool run_on_new_stack(size_t bytes, std::function<void()> job) {
  const auto start = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, bytes);
  pthread_t thread;
  const bool has_started = pthread_create(&thread, &attributes, start, &job) == 0;
  pthread_attr_destroy(&attributes);
  if (has_started) pthread_join(thread, nullptr);
  return has_started;
}

#endif

}  // namespace temper::impl::native
