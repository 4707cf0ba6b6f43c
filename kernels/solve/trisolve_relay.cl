// c = inverse(a) * c for a lower triangle and one column, in one launch. Its rules are in
// src/families/solve.
//
// A group owns BLOCK rows. It subtracts each earlier block's part as that block's solution arrives,
// solves its own triangle, and posts the result. Groups take blocks in the order in which they
// start, so none waits for one that is not running.

#include "common/prelude.h"
#include "common/band.h"
#include "common/chunk.h"
#include "solve/column.h"

#define SHARE (BLOCK / SLICES)  // An item's elements of a block.
#define WORDS ((int)sizeof(Value) / 4)

// Scratch memory starts as zeros: a count of the blocks taken, then a message for each word of the
// solution. A message carries its own mark, so no fence need order the two.
typedef volatile GLOBAL ulong* Mailbox;

FUNCTION void post(Mailbox mailbox, long row, Value value) {
  const Chunk chunk = with_whole_value(zero_chunk(), 0, value);
#pragma unroll
  for (int w = 0; w < WORDS; ++w) mailbox[1 + row * WORDS + w] = 1UL << 32 | word_in(chunk, w);
}

FUNCTION Value receive(Mailbox mailbox, long row) {
  Chunk chunk = zero_chunk();
  for (bool is_whole = false; !is_whole;) {
    is_whole = true;
#pragma unroll
    for (int w = 0; w < WORDS; ++w) {
      const ulong message = mailbox[1 + row * WORDS + w];
      chunk = with_word(chunk, w, message);
      is_whole &= message != 0;
    }
  }
  return whole_value_in(chunk, 0);
}

// What lies outside the matrix or is not stored becomes part of the identity matrix.
FUNCTION void load_share(const Sizes sizes, GLOBAL const Input* matrix, long row, long first_col,
                         Value share[SHARE]) {
  const Band band = sizes.a;
#pragma unroll
  for (int i = 0; i < SHARE; ++i) {
    const long col = first_col + i * SLICES;
    share[i] = from_real(row == col);
    if (row < sizes.m && row - col >= band.unit_diagonal && row - col <= band.below) {
      share[i] = from_input(
          matrix[BENDS ? place_of(band, row, col) : row * band.row_stride + col * band.col_stride]);
    }
  }
}

KERNEL trisolve_relay(KERNEL_PARAMETERS) {
  DECLARE_LOCAL_MEMORY(local_memory);
  LOCAL Value* triangle = (LOCAL Value*)local_memory;
  LOCAL Value* arrivals = triangle + BLOCK * PITCH;  // Of two blocks, in turn.
  LOCAL Value* rests = arrivals + 2 * BLOCK;         // One block for each slice.
  LOCAL Divisor* divisors = (LOCAL Divisor*)(rests + GROUP_SIZE);
  LOCAL uint* ticket = (LOCAL uint*)(divisors + BLOCK);
  const Mailbox mailbox = (Mailbox)scratch;
  const uint item = item_index();
  const int own_row = row_of_item(), slice = slice_of_item();

  await_earlier_kernels();
  const Operands operands = OPERANDS_AT(0);
  if (item == 0) *ticket = count_up((GLOBAL uint*)scratch);
  group_barrier();
  const long first_row = (long)*ticket * BLOCK, row = first_row + own_row;

  Value share[SHARE];
  load_share(sizes, operands.a, row, first_row + slice, share);
  Value rest = zero();
  if (slice == 0 && row < sizes.m) rest = from_output(operands.c[row * sizes.c.row_stride]);
#pragma unroll
  for (int i = 0; i < SHARE; ++i) {
    triangle[(slice + i * SLICES) * PITCH + own_row] = conjugate_if(sizes.a.conjugated, share[i]);
  }
  group_barrier();
  if (item < BLOCK) divisors[item] = divisor_of(triangle[item * (PITCH + 1)]);

#pragma unroll 1
  for (long col = max(first_row - sizes.a.below, 0L) / BLOCK * BLOCK; col < first_row;
       col += BLOCK) {
    LOCAL Value* x = arrivals + (col & BLOCK);
    load_share(sizes, operands.a, row, col + slice, share);
    if (item < BLOCK) x[item] = negative(receive(mailbox, col + item));
    group_barrier();
#pragma unroll
    for (int i = 0; i < SHARE; ++i) {
      rest = multiply_add(conjugate_if(sizes.a.conjugated, share[i]), x[slice + i * SLICES], rest);
    }
  }

  // From here on, the first items each have a row.
  rests[slice * BLOCK + own_row] = rest;
  group_barrier();
  if (item < BLOCK) rests[item] = rest = sum_of_slices(rests, item);
  rest = solve_block(triangle, divisors, rests, BLOCK, rest);
  if (item < BLOCK && first_row + item < sizes.m) {
    post(mailbox, first_row + item, rest);
    operands.c[(first_row + item) * sizes.c.row_stride] = to_output(rest);
  }
}
