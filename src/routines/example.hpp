#pragma once

#include "routines/routine.hpp"

// Between a routine's shape and the problem that it becomes.
namespace temper::impl {

/// A call in BLAS's terms, with column-major operands and tight leading dimensions. A triangle is
/// the lower one, and stands on the left.
struct Shape {
  int64_t m = 0;
  int64_t n = 0;
  int64_t k = 0;
  int64_t batch = 1;
  DType type = DType::f32;
  DType out_type = DType::f32;
  MathMode mode = MathMode::standard;
  Transpose trans_a = Transpose::none;
  Transpose trans_b = Transpose::none;

  bool operator==(const Shape&) const = default;
};

/// With each size cut down to what the routine's others allow.
Shape fitted(const Routine& routine, Shape shape);

/// Of the fitted shape. Rejects negative sizes, and ones that overflow.
Problem problem_of(const Routine& routine, const Shape& shape);

/// Of gemm.
Problem problem_of(const Shape& shape);

/// The tight shape of routine_of(problem) that is closest to the problem.
Shape shape_of(const Problem& problem);

/// Lowers a problem again after its operands were edited. With `checks`, it rejects operands that a
/// call would.
Problem lowered_again(const Problem& problem, bool checks = false);

/// A problem whose task this is; nothing for a task of somebody else's kernel.
std::optional<Problem> problem_of(const Task& task);

}  // namespace temper::impl
