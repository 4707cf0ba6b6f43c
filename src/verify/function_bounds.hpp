#pragma once

#include <array>

#include "verify/inputs.hpp"

namespace temper::impl {

/// A node of Formula::Op::function, as a kernel with this value type may compute it. It is unknown
/// where that could be anything: outside the function's domain or the type's range, or near a jump.
Bounded bounded_function(Formula node, const std::array<Bounded, 3>& arguments, DType value_type);

}  // namespace temper::impl
