#include "os/exit_delay.hpp"

#include "core/error.hpp"
#include "os/lifetime.hpp"

// Windows ends a compiler's threads before it destroys the compiler's statics, so exit need not
// wait.
namespace temper::impl {

void begin_exit() {}

bool is_exiting() { return have_other_threads_ended(); }

ExitDelay::ExitDelay(CompilerJob job) : job_(job) {
  if (is_exiting()) fail(ErrorKind::driver, "{}", kTooLate);
}

void allow_exit(CompilerJob /*job*/) noexcept {}

}  // namespace temper::impl
