#include "os/exit_delay.hpp"

#include "core/error.hpp"
#include "os/lifetime.hpp"

// Windows ends a compiler's threads before it destroys the compiler's statics, so exit need not
// wait.
namespace temper::impl {

ExitDelay::ExitDelay(CompilerJob job) : job_(job) {
  if (have_other_threads_ended()) fail(ErrorKind::driver, "{}", kTooLate);
}

void allow_exit(CompilerJob /*job*/) noexcept {}

}  // namespace temper::impl
