// At exit, Python ends each daemon thread that asks for the GIL by unwinding its stack. In C++ that
// aborts the process, or releases objects without the GIL. So a daemon thread in one of this
// module's calls is instead blocked for good, as Python 3.14 does itself.
#pragma once

#include "errors.hpp"

namespace temper::python {

/// Spans each call from Python that may run Python code or release the GIL.
class CallScope {
 public:
  CallScope();
  ~CallScope();
  CallScope(const CallScope&) = delete;
  CallScope& operator=(const CallScope&) = delete;
};

inline constexpr nb::call_guard<CallScope> kInCallScope;

/// Releases the GIL while it lasts, within a CallScope.
class GilRelease {
 public:
  GilRelease();
  ~GilRelease();
  GilRelease(const GilRelease&) = delete;
  GilRelease& operator=(const GilRelease&) = delete;

 private:
  PyThreadState* state_;
};

template <typename Body>
auto without_gil(const Body& body) {
  const GilRelease unlocked;
  return body();
}

void bind_exit(nb::module_& module);

}  // namespace temper::python
