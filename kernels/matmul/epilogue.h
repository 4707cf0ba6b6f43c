// The one way from a finished sum to an element of c, for every kernel of the matrix product.

#include "generated/formulas.h"

// 0 where the epilogue does not need the sum, so that a and b are not read.
FUNCTION Index depth_of_sums(const Sizes sizes, const Operands operands) {
  return needs_sum(operands) ? (Index)sizes.k : 0;
}

// The new element of c. A tile may reach past c's edges, where the result is not used.
FUNCTION Value finished(const Sizes sizes, const Operands operands, Value sum, Value old,
                        bool reads_old, Index row, Index col) {
  Inputs in = inputs_with(sum);
  in.c = as_element(old, row - col);
#define LOAD_INPUT(x, type, access, is_shared)                                           \
  if (needs_##x(operands)) {                                                             \
    in.x = load_value(                                                                   \
        type, operands.x,                                                                \
        min(row, (Index)sizes.m - 1) * (Index)stride_for(access, sizes.x.row_stride) +   \
            (is_shared ? 0 : min(col, (Index)sizes.n - 1) * (Index)sizes.x.col_stride)); \
  }
  FOR_EACH_INPUT(LOAD_INPUT)
  return as_element(epilogue(sizes, operands, in, reads_old), row - col);
}

FUNCTION void store_result(const Sizes sizes, const Operands operands, Value sum, Index row,
                           Index col) {
  GLOBAL Output* to = operands.c + (row * sizes.c.row_stride + col * sizes.c.col_stride);
  const bool reads_old = needs_old(operands);
  *to = to_output(
      finished(sizes, operands, sum, reads_old ? from_output(*to) : zero(), reads_old, row, col));
}
