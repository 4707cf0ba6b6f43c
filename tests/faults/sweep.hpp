#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <string>
#include <string_view>

#include "faults/drivers/injector.hpp"

// Injects a fault at each driver call in turn.
namespace temper::testing {

/// Calls Temper, and checks what it computes. It owns all that it needs, and may be run again.
using Action = std::function<void()>;

struct Sweep {
  Fault fault;
  std::function<Action()> prepare;  ///< Meets no fault.
  std::string_view function = {};   ///< If given, only its calls fail.
};

struct Tally {
  int errors = 0;     ///< Faults that reached the caller.
  int fallbacks = 0;  ///< Faults that another kernel made up for.
};

/// Under each fault, the action must succeed or throw an Error that names the cause. Afterwards it
/// must come back to the kernels that it has without faults, and leave no driver object behind.
Tally run(const Sweep& sweep);

/// Empties Temper's cache of kernels and verdicts. The driver's own stays.
void empty_disk_cache();

std::string to_string(const DriverCall& call);
void PrintTo(Fault fault, std::ostream* out);

}  // namespace temper::testing
