#pragma once

#include "core/routine.hpp"

// Between a routine's shape and the problem that it becomes.
namespace temper::impl {

/// Rejects negative sizes, and ones that overflow.
Problem problem_of(const Routine& routine, const Shape& shape);

/// Of gemm.
Problem problem_of(const Shape& shape);

/// The tight shape of routine_of(problem) that is closest to the problem.
Shape shape_of(const Problem& problem);

}  // namespace temper::impl
