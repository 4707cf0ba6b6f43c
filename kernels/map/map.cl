// Gives each element of the outputs, c and any others, its formula's value. Its rules are in
// src/families/map/map.cpp.

#include "common/prelude.h"
#include "common/band.h"
#include "common/chunk.h"
#include "common/run.h"
#include "generated/formulas.h"

#define THREADS_COLS (GROUP_SIZE / THREADS_ROWS)
#define RUN_PITCH (THREADS_ROWS * RUN)
#define RUNS (ITEM_RUNS * ITEM_COLS)

// Of the element at `row` and `col`.
#define IN_INPUT(x, access, is_shared) \
  (row * stride_for(access, sizes.x.row_stride) + (is_shared ? 0 : col * sizes.x.col_stride))
#define IN_OUTPUT(c, access) \
  (C_TRIANGLE == WHOLE ? IN_INPUT(c, access, false) : place_of(sizes.c, row, col))

FUNCTION void map_element(const Sizes sizes, const Operands operands, long row, long col) {
  const bool reads_old = needs_old(operands);
  Inputs in = inputs_with(zero());
#define LOAD_ELEMENT(x, type, access, is_shared) \
  if (needs_##x(operands)) in.x = load_value(type, operands.x, IN_INPUT(x, access, is_shared));
#define LOAD_OLD_ELEMENT(c, type, access, is_shared) \
  if (reads_old) in.c = as_element(load_value(type, operands.c, IN_OUTPUT(c, access)), row != col);
#define STORE_ELEMENT(c, type, access, is_shared)     \
  store_value(type, operands.c, IN_OUTPUT(c, access), \
              as_element(new_##c(sizes, operands, in, reads_old), row != col));
  FOR_EACH_INPUT(LOAD_ELEMENT)
  FOR_EACH_OUTPUT(LOAD_OLD_ELEMENT)
  FOR_EACH_OUTPUT(STORE_ELEMENT)
}

// All of an item's runs, none of which meets an edge or the diagonal. Every load comes before any
// store, so that the loads overlap.
FUNCTION void map_runs(const Sizes sizes, const Operands operands, long first_row, long first_col,
                       const bool reads_old) {
#define DECLARE_RUNS(x, type, access, is_shared) Value x##_runs[RUNS][RUN];
#define LOAD_RUN(x, type, access, is_shared)                                              \
  load_run(type, access, operands.x + IN_INPUT(x, access, is_shared), sizes.x.row_stride, \
           x##_runs[i]);
#define LOAD_OLD_RUN(c, type, access, is_shared) \
  if (reads_old)                                 \
    load_run(type, access, operands.c + IN_OUTPUT(c, access), sizes.c.row_stride, c##_runs[i]);
#define TAKE(x, type, access, is_shared) in.x = x##_runs[i][r];
#define APPLY(c, type, access, is_shared) c##_runs[i][r] = new_##c(sizes, operands, in, reads_old);
#define STORE_RUN(c, type, access, is_shared) \
  store_run(type, access, operands.c + IN_OUTPUT(c, access), sizes.c.row_stride, c##_runs[i]);
  FOR_EACH_INPUT(DECLARE_RUNS)
  FOR_EACH_OUTPUT(DECLARE_RUNS)
#pragma unroll
  for (int i = 0; i < RUNS; ++i) {
    const long row = first_row + i % ITEM_RUNS * RUN_PITCH;
    const long col = first_col + i / ITEM_RUNS * THREADS_COLS;
    FOR_EACH_INPUT(LOAD_RUN)
    FOR_EACH_OUTPUT(LOAD_OLD_RUN)
  }
#pragma unroll
  for (int i = 0; i < RUNS; ++i) {
    const long row = first_row + i % ITEM_RUNS * RUN_PITCH;
    const long col = first_col + i / ITEM_RUNS * THREADS_COLS;
#pragma unroll
    for (int r = 0; r < RUN; ++r) {
      Inputs in = inputs_with(zero());
      FOR_EACH_INPUT(TAKE)
      if (reads_old) {
        FOR_EACH_OUTPUT(TAKE)
      }
      FOR_EACH_OUTPUT(APPLY)
    }
    FOR_EACH_OUTPUT(STORE_RUN)
  }
}

KERNEL map(KERNEL_PARAMETERS) {
  const uint down = group_index() % (uint)sizes.groups_down;
  const uint others = group_index() / (uint)sizes.groups_down;
  const uint across = others % (uint)sizes.groups_across;
  const long col = (long)across * THREADS_COLS * ITEM_COLS + item_index() / THREADS_ROWS;
  const long last_col = col + (ITEM_COLS - 1) * THREADS_COLS;

  await_earlier_kernels();
  const Operands operands = OPERANDS_AT(others / (uint)sizes.groups_across);
#define AND_NEEDED(x, type, access, is_shared) &&needs_##x(operands)
  const bool reads_all = true FOR_EACH_INPUT(AND_NEEDED);

  const long first_row =
      down * sizes.rounds * ITEM_RUNS * RUN_PITCH + item_index() % THREADS_ROWS * RUN;
  const long end = min(first_row + sizes.rounds * ITEM_RUNS * RUN_PITCH, sizes.m);
#pragma unroll 1
  for (long row = first_row; row < end; row += ITEM_RUNS * RUN_PITCH) {
    const long last_row = row + (ITEM_RUNS - 1) * RUN_PITCH + RUN - 1;
    if (C_TRIANGLE != WHOLE && (C_TRIANGLE == LOWER ? last_row < col : row > last_col)) continue;
    if (reads_all && last_row < sizes.m && last_col < sizes.n &&
        (C_TRIANGLE == WHOLE || row > last_col || last_row < col)) {
      if (needs_old(operands)) {
        map_runs(sizes, operands, row, col, true);
      } else {
        map_runs(sizes, operands, row, col, false);
      }
      continue;
    }
#pragma unroll 1
    for (long j = col; j <= last_col && j < sizes.n; j += THREADS_COLS) {
#pragma unroll 1
      for (int element = 0; element < ITEM_RUNS * RUN; ++element) {
        const long i = row + element / RUN * RUN_PITCH + element % RUN;
        if (i >= sizes.m) break;
        if (is_stored(sizes.c, i, j)) map_element(sizes, operands, i, j);
      }
    }
  }
}
