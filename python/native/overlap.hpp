#pragma once

#include "array.hpp"

namespace temper::python {

/// Whether two arrays in one place share a byte.
bool overlap(const Array& x, const Array& y);

bool overlaps_itself(const Array& array);

}  // namespace temper::python
