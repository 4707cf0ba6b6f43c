// Interchanges the rows of a, as LAPACK's laswp does. Its rules are in src/families/factor.
//
// A group has COLS columns. One after another, the interchanges would each wait for memory. So it
// takes them a chunk at a time: an item follows one of the rows that the chunk touches back to
// where its elements come from, and then all move at once.

#include "factor/matrix.h"

#define CHUNK (GROUP_SIZE / 2)

// The row that the t-th interchange is for, and its other. One outside the matrix is left out.
FUNCTION int row_of(const Sizes sizes, int t) { return BACKWARDS ? (int)sizes.count - 1 - t : t; }

FUNCTION int partner_of(const Sizes sizes, const Operands operands, int row) {
  const long partner = operands.pivots[row * sizes.pivots.row_stride];
  return partner > sizes.first && partner <= sizes.first + sizes.m ? partner - 1 - sizes.first
                                                                   : row;
}

KERNEL interchange(KERNEL_PARAMETERS) {
  DECLARE_LOCAL_MEMORY(local_memory);
  const Index first_col = (Index)(group_index() % (uint)sizes.strips) * COLS;
  const int cols = min(sizes.n - first_col, (long)COLS), count = sizes.count;

  await_earlier_kernels();
  const Operands operands = OPERANDS_AT(group_index() / (uint)sizes.strips);
#if GROUP_SIZE == 1
  for (int t = 0; t < count; ++t) {
    const int row = row_of(sizes, t), partner = partner_of(sizes, operands, row);
    for (int c = 0; c < cols; ++c) {
      const Value x = A(partner, first_col + c);
      A(partner, first_col + c) = A(row, first_col + c);
      A(row, first_col + c) = x;
    }
  }
#else
  LOCAL int* partners = (LOCAL int*)local_memory;
  const int item = item_index(), own = item % CHUNK;
#pragma unroll 1
  for (int first = 0; first < count; first += CHUNK) {
    const int taken = min(count - first, CHUNK);
    if (item < taken) partners[item] = partner_of(sizes, operands, row_of(sizes, first + item));
    global_memory_barrier();
    const int target =
        own >= taken ? -1 : (item < CHUNK ? row_of(sizes, first + own) : partners[own]);
    int source = target;
#pragma unroll 4
    for (int t = taken - 1; t >= 0; --t) {
      const int row = row_of(sizes, first + t), partner = partners[t];
      source = source == row ? partner : (source == partner ? row : source);
    }
    // Two items may have one target, and then they have one source too.
    Value moved[COLS];
#pragma unroll
    for (int c = 0; c < COLS; ++c) {
      const Value x = source != target && c < cols ? A(source, first_col + c) : zero();
      moved[c] = from_parts(real_part(x), imaginary_part(x));  // A struct's copy stays in memory.
    }
    global_memory_barrier();
#pragma unroll
    for (int c = 0; c < COLS; ++c) {
      if (source != target && c < cols) A(target, first_col + c) = moved[c];
    }
  }
#endif
}
