#pragma once

#include <random>

#include "families/family.hpp"
#include "routines/example.hpp"

namespace temper::testing {

/// By the letter that workload files give it: a, b or c.
inline impl::Operand& operand(impl::Problem& problem, char letter) {
  return problem.operands[impl::base_routine_of(problem).slot_of(letter)];
}

/// c = max(alpha * a * b + bias, 0), where the bias is one column or one row.
impl::Problem with_bias_and_relu(impl::Problem problem, bool is_column);

/// In a type that the routine and the device have, with awkward sizes. Matrices have up to about
/// `largest` rows and columns.
impl::Problem random_problem(const impl::Routine& routine, const impl::DeviceInfo& device,
                             std::mt19937_64& random, int64_t largest = 400);

/// Of any routine that the family solves; some are misaligned, and some keep the upper triangle.
impl::Problem random_problem_for(const impl::Family& family, const impl::DeviceInfo& device,
                                 std::mt19937_64& random, int64_t largest = 400);

/// Gives one factor of a quantised product a matrix of scales.
impl::Problem with_scales(impl::Problem problem, impl::Slot impl::MatMul::*member, int64_t rows,
                          int64_t cols);

}  // namespace temper::testing
