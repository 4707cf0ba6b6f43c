// Cholesky's factor of a panel of any size, by one group that leaves it in memory. Its rules are in
// src/families/factor.

#include "factor/matrix.h"

KERNEL cholesky_in_memory(KERNEL_PARAMETERS) {
  const int item = item_index(), m = sizes.m, n = sizes.n;

  await_earlier_kernels();
  const Operands operands = OPERANDS_AT(group_index());
  int failure = 0;
#pragma unroll 1
  for (int j = 0; j < n; ++j) {
    for (int k = 0; k < j; ++k) {
      const Value factor = negative(conjugate(A(j, k)));
      for (int row = j + item; row < m; row += GROUP_SIZE) {
        A(row, j) = multiply_add(A(row, k), factor, A(row, j));
      }
    }
    global_memory_barrier();
    const Real pivot = real_part(A(j, j)), root = sqrt(pivot), inverse = 1 / root;
    if (failure == 0 && !(pivot > 0)) failure = j + 1;
    global_memory_barrier();
    if (item == 0) A(j, j) = from_real(pivot > 0 ? root : pivot);
    for (int row = j + 1 + item; row < m; row += GROUP_SIZE) {
      A(row, j) = times_real(inverse, A(row, j));
    }
    global_memory_barrier();
  }
  if (item == 0) {
    REPORT(failure);
  }
}
