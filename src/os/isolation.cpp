#include "os/isolation.hpp"

#include <cfenv>

#include "os/large_stack.hpp"
#include "os/signals.hpp"

namespace temper::impl {
namespace {

class DefaultFloatingPoint {
 public:
  DefaultFloatingPoint() {
    std::fegetenv(&before_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatingPoint() { std::fesetenv(&before_); }
  DefaultFloatingPoint(DefaultFloatingPoint&&) = delete;

 private:
  std::fenv_t before_;
};

}  // namespace

// That removes PoCL's SIGFPE handler too, which skips an integer division by zero anywhere in the
// process. No kernel may rely on it.
void run_isolated(DriverJob kind, const std::function<void()>& job) {
  using enum BlockedSignals;
  run_keeping_handlers(kind == DriverJob::start ? all : those_with_handlers, [&] {
    const DefaultFloatingPoint floating_point;
    run_on_large_stack(job);
  });
}

}  // namespace temper::impl
