// c = inverse(a) * c for a lower triangle and one column, by a single item. It reads the matrix in
// place, STEP_ROWS whole lines at a time, as suits a CPU. Its rules are in src/families/solve.

#include "common/prelude.h"
#include "common/band.h"
#include "common/cpu_hints.h"
#include "common/strip.h"
#include "solve/divisor.h"

typedef struct {
  Band band;
  GLOBAL const Value* a;
  GLOBAL Value* x;
  long x_stride;
} System;

FUNCTION Value element_of(const System system, long row, long col) {
  return conjugate_if(system.band.conjugated, system.a[place_of(system.band, row, col)]);
}

// Subtracts the stored elements of a rectangle, one by one.
FUNCTION void subtract_singly(const System system, long first_row, long end_row, long first_col,
                              long end_col) {
#pragma unroll 1
  for (long row = first_row; row < end_row; ++row) {
    Value rest = system.x[row * system.x_stride];
#pragma unroll 1
    for (long col = max(first_col, row - system.band.below); col < end_col; ++col) {
      rest = multiply_add(element_of(system, row, col), negative(system.x[col * system.x_stride]),
                          rest);
    }
    system.x[row * system.x_stride] = rest;
  }
}

FUNCTION void solve_small_triangle(const System system, long first, long end) {
#pragma unroll 1
  for (long row = first; row < end; ++row) {
    subtract_singly(system, row, row + 1, first, row);
    GLOBAL Value* x = system.x + row * system.x_stride;
    if (!system.band.unit_diagonal) *x = quotient(*x, element_of(system, row, row));
  }
}

// Subtracts so many strips, from `first`, of STEP_ROWS lines from `line`. All of them are stored.
FUNCTION void subtract_strips(const System system, long line, long first, long strips) {
  if (strips == 0) return;
  const long along = A_BY_COLUMNS ? system.band.row_stride : system.band.col_stride;
  const long a_stride = UNIT_STRIDES ? 1 : along, x_stride = UNIT_STRIDES ? 1 : system.x_stride;
  // An upper triangle comes reversed, but memory is read faster forwards.
  const long start = UNIT_STRIDES && along < 0 ? first + strips * STRIP_WIDTH - 1 : first;
  GLOBAL Value* x = system.x + start * system.x_stride;
  // The lines of a narrow band are too short for the core to foresee.
  const long ahead = max(STEP_ROWS, 4) * (system.band.row_stride + system.band.col_stride);
  GLOBAL const Value* lines[STEP_ROWS];
  Strip factors[STEP_ROWS], sums[STEP_ROWS];
#pragma unroll
  for (int l = 0; l < STEP_ROWS; ++l) {
    lines[l] = system.a + (A_BY_COLUMNS ? place_of(system.band, start, line + l)
                                        : place_of(system.band, line + l, start));
    factors[l] = strip_of(negative(system.x[(line + l) * system.x_stride]));
    sums[l] = strip_of(zero());
  }

#pragma unroll 1
  for (long at = 0; at < strips * STRIP_WIDTH; at += STRIP_WIDTH) {
    Strip xs = LOAD_STRIP(x + at * x_stride);
#pragma unroll
    for (int l = 0; l < STEP_ROWS; ++l) {
      if (IS_NARROW_BAND) fetch_soon(lines[l] + (at * a_stride + ahead));
      const Strip elements =
          strip_conjugate_if(system.band.conjugated, LOAD_STRIP(lines[l] + at * a_stride));
      if (A_BY_COLUMNS) xs = strip_multiply_add(factors[l], elements, xs);
      if (!A_BY_COLUMNS) sums[l] = strip_multiply_add(xs, elements, sums[l]);
    }
    if (A_BY_COLUMNS) STORE_STRIP(xs, x + at * x_stride);
  }

#pragma unroll
  for (int l = 0; l < STEP_ROWS && !A_BY_COLUMNS; ++l) {
    GLOBAL Value* own = system.x + (line + l) * system.x_stride;
    *own = add(*own, negative(total_of(sums[l])));
  }
}

KERNEL trisolve_sweep(KERNEL_PARAMETERS) {
  await_earlier_kernels();
  const Operands operands = OPERANDS_AT(0);
  const System system = {sizes.a, operands.a, operands.c, sizes.c.row_stride};
  const long order = sizes.m, below = min(sizes.a.below, order);
#pragma unroll 1
  for (long first = 0; first < order; first += STEP_ROWS) {
    const long end = min(first + STEP_ROWS, order);
#if A_BY_COLUMNS
    const long strips = max(min(first + below + 1, order) - end, 0L) / STRIP_WIDTH;
    solve_small_triangle(system, first, end);
    subtract_strips(system, first, end, strips);
    subtract_singly(system, end + strips * STRIP_WIDTH, min(end + below, order), first, end);
#else
    const long strips =
        end - first < STEP_ROWS ? 0 : max(first - max(end - 1 - below, 0L), 0L) / STRIP_WIDTH;
    subtract_singly(system, first, end, 0, first - strips * STRIP_WIDTH);
    subtract_strips(system, first, first - strips * STRIP_WIDTH, strips);
    solve_small_triangle(system, first, end);
#endif
  }
}
