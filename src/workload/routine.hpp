#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "dispatch/queue.hpp"
#include "routines/example.hpp"
#include "verify/trial.hpp"

// Routines as a workload's rows name and call them.
namespace temper::impl {

struct BlasName {
  const Routine* routine;
  std::optional<DType> type;  ///< If the name has a letter for it.
};

/// Takes "gemm", and a library's name for it: "DGEMM", "sgemm_", "cblas_zgemm", "cublasSgemm_v2".
std::optional<BlasName> parse_blas_name(std::string_view text);

/// Rejects a shape that is empty or that the routine does not take.
Problem checked_problem_of(const Routine& routine, const Shape& shape);

/// Calls the trial's routine as a program would, on the trial's operands.
void call_routine(Queue& queue, const Trial& trial);

}  // namespace temper::impl
