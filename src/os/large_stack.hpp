#pragma once

#include <cstddef>
#include <functional>

namespace temper::impl {

/// Runs `job` with megabytes of stack: on a temporary one if this thread's has too little.
///
/// With glibc and on Windows the job stays on this thread, which may hold the loader's lock while
/// drivers load libraries. Other C libraries cannot switch stacks, so there it gets a thread.
void run_on_large_stack(const std::function<void()>& job);

namespace native {

/// Zero on a stack of unknown size.
size_t free_stack_bytes();

/// Returns false if there is no memory for the stack. `job` must not throw.
bool run_on_new_stack(size_t bytes, std::function<void()> job);

}  // namespace native
}  // namespace temper::impl
