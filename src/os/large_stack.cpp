#include "os/large_stack.hpp"

#include <exception>

#include "core/arithmetic.hpp"
#include "core/error.hpp"

namespace temper::impl {

void run_on_large_stack(const std::function<void()>& job) {
  // Linux's default, which is what compilers are tested with.
  constexpr size_t kStackBytes = 8 * kMiB;
  if (native::free_stack_bytes() >= kStackBytes / 2) return job();

  // An exception cannot unwind from one stack to another.
  std::exception_ptr failure;
  const bool has_run = native::run_on_new_stack(kStackBytes, [&] {
    try {
      job();
    } catch (...) {
      failure = std::current_exception();
    }
  });
  if (!has_run) fail(ErrorKind::out_of_memory, "cannot allocate a stack for the driver");
  if (failure) std::rethrow_exception(failure);
}

}  // namespace temper::impl
