// The matrix product at its plainest: an item for each element of c, and no local memory.

#include "common/prelude.h"
#include "matmul/epilogue.h"

KERNEL gemm_direct(KERNEL_PARAMETERS) {
  const long element = (long)group_index() * GROUP_SIZE + item_index();
  const long row = element % sizes.m, col = element / sizes.m % sizes.n;
  const long matrix = element / sizes.m / sizes.n;
  await_earlier_kernels();
  if (matrix >= sizes.batch || !writes_any(row - col, 1, 1)) return;

  const Operands operands = OPERANDS_AT(matrix);
  GLOBAL const Input* in_row = operands.a + row * sizes.a.row_stride;
  GLOBAL const Input* in_col = operands.b + col * sizes.b.col_stride;
  Value sum = zero();
  for (Index k = 0; k < depth_of_sums(sizes, operands); ++k) {
    const Value x = from_input(in_row[k * sizes.a.col_stride]),
                y = from_input(in_col[k * sizes.b.row_stride]);
    sum = multiply_add(A_CONJUGATED ? conjugate(x) : x, B_CONJUGATED ? conjugate(y) : y, sum);
  }
  // For a 16-bit c, which cannot hold one product while the other is summed.
  for (Index k = 0; ADDS_MIRROR_IMAGE && k < depth_of_sums(sizes, operands); ++k) {
    sum = multiply_add(from_input(operands.a[col * sizes.a.row_stride + k * sizes.a.col_stride]),
                       from_input(operands.b[k * sizes.b.row_stride + row * sizes.b.col_stride]),
                       sum);
  }
  store_result(sizes, operands, sum, row, col);
}
