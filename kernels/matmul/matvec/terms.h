// What the kernels of the matrix-vector product share.
//
// `sizes.lines` is the matrix with its lines as columns, and without a diagonal that has a meaning.
// A group's part of it is a `segment` of each of a `range` of lines. For each product, scratch
// memory holds `partials` values: the spread sums of each range, and then the gathered ones of each
// segment. Part p's sum for row i is at p * pitch + i.

#include "matmul/epilogue.h"

FUNCTION bool holds_diagonal(const Band band) { return band.below >= 0 && band.above >= 0; }

FUNCTION Value term_at(const Sizes sizes, const Operands operands, long row, long col) {
  const Value x =
      conjugate_if(sizes.b.conjugated, from_input(operands.b[col * sizes.b.row_stride]));
  if (sizes.a.unit_diagonal && row == col) return x;
  return multiply(element_at(operands.a, sizes.a, row, col), x);
}
