// Cholesky's factor of a panel that is held in registers. Its rules are in src/families/factor.
//
// An item holds a row. The first WIDTH items of a team hold the square, and the others some rows
// below it. Every team factors the square for itself, so none waits for another, and the last to
// have read it writes it. Columns are divided by their roots only in the end, which keeps the roots
// out of the chain of steps.

#include "factor/matrix.h"

#define HAS_PARTS (TEAM > WIDTH)

KERNEL cholesky_panel(KERNEL_PARAMETERS) {
  DECLARE_LOCAL_MEMORY(local_memory);
  const int member = item_index() % TEAM, team = item_index() / TEAM;
  LOCAL Value* columns = (LOCAL Value*)local_memory + team * (3 * WIDTH + 4);
  LOCAL Real* inverse_roots = (LOCAL Real*)(columns + 2 * WIDTH);
  LOCAL uint* is_last = (LOCAL uint*)(columns + 3 * WIDTH);
  const uint parts = HAS_PARTS ? sizes.parts : 1;
  const long matrix = (long)(group_index() / parts) * (GROUP_SIZE / TEAM) + team;
  const int n = sizes.n;
  const bool in_square = member < WIDTH;
  const Index row =
      in_square ? member : n + (Index)(group_index() % parts) * (TEAM - WIDTH) + member - WIDTH;
  const bool exists = matrix < sizes.batch;
  const bool has_row = exists && row < (in_square ? n : sizes.m);

  await_earlier_kernels();
  const Operands operands = OPERANDS_AT(exists ? matrix : 0);
  Value own[WIDTH];
#pragma unroll
  for (int c = 0; c < WIDTH; ++c) own[c] = has_row && c < n && c <= row ? A(row, c) : zero();

  // What lies above the diagonal or past the matrix is computed too, but nothing depends on it.
  int failure = 0, done = 0;
  Real own_pivot = 1;
#pragma unroll 1
  for (; done < n; done += ROUND) {
#pragma unroll
    for (int i = 0; i < ROUND; ++i) {
      const int j = done + i;
      LOCAL Value* column = columns + i % 2 * WIDTH;
      if (in_square) column[(member - done) & (WIDTH - 1)] = member >= j ? own[i] : zero();
      group_barrier();
      const Real pivot = real_part(column[i]);
      if (failure == 0 && j < n && !(pivot > 0)) failure = j + 1;
      if (member == j) own_pivot = pivot;
      const Value factor = over_real(own[i], -pivot);
#pragma unroll
      for (int first = 0; first < WIDTH; first += SPAN) {
        if (first > 0 && first >= n - done) continue;
#pragma unroll
        for (int c = first; c < first + SPAN; ++c) {
          // A finished column gains zero times zero, which is cheaper than to leave it out.
          const Value multiple = is_ahead(c, done) ? factor : zero();
          if (c > i) own[c] = multiply_add(multiple, conjugate(column[c]), own[c]);
        }
      }
    }
    turn_row(own);
  }

  const Real root = sqrt(own_pivot);
  if (in_square) inverse_roots[member] = 1 / root;
#if HAS_PARTS
  global_memory_barrier();
  if (member == 0) {
    *is_last = count_up(flags + matrix) == parts - 1;
    if (*is_last) flags[matrix] = 0;
  }
#endif
  global_memory_barrier();
  if (!exists || (HAS_PARTS && in_square && !*is_last)) return;
#pragma unroll
  for (int c = 0; c < WIDTH; ++c) {
    const int col = (c + done) % WIDTH;
    if (has_row && col < n && col < row) A(row, col) = times_real(inverse_roots[col], own[c]);
  }
  if (has_row && in_square) A(row, row) = from_real(own_pivot > 0 ? root : own_pivot);
  if (member == 0) {
    REPORT(failure);
  }
}
