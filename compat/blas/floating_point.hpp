// The calling thread's floating-point environment.
#pragma once

#include <cfenv>

namespace temper::system_blas {

bool rounds_to_nearest();

/// Whether the thread also has no trap enabled, and flushes no subnormal number to zero.
bool has_default_floating_point_modes();

/// Sets the default environment. At its end the caller's is back, with its exception flags.
class DefaultFloatingPoint {
 public:
  DefaultFloatingPoint() {
    std::fegetenv(&callers_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatingPoint() { std::fesetenv(&callers_); }
  DefaultFloatingPoint(const DefaultFloatingPoint&) = delete;
  DefaultFloatingPoint& operator=(const DefaultFloatingPoint&) = delete;

 private:
  std::fenv_t callers_;
};

}  // namespace temper::system_blas
