#pragma once

#include <random>

#include "core/shape.hpp"
#include "families/family.hpp"

namespace temper::testing {

/// In a type that the routine and the device have, with awkward sizes. Matrices have up to about
/// `largest` rows and columns.
impl::Problem random_problem(const impl::Routine& routine, const impl::DeviceInfo& device,
                             std::mt19937_64& random, int64_t largest = 400);

/// Of any routine that the family solves; some are misaligned, and some keep the upper triangle.
impl::Problem random_problem_for(const impl::Family& family, const impl::DeviceInfo& device,
                                 std::mt19937_64& random, int64_t largest = 400);

}  // namespace temper::testing
