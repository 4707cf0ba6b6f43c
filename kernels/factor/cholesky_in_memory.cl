// Cholesky's factor of a panel of any size, which stays in memory. In the first launch one group
// factors the square. In the second, each solves for some rows below it. Its rules are in
// src/families/factor.

#include "factor/matrix.h"

// Takes the earlier columns' part off column j.
FUNCTION void update_column(const Sizes sizes, const Operands operands, int j, int first, int end) {
#if GROUP_SIZE == 1
  for (int k = 0; k < j; ++k) {
    const Value factor = negative(conjugate(A(j, k)));
    for (int row = first; row < end; ++row) A(row, j) = multiply_add(A(row, k), factor, A(row, j));
  }
#else
  for (int row = first + item_index(); row < end; row += GROUP_SIZE) {
    Value rest = A(row, j);
    for (int k = 0; k < j; ++k) rest = multiply_add(A(row, k), negative(conjugate(A(j, k))), rest);
    A(row, j) = rest;
  }
#endif
}

KERNEL cholesky_in_memory(KERNEL_PARAMETERS) {
  const int item = item_index(), n = sizes.n, part = group_index() % (uint)sizes.parts;
  const bool in_square = sizes.repeat == 0;
  const int below = n + part * (int)sizes.group_rows;
  const int end = in_square ? n : min(below + sizes.group_rows, sizes.m);
  const int steps = in_square && part > 0 ? 0 : n;

  await_earlier_kernels();
  const Operands operands = OPERANDS_AT(group_index() / (uint)sizes.parts);
  int failure = 0;
#pragma unroll 1
  for (int j = 0; j < steps; ++j) {
    update_column(sizes, operands, j, in_square ? j : below, end);
    global_memory_barrier();
    const Real pivot = real_part(A(j, j)), root = in_square ? sqrt(pivot) : pivot;
    if (failure == 0 && !(pivot > 0)) failure = j + 1;
    global_memory_barrier();
    if (in_square && item == 0) A(j, j) = from_real(pivot > 0 ? root : pivot);
    const Real inverse = 1 / root;
    for (int row = (in_square ? j + 1 : below) + item; row < end; row += GROUP_SIZE) {
      A(row, j) = times_real(inverse, A(row, j));
    }
    global_memory_barrier();
  }
  if (in_square && part == 0 && item == 0) {
    REPORT(failure);
  }
}
