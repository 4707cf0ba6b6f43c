// c = inverse(a) * c by substitution if SOLVES, or else c = a * c, for a lower triangle. The host
// reverses an upper one. Its rules are in src/families/solve.
//
// There is a launch for each block of BLOCK rows, the lead. In it, the block before the lead is
// applied to the lead and to all below it, a group for each, and the lead's group also applies its
// own triangle. A solve takes the leads from the top; a product takes them from the bottom.
//
// A 16-bit c cannot hold unfinished rows. There the lead alone has a group, which applies all the
// blocks before it, and the scale.

#include "common/prelude.h"
#include "common/band.h"
#if GROUP_SIZE == 1
#include "common/cpu_hints.h"
#endif
#include "common/strip.h"
#include "generated/formulas.h"
#include "solve/divisor.h"
#include "solve/blocks.h"

#define COL_UNITS (COLS / ITEM_COLS)
#define STRIPS (ITEM_COLS / STRIP_WIDTH)

FUNCTION Strip add_or_subtract(Strip x, Strip y, bool subtracts) {
  return strip_add(x, subtracts ? strip_negative(y) : y);
}

#if IS_COMPLEX && STRIP_WIDTH > 1
// The products with real and with imaginary parts stay apart, so that adding them needs no shuffle.
typedef struct {
  Strip of_real, of_imaginary;
} Sum;
FUNCTION void clear(Sum* sum) { sum->of_real = sum->of_imaginary = 0; }
FUNCTION void add_product(LOCAL const Value* factor, Strip x, Sum* sum) {
  sum->of_real += factor->re * x;
  sum->of_imaginary += factor->im * x;
}
FUNCTION Strip joined(const Sum* sum) { return sum->of_real + times_i(sum->of_imaginary); }
#else
typedef Strip Sum;
FUNCTION void clear(Sum* sum) { *sum = strip_of(zero()); }
FUNCTION void add_product(LOCAL const Value* factor, Strip x, Sum* sum) {
  *sum = strip_add_multiple(*factor, x, *sum);
}
FUNCTION Strip joined(const Sum* sum) { return *sum; }
#endif

// Applies `depth` columns of a, times as many rows of the source, to the target's rows from
// `first`.
FUNCTION void update(LOCAL const Value* a, LOCAL const Value* source, const int depth, int first,
                     int rows, LOCAL Value* target) {
  const uint end = (rows + ITEM_ROWS - 1) / ITEM_ROWS * COL_UNITS;
#pragma unroll 1
  for (uint unit = first / ITEM_ROWS * COL_UNITS + item_index(); unit < end; unit += GROUP_SIZE) {
    const int row = unit / COL_UNITS * ITEM_ROWS, col = unit % COL_UNITS * ITEM_COLS;
    Sum sums[ITEM_ROWS * STRIPS];
#pragma unroll
    for (int i = 0; i < ITEM_ROWS * STRIPS; ++i) clear(&sums[i]);
#if GROUP_SIZE == 1
#pragma unroll 1
#else
#pragma unroll 8
#endif
    for (int k = 0; k < depth; ++k) {
#pragma unroll
      for (int i = 0; i < ITEM_ROWS * STRIPS; ++i) {
        add_product(a + (k * A_PITCH + row + i / STRIPS),
                    LOAD_STRIP(source + (k * C_PITCH + col + i % STRIPS * STRIP_WIDTH)), &sums[i]);
      }
    }
#pragma unroll
    for (int i = 0; i < ITEM_ROWS * STRIPS; ++i) {
      LOCAL Value* at = target + ((row + i / STRIPS) * C_PITCH + col + i % STRIPS * STRIP_WIDTH);
      STORE_STRIP(add_or_subtract(LOAD_STRIP(at), joined(&sums[i]), SOLVES), at);
    }
  }
}

FUNCTION LOCAL Divisor* divisor_at(LOCAL Value* a, int col) {
  return (LOCAL Divisor*)(a + (col * A_PITCH + BLOCK));
}

// Applies the triangle of STEP_ROWS rows from `first`, a strip of columns at a time.
FUNCTION void apply_small_triangle(LOCAL Value* a, int first, LOCAL Value* target) {
  target += first * C_PITCH;
  for (int col = item_index() * STRIP_WIDTH; col < COLS; col += GROUP_SIZE * STRIP_WIDTH) {
    Strip x[STEP_ROWS];
#pragma unroll
    for (int row = 0; row < STEP_ROWS; ++row) x[row] = LOAD_STRIP(target + (row * C_PITCH + col));
#pragma unroll
    for (int turn = 0; turn < STEP_ROWS; ++turn) {
      const int k = SOLVES ? turn : STEP_ROWS - 1 - turn;
      LOCAL const Value* column = a + ((first + k) * A_PITCH + first);
      if (SOLVES) x[k] = divided(x[k], *divisor_at(a, first + k));
#pragma unroll
      for (int row = 0; row < STEP_ROWS; ++row) {
        if (row <= k) continue;
        x[row] = strip_add_multiple(column[row], SOLVES ? strip_negative(x[k]) : x[k], x[row]);
      }
      if (!SOLVES) x[k] = strip_times(column[k], x[k]);
    }
#pragma unroll
    for (int row = 0; row < STEP_ROWS; ++row) STORE_STRIP(x[row], target + (row * C_PITCH + col));
  }
}

// Every item passes the same barriers, whether or not its group is the lead.
FUNCTION void apply_triangle(const Sizes sizes, const Operands operands, bool is_lead,
                             long first_row, int rows, LOCAL Value* a, LOCAL Value* target) {
  if (is_lead) stage_a(sizes, operands.a, first_row, first_row, a);
  group_barrier();
#if SOLVES
  for (int k = item_index(); k < BLOCK && is_lead; k += GROUP_SIZE) {
    *divisor_at(a, k) = divisor_of(a[k * (A_PITCH + 1)]);
  }
  group_barrier();
#endif
  const int steps = is_lead ? (rows + STEP_ROWS - 1) / STEP_ROWS : 0;
#pragma unroll 1
  for (int step = 0; step < steps; ++step) {
    const int k = (SOLVES ? step : steps - 1 - step) * STEP_ROWS;
#if GROUP_SIZE == 1
    // One item gathers all that the step's rows need, and so stores each sum once.
    if (!SOLVES) apply_small_triangle(a, k, target);
    update(a, target, k, k, k + STEP_ROWS, target);
    if (SOLVES) apply_small_triangle(a, k, target);
#else
    if (SOLVES && item_index() < COLS) apply_small_triangle(a, k, target);
    if (SOLVES) group_barrier();
    update(a + k * A_PITCH, target + k * C_PITCH, STEP_ROWS, k + STEP_ROWS, rows, target);
    group_barrier();
    if (!SOLVES && item_index() < COLS) apply_small_triangle(a, k, target);
    if (!SOLVES) group_barrier();
#endif
  }
}

// Each item takes the elements that move_c gives it, so no barrier has to part the two.
FUNCTION void scale_block(Value factor, LOCAL Value* block) {
  for (uint i = item_index(); i < BLOCK * COLS; i += GROUP_SIZE) {
    LOCAL Value* at =
        block + (C_BY_COLUMNS ? i % BLOCK * C_PITCH + i / BLOCK : i / COLS * C_PITCH + i % COLS);
    *at = is_zero(factor) ? zero() : times(factor, *at);
  }
}

KERNEL trisolve(KERNEL_PARAMETERS) {
  DECLARE_LOCAL_MEMORY(local_memory);
  LOCAL Value* block = (LOCAL Value*)local_memory;
  LOCAL Value* target = block + BLOCK * A_PITCH;
  LOCAL Value* source = target + BLOCK * C_PITCH;
  const long lead = SOLVES ? sizes.repeat : sizes.blocks - 1 - sizes.repeat;
  const long own = lead + group_index() % (uint)sizes.targets;
  const long first_row = own * BLOCK, source_row = (lead - 1) * BLOCK;
  const uint strip = group_index() / (uint)sizes.targets;  // Of columns, through the whole batch.
  const long first_col = (long)(strip % (uint)sizes.strips) * COLS;
  const int rows = min(sizes.m - first_row, (long)BLOCK);
  const bool is_lead = own == lead, updates = lead > 0 && own < sizes.blocks;

  await_earlier_kernels();
  const Operands operands = OPERANDS_AT(strip / (uint)sizes.strips);
  if (is_lead || updates) move_c(false, sizes, operands.c, first_row, first_col, target);
#if NARROW_OUTPUT
  const Value factor = scale_factor(sizes, operands, inputs_with(zero()), false);
  scale_block(factor, target);
#else
  if (updates) move_c(false, sizes, operands.c, source_row, first_col, source);
#endif
#if !SOLVES
  apply_triangle(sizes, operands, is_lead, first_row, rows, block, target);
#endif
#if NARROW_OUTPUT
#pragma unroll 1
  for (long row = max(first_row - sizes.a.below, 0L) / BLOCK * BLOCK; row < first_row;
       row += BLOCK) {
    move_c(false, sizes, operands.c, row, first_col, source);
    if (!SOLVES) scale_block(factor, source);
    stage_a(sizes, operands.a, first_row, row, block);
    group_barrier();
    update(block, source, BLOCK, 0, rows, target);
    group_barrier();
  }
#else
  if (updates) stage_a(sizes, operands.a, first_row, source_row, block);
  group_barrier();
  if (updates) update(block, source, BLOCK, 0, rows, target);
  group_barrier();
#endif
#if SOLVES
  apply_triangle(sizes, operands, is_lead, first_row, rows, block, target);
#endif
#if NARROW_OUTPUT
  // Wipes out whatever came of a, which then does not count.
  scale_block(is_zero(factor) ? zero() : one(), target);
#endif
  if (is_lead || updates) move_c(true, sizes, operands.c, first_row, first_col, target);
}
