// Writes out the vectors of a's reflectors as v, with their ones and zeros, and the inverse of each
// tau. A reflector whose tau is 0 gets a vector of zeros, and 1. Its rules are in
// src/families/factor.

#include "factor/matrix.h"

KERNEL unpack_reflectors(KERNEL_PARAMETERS) {
  const uint column = group_index() / (uint)sizes.parts;  // Through the whole batch.
  const Index col = column % (uint)sizes.n;
  const Index first =
      (Index)(group_index() % (uint)sizes.parts) * GROUP_SIZE * ITEM_ROWS + item_index();

  await_earlier_kernels();
  const Operands operands = OPERANDS_AT(column / (uint)sizes.n);
  const Value tau = conjugate_if(sizes.tau.conjugated, operands.tau[col * sizes.tau.row_stride]);
  if (first == 0) {
    operands.inverses[col * sizes.inverses.row_stride] =
        is_zero(tau) ? one() : quotient(one(), tau);
  }
#pragma unroll 4
  for (int r = 0; r < ITEM_ROWS; ++r) {
    const Index row = first + r * GROUP_SIZE;
    if (row >= sizes.m) continue;
    const Value x =
        row > col ? conjugate_if(sizes.a.conjugated, A(row, col)) : from_real(row == col);
    operands.v[row * sizes.v.row_stride + col * sizes.v.col_stride] = is_zero(tau) ? zero() : x;
  }
}
