#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

// Decides which driver call fails. The OpenCL layer and the stand-ins for CUDA ask it at each call.
namespace temper::testing {

enum class Fault {
  none,
  out_of_memory,  ///< One call fails for lack of memory.
  driver_error,   ///< One call fails for no stated reason.
  lost_device,    ///< Every call fails from this one on.
  build_error,    ///< The compiler refuses one kernel.
  dropped_work,   ///< One launch succeeds, but its kernel never runs.
};

struct DriverCall {
  std::string function;   ///< Empty stands for any.
  int earlier_calls = 0;  ///< Of that function.
};

std::vector<DriverCall> calls_made_by(const std::function<void()>& action);

/// While this lives, the call meets the fault. Calls are counted from its construction.
class Injection {
 public:
  Injection(Fault fault, const DriverCall& call);
  ~Injection();
  Injection(const Injection&) = delete;
  Injection& operator=(const Injection&) = delete;

  bool has_struck() const;

  /// The name of the status that the driver gave, or the compiler's words.
  std::string cause() const;
};

// For the drivers.

Fault fault_for(std::string_view function);
void state_cause(std::string_view cause);

inline constexpr std::string_view kBuildLog = "error: the compiler ran out of patience";

}  // namespace temper::testing
