// NumPy transposes a matrix for LAPACK, and back, with one call of copy for each row. Each element
// then misses the cache, and those calls take many times as long as a device needs for the rest. So
// the host's cores share them.
#pragma once

#include "compat/blas/entry.hpp"
#include "compat/blas/preload/server.h"

namespace temper::system_blas {

/// Makes a call of Fortran's copy if it continues such a transposition, and says whether it did.
bool copy_line_of_transposition(const Entry& entry, const TemperArguments& arguments);

}  // namespace temper::system_blas
