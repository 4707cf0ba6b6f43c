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

// Registers cannot be indexed by a variable. So a loop over a row's columns takes this many in each
// round, and then turns the row, which brings the next ones to its front.
#define ROUND 4

#ifdef WIDTH
// Columns past the matrix are skipped so many at a time. A branch for each round's would keep their
// loads from overlapping.
#define SPAN SMALLER(WIDTH, 16)

// Whether this element of a row is still to be worked on, after turns by so many columns.
FUNCTION bool is_ahead(int c, int done) { return c < ROUND || c / ROUND * ROUND < WIDTH - done; }

FUNCTION void turn_row(Value row[WIDTH]) {
  Value front[ROUND];
#pragma unroll
  for (int c = 0; c < ROUND; ++c) front[c] = row[c];
#pragma unroll
  for (int c = 0; c < WIDTH - ROUND; ++c) row[c] = row[c + ROUND];
#pragma unroll
  for (int c = 0; c < ROUND; ++c) row[WIDTH - ROUND + c] = front[c];
}
#endif

// NVIDIA's division takes its slow path for a dividend of zero, as the rows past a matrix have.
FUNCTION Real ratio_of(Real x, Real y) {
  const Real ratio = (x == 0 ? y : x) / y;
  return x == 0 ? x : ratio;
}

FUNCTION Value over_real(Value x, Real divisor) {
  return from_parts(ratio_of(real_part(x), divisor), ratio_of(imaginary_part(x), divisor));
}
