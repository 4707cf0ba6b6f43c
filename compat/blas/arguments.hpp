// The parameters of routines, in one form for both interfaces. serve.hpp reads and checks them.
#pragma once

#include "compat/blas/operand.hpp"

namespace temper::system_blas {

using Input = const void*;
using Output = void*;

/// Where an argument stands in the caller's list, from 1.
using Position = int;

/// An extent or a count of diagonals; never negative.
struct Size {
  operator int64_t() const { return value; }
  int32_t value;
  Position position;
};

/// A leading dimension.
struct Lead {
  int32_t value;
  Position position;
};

/// An increment of level 2; never zero. Level 1 takes any int64_t as a size or an increment.
struct Step {
  operator int64_t() const { return value; }
  int32_t value;
};

/// A scalar that is real even in a complex routine.
struct Real {
  double value;
};

struct Transpose : compat::Transpose {
  Position position;
};

using compat::Diagonal;
using compat::hermitian;
using compat::Side;
using compat::Triangle;

}  // namespace temper::system_blas
