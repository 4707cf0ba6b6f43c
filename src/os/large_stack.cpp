#include "os/large_stack.hpp"

#include <pthread.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <exception>
#include <memory>

#include "core/arithmetic.hpp"
#include "core/error.hpp"

namespace temper::impl {
namespace {

/// Linux's default, which is what compilers are tested with.
constexpr size_t kStackBytes = 8 * kMiB;
constexpr size_t kGuardBytes = 64 * kKiB;

/// Zero on a stack that is not the thread's own, such as a coroutine's.
size_t free_stack_bytes() {
  thread_local void* lowest = nullptr;
  thread_local size_t size = 0;
  if (pthread_attr_t attributes;
      size == 0 && pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
  }
  const size_t left =
      reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - reinterpret_cast<uintptr_t>(lowest);
  return left < size ? left : 0;
}

struct Task {
  const std::function<void()>& job;
  std::exception_ptr failure;
};

/// makecontext passes only ints.
thread_local Task* next_task = nullptr;

/// An exception cannot unwind from one stack to another.
void run_next_task() {
  Task& task = *next_task;
  try {
    task.job();
  } catch (...) {
    task.failure = std::current_exception();
  }
}

}  // namespace

void run_on_large_stack(const std::function<void()>& job) {
  if (free_stack_bytes() >= kStackBytes / 2) return job();

  void* const memory = mmap(nullptr, kStackBytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED)
    fail(ErrorKind::out_of_memory, "cannot allocate a stack for the driver");
  const auto unmap = [](void* start) { munmap(start, kStackBytes); };
  const std::unique_ptr<void, decltype(unmap)> stack(memory, unmap);
  mprotect(memory, kGuardBytes, PROT_NONE);

  Task task = {job};
  ucontext_t caller = {};
  ucontext_t callee = {};
  getcontext(&callee);
  callee.uc_stack = {.ss_sp = memory, .ss_size = kStackBytes};
  callee.uc_link = &caller;
  makecontext(&callee, run_next_task, 0);
  next_task = &task;
  swapcontext(&caller, &callee);
  next_task = nullptr;
  if (task.failure) std::rethrow_exception(task.failure);
}

}  // namespace temper::impl
