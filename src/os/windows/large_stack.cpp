#include "os/large_stack.hpp"

#include "os/windows/win32.hpp"

namespace temper::impl::native {
namespace {

struct Task {
  std::function<void()>& job;
  void* caller;
};

void WINAPI run_task(void* pointer) {
  const Task& task = *static_cast<Task*>(pointer);
  task.job();
  SwitchToFiber(task.caller);
}

}  // namespace

size_t free_stack_bytes() {
  ULONG_PTR lowest = 0;
  ULONG_PTR highest = 0;
  GetCurrentThreadStackLimits(&lowest, &highest);
  const auto here = reinterpret_cast<ULONG_PTR>(&lowest);
  return here > lowest && here < highest ? here - lowest : 0;
}

bool run_on_new_stack(size_t bytes, std::function<void()> job) {
  const bool was_fiber = IsThreadAFiber();
  Task task = {job, was_fiber ? GetCurrentFiber() : ConvertThreadToFiber(nullptr)};
  if (task.caller == nullptr) return false;
  void* const fiber = CreateFiberEx(0, bytes, FIBER_FLAG_FLOAT_SWITCH, run_task, &task);
  if (fiber != nullptr) {
    SwitchToFiber(fiber);
    DeleteFiber(fiber);
  }
  if (!was_fiber) ConvertFiberToThread();
  return fiber != nullptr;
}

}  // namespace temper::impl::native
