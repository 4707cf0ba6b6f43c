// What the solves for one column share: a group's way through the triangle of BLOCK rows.

#define STRIP_WIDTH 1

#include "common/strip.h"
#include "solve/divisor.h"

// SLICES items share a row.
#define SLICES (GROUP_SIZE / BLOCK)
#define PITCH (BLOCK + 1)

// Neighbouring items read neighbouring elements.
FUNCTION int row_of_item(void) {
  return A_BY_COLUMNS ? item_index() % BLOCK : item_index() / SLICES;
}
FUNCTION int slice_of_item(void) {
  return A_BY_COLUMNS ? item_index() / BLOCK : item_index() % SLICES;
}

// `rests` has a block of rows for each slice.
FUNCTION Value sum_of_slices(LOCAL const Value* rests, int row) {
  Value sum = rests[row];
#pragma unroll
  for (int slice = 1; slice < SLICES; ++slice) sum = add(sum, rests[slice * BLOCK + row]);
  return sum;
}

// Applies STEP_ROWS columns from k to the item's row. Every item solves the small triangle for
// itself, which saves a barrier.
FUNCTION Value take_step(LOCAL const Value* triangle, LOCAL const Divisor* divisors,
                         LOCAL const Value* rests, int k, int row, Value rest) {
  Value x[STEP_ROWS];
#pragma unroll
  for (int j = 0; j < STEP_ROWS; ++j) x[j] = rests[k + j];
#pragma unroll
  for (int j = 0; j < STEP_ROWS; ++j) {
    LOCAL const Value* column = triangle + (k + j) * PITCH;
    const Value solved = divided(x[j], divisors[k + j]);
#pragma unroll
    for (int i = 0; i < STEP_ROWS; ++i) {
      if (i > j) x[i] = multiply_add(column[k + i], negative(solved), x[i]);
    }
    const Value reduced = multiply_add(column[row], negative(solved), rest);
    if (row >= k + j) rest = row > k + j ? reduced : solved;
  }
  return rest;
}

// The first BLOCK items each have a row, with its `rest` in `rests` too. They get its solution.
FUNCTION Value solve_block(LOCAL const Value* triangle, LOCAL const Divisor* divisors,
                           LOCAL Value* rests, int rows, Value rest) {
  const int item = item_index();
#pragma unroll 1
  for (int k = 0; k < rows; k += STEP_ROWS) {
    group_barrier();
    if (item < BLOCK && item >= k) {
      rest = take_step(triangle, divisors, rests, k, item, rest);
      if (item >= k + STEP_ROWS) rests[item] = rest;
    }
  }
  return rest;
}
