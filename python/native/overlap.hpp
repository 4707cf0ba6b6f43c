#pragma once

#include "array.hpp"

namespace temper::python {

/// Whether two arrays in one place share a byte. Also true where that is too hard to decide.
bool may_overlap(const Array& x, const Array& y);

/// The same for two elements of one array.
bool may_overlap_itself(const Array& array);

}  // namespace temper::python
