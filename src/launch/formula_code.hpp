#pragma once

#include <string>

#include "families/plan.hpp"

namespace temper::impl {

/// The launch's formulas as device code:
///
/// - `Value NAME(sizes, operands, Inputs in, bool reads_old)` for each. `in` has `sum` or `folded`,
///   and an element of each array that a formula reads. Where the kernel has strips, NAME_strip is
///   the same on StripInputs.
/// - `bool needs_X(operands)` for `sum`, for each input X, and for `old`, the outputs' old values.
///   What is not needed must not be read.
/// - FOR_EACH_INPUT(f) and FOR_EACH_OUTPUT(f), which call f(name, type, access, is_shared_column).
std::string print_formulas(const Launch& launch);

}  // namespace temper::impl
