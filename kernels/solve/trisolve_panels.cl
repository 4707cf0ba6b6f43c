// c = inverse(a) * c for a lower triangle and one column, where groups cannot wait for each other.
// Its rules are in src/families/solve.
//
// A panel is PANEL columns of a, and takes two launches. In the first, one group solves the panel's
// triangle, BLOCK rows at a time. In the second, each block of rows below it has a group, which
// subtracts the panel's part. Few items are at work, so each instruction's whole latency counts.

#include "common/prelude.h"
#include "common/band.h"
#include "solve/column.h"

#define BLOCKS (PANEL / BLOCK)
#define SHARE (BLOCK / SLICES)  // An item's elements of a block.

// The item's elements of a block of rows. `left` is zero from the diagonal block on.
typedef struct {
  Value left[BLOCKS][SHARE];
  Value diagonal[SHARE];
} Shares;

// `first` counts rows from the panel's first. Rows past the edge repeat the last, and what is not
// stored becomes part of the identity matrix.
FUNCTION void load_shares(const Sizes sizes, GLOBAL const Input* matrix, long panel, long first,
                          Shares* shares) {
  const Band band = sizes.a;
  const long row = min(panel + first + row_of_item(), sizes.m - 1);
  const long own_col = panel + slice_of_item();
  const int blocks = min(first / BLOCK, (long)BLOCKS);
  // One pointer steps along the row, or compilers keep a register for each column's offset.
  GLOBAL const Input* at = matrix + (BENDS ? place_of(band, row, own_col)
                                           : row * band.row_stride + own_col * band.col_stride);
  const long bend = BENDS ? band.col_bend * SLICES : 0;
  long step = SLICES * band.col_stride + bend * own_col + bend * (SLICES + 1) / 2;
#pragma unroll
  for (int block = 0; block < BLOCKS; ++block) {
    if (block >= blocks) continue;
#pragma unroll
    for (int i = 0; i < SHARE; ++i) {
      const long col = own_col + (block * BLOCK + i * SLICES);
      const bool is_stored = !IS_BANDED || row - col <= band.below;
      shares->left[block][i] = is_stored ? from_input(*at) : zero();
      at += step;
      step += bend * SLICES;
    }
  }
#pragma unroll
  for (int i = 0; i < SHARE; ++i) {
    const long col = own_col + first + i * SLICES;
    shares->diagonal[i] = from_real(row_of_item() == slice_of_item() + i * SLICES);
    if (blocks < BLOCKS && row - col >= band.unit_diagonal && row - col <= band.below) {
      shares->diagonal[i] = from_input(*at);
    }
    at += step;
    step += bend * SLICES;
  }
}

FUNCTION Value product_with(const Shares* shares, bool conjugated, LOCAL const Value* x) {
  Value sums[SHARE];
#pragma unroll
  for (int i = 0; i < SHARE; ++i) {
    sums[i] = zero();
#pragma unroll
    for (int block = 0; block < BLOCKS; ++block) {
      sums[i] = multiply_add(conjugate_if(conjugated, shares->left[block][i]),
                             x[block * BLOCK + slice_of_item() * SHARE + i], sums[i]);
    }
    if (i > 0) sums[0] = add(sums[0], sums[i]);
  }
  return sums[0];
}

// Puts an item's elements of x side by side.
FUNCTION uint place_in_x(uint row) {
  return row / BLOCK * BLOCK + row % SLICES * SHARE + row % BLOCK / SLICES;
}

KERNEL trisolve_panels(KERNEL_PARAMETERS) {
  DECLARE_LOCAL_MEMORY(local_memory);
  LOCAL Value* x = (LOCAL Value*)local_memory;  // The panel's solution, and zeros until then.
  LOCAL Value* given = x + PANEL;               // The group's rows of c.
  LOCAL Value* rests = given + PANEL;
  LOCAL Value* triangle = rests + GROUP_SIZE;
  LOCAL Divisor* divisors = (LOCAL Divisor*)(triangle + BLOCK * PITCH);
  const uint item = item_index();
  const bool solves = sizes.repeat % 2 == 0;
  const long panel = sizes.repeat / 2 * PANEL;
  const long first = solves ? 0 : PANEL + (long)group_index() * BLOCK;
  const int rows = max(min(sizes.m - panel - first, (long)(solves ? PANEL : BLOCK)), 0L);

  await_earlier_kernels();
  if (rows == 0 || (solves && group_index() > 0)) return;
  const Operands operands = OPERANDS_AT(0);
  const long stride = sizes.c.row_stride;
  GLOBAL Output* own_rows = operands.c + (panel + first) * stride;
  Shares shares;
#pragma unroll
  for (int i = 0; i < BLOCKS * SHARE; ++i) shares.left[i / SHARE][i % SHARE] = zero();
  load_shares(sizes, operands.a, panel, first, &shares);
#pragma unroll
  for (int turn = 0; turn < PANEL / GROUP_SIZE; ++turn) {
    const int i = item + turn * GROUP_SIZE;
    x[place_in_x(i)] = solves ? zero() : from_output(operands.c[(panel + i) * stride]);
    given[i] = i < rows ? from_output(own_rows[i * stride]) : zero();
  }

#pragma unroll 1
  for (int done = 0; done < rows; done += BLOCK) {
    group_barrier();
    rests[slice_of_item() * BLOCK + row_of_item()] =
        negative(product_with(&shares, sizes.a.conjugated, x));
#pragma unroll
    for (int i = 0; i < SHARE; ++i) {
      triangle[(slice_of_item() + i * SLICES) * PITCH + row_of_item()] =
          conjugate_if(sizes.a.conjugated, shares.diagonal[i]);
    }
    // These loads take their time while the block is solved.
    if (done + BLOCK < rows) load_shares(sizes, operands.a, panel, done + BLOCK, &shares);
    group_barrier();

    Value rest = zero();
    if (item < BLOCK) {
      rests[item] = rest = add(given[done + item], sum_of_slices(rests, item));
      divisors[item] = divisor_of(triangle[item * (PITCH + 1)]);
    }
    rest = solve_block(triangle, divisors, rests, solves ? BLOCK : 0, rest);
    if (item < BLOCK) x[place_in_x(done + item)] = rest;
  }
  group_barrier();
  for (int i = item; i < rows; i += GROUP_SIZE) own_rows[i * stride] = to_output(x[place_in_x(i)]);
}
