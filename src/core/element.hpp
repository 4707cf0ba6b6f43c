#pragma once

#include <complex>
#include <cstddef>

#include "core/dtype.hpp"

namespace temper::impl {

/// Holds any element of any DType exactly.
using Number = std::complex<double>;

/// Writes `value` as one element of `type`, rounded to nearest, ties to even.
void store_element(DType type, Number value, std::byte* element);

Number load_element(DType type, const std::byte* element);

/// `value` as an element of `type` would hold it.
Number rounded_to(DType type, Number value);

}  // namespace temper::impl
