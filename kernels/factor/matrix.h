// What the kernels of src/families/factor share: the elements of the panel, a, and its `info`.

#include "common/prelude.h"
#include "common/division.h"

#define A(row, col)                                                           \
  operands.a[(Index)(row) * (ADJACENT_ROWS ? 1 : (Index)sizes.a.row_stride) + \
             (Index)(col) * (Index)sizes.a.col_stride]

// `failure` counts the panel's columns from 1, or is 0. An earlier panel's failure stands.
#define REPORT(failure)                          \
  if (sizes.first == 0 || operands.info[0] == 0) \
  operands.info[0] = (failure) > 0 ? sizes.first + (failure) : 0

// NVIDIA's division takes its slow path for a dividend of zero, as the rows past a matrix have.
FUNCTION Real ratio_of(Real x, Real y) {
  const Real ratio = (x == 0 ? y : x) / y;
  return x == 0 ? x : ratio;
}

FUNCTION Value over_real(Value x, Real divisor) {
  return from_parts(ratio_of(real_part(x), divisor), ratio_of(imaginary_part(x), divisor));
}
