#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/support/progress.hpp"
#include "dispatch/queue.hpp"
#include "workload/workload.hpp"

namespace temper::impl::cli {

struct RoutineCheck {
  WorkloadRow call;
  std::string failure;  ///< Empty if the result is right.
  /// Configs that the driver could not build or got wrong, so that another one served.
  std::vector<std::string> passed_over;
};

/// Each routine in each of these types that it takes, at sizes that fill no tile evenly.
Workload calls_of(std::span<const Routine* const> routines, std::span<const DType> types);

/// Makes each call as a program would, and compares every element of its result with the host's.
std::vector<RoutineCheck> check_calls(const Workload& calls, Queue& queue, Progress& progress);

}  // namespace temper::impl::cli
