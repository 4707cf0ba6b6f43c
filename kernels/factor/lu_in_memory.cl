// LU with partial pivoting, of a panel of any size, by one group that leaves it in memory. Its
// rules are in src/families/factor.

#include "factor/matrix.h"
#include "factor/pivot.h"

KERNEL lu_in_memory(KERNEL_PARAMETERS) {
  DECLARE_LOCAL_MEMORY(local_memory);
  LOCAL Candidate* candidates = (LOCAL Candidate*)local_memory;
  const int item = item_index(), m = sizes.m, n = sizes.n;

  await_earlier_kernels();
  const Operands operands = OPERANDS_AT(group_index());
  int failure = 0;
#pragma unroll 1
  for (int j = 0; j < min(m, n); ++j) {
    Candidate best = no_candidate();
    for (int row = j + item; row < m; row += GROUP_SIZE) {
      best = better(best, candidate_of(A(row, j), row, j, m));
    }
    candidates[item] = best;
    global_memory_barrier();
    for (int other = 0; other < GROUP_SIZE; ++other) best = better(best, candidates[other]);
    for (int col = item; col < n; col += GROUP_SIZE) {
      const Value x = A(best.place, col);
      A(best.place, col) = A(j, col);
      A(j, col) = x;
    }
    if (item == 0) operands.pivots[j * sizes.pivots.row_stride] = sizes.first + best.place + 1;
    global_memory_barrier();

    const Value pivot = A(j, j);
    if (failure == 0 && is_zero(pivot)) failure = j + 1;
    for (int row = j + 1 + item; row < m; row += GROUP_SIZE) {
      A(row, j) = multiplier_of(A(row, j), pivot);
    }
    for (int col = j + 1; col < n; ++col) {
      const Value above = negative(A(j, col));
      for (int row = j + 1 + item; row < m; row += GROUP_SIZE) {
        A(row, col) = multiply_add(A(row, j), above, A(row, col));
      }
    }
    global_memory_barrier();
  }
  if (item == 0) {
    REPORT(failure);
  }
}
