// Applies a formula of map_formula.h to each element. Its rules are in families/map.cpp.

#define STRIP_WIDTH 1

#include "common/types.h"
#include "common/arguments.h"
#include "common/arithmetic.h"
#include "common/band.h"
#include "common/chunk.h"
#include "common/matmul.h"
#include "common/run.h"
#include "common/strip.h"
#include "map/map_formula.h"

#define THREADS_COLS (GROUP_SIZE / THREADS_ROWS)
#define RUN_PITCH (THREADS_ROWS * RUN)

FUNCTION long place_in_c(const Sizes sizes, long row, long col) {
  return C_TRIANGLE == WHOLE
             ? row * stride_for(C_ACCESS, sizes.c.row_stride) + col * sizes.c.col_stride
             : place_of(sizes.c, row, col);
}

FUNCTION void map_element(const Sizes sizes, const Product product, const Factors factors, long row,
                          long col, bool reads_a, bool reads_c) {
  const Strides a = sizes.shape.a, b = sizes.shape.b;
  GLOBAL const Input* at_a = product.a + (row * a.row + col * a.col);
  GLOBAL Output* at_c = product.c + place_in_c(sizes, row, col);
  Inputs in = {zero(), zero(), zero(), zero(), zero()};
  if (reads_a) in.a = from_input(*at_a);
  if (reads_a && READS_B) in.b = from_input(product.b[row * b.row + col * b.col]);
  if (reads_a && FORMULA == RANK_TWO) {
    in.mirrored_a = from_input(product.a[col * a.row]);
    in.mirrored_b = from_input(product.b[row * b.col]);
  }
  if (reads_c) in.c = as_element(from_output(*at_c), row != col);
  *at_c = to_output(as_element(new_c(sizes, factors, in, reads_a, reads_c), row != col));
  if (CHANGES_A) *(GLOBAL Output*)at_a = to_output(new_a(factors, in));
}

// All of an item's runs, none of which meets an edge or the diagonal. Every load comes before any
// store, so that the loads overlap.
FUNCTION void map_runs(const Sizes sizes, const Product product, const Factors factors,
                       long first_row, long first_col, const bool reads_c) {
  const Strides a = sizes.shape.a, b = sizes.shape.b;
  const long a_stride = stride_for(A_ACCESS, a.row), b_stride = stride_for(B_ACCESS, b.row);
  const long a_col_stride = RANK_UPDATE ? 0 : a.col;
  Value as[ITEM_RUNS * ITEM_COLS][RUN], bs[ITEM_RUNS * ITEM_COLS][RUN];
  Value cs[ITEM_RUNS * ITEM_COLS][RUN];
  Value mirrored_as[ITEM_RUNS * ITEM_COLS], mirrored_bs[ITEM_RUNS * ITEM_COLS][RUN];
#pragma unroll
  for (int i = 0; i < ITEM_RUNS * ITEM_COLS; ++i) {
    const long row = first_row + i % ITEM_RUNS * RUN_PITCH;
    const long col = first_col + i / ITEM_RUNS * THREADS_COLS;
    load_run(A_ACCESS, product.a + (row * a_stride + col * a_col_stride), a_stride, as[i]);
    if (READS_B) load_run(B_ACCESS, product.b + (row * b_stride + col * b.col), b_stride, bs[i]);
    if (FORMULA == RANK_TWO) {
      mirrored_as[i] = from_input(product.a[col * a.row]);
      load_run(STRIDED, product.b + row * b.col, b.col, mirrored_bs[i]);
    }
    if (reads_c) {
      load_output_run(C_ACCESS, product.c + place_in_c(sizes, row, col), sizes.c.row_stride, cs[i]);
    }
  }
#pragma unroll
  for (int i = 0; i < ITEM_RUNS * ITEM_COLS; ++i) {
    const long row = first_row + i % ITEM_RUNS * RUN_PITCH;
    const long col = first_col + i / ITEM_RUNS * THREADS_COLS;
#pragma unroll
    for (int r = 0; r < RUN; ++r) {
      Inputs in = {as[i][r], READS_B ? bs[i][r] : zero(), reads_c ? cs[i][r] : zero()};
      if (FORMULA == RANK_TWO) {
        in.mirrored_a = mirrored_as[i];
        in.mirrored_b = mirrored_bs[i][r];
      }
      cs[i][r] = new_c(sizes, factors, in, true, reads_c);
      as[i][r] = new_a(factors, in);
    }
    store_run(C_ACCESS, product.c + place_in_c(sizes, row, col), sizes.c.row_stride, cs[i]);
    if (CHANGES_A) {
      store_run(A_ACCESS, (GLOBAL Output*)product.a + (row * a_stride + col * a.col), a_stride,
                as[i]);
    }
  }
}

KERNEL map(KERNEL_PARAMETERS) {
  const uint down = group_index() % (uint)sizes.groups_down;
  const uint others = group_index() / (uint)sizes.groups_down;
  const uint across = others % (uint)sizes.groups_across;
  const long col = (long)across * THREADS_COLS * ITEM_COLS + item_index() / THREADS_ROWS;
  const long last_col = col + (ITEM_COLS - 1) * THREADS_COLS;

  await_earlier_kernels();
  const Product product =
      product_at(others / (uint)sizes.groups_across, sizes.shape, CALL_ARGUMENTS);
  if (changes_nothing(sizes, product)) return;
  const bool reads_a = needs_a(sizes, product);
  const bool reads_c = CHANGES_A || !is_zero(product.beta);
  const Factors factors = factors_of(product, sizes.shape.b.row);

  const long first_row =
      down * sizes.rounds * ITEM_RUNS * RUN_PITCH + item_index() % THREADS_ROWS * RUN;
  const long end = min(first_row + sizes.rounds * ITEM_RUNS * RUN_PITCH, sizes.shape.m);
#pragma unroll 1
  for (long row = first_row; row < end; row += ITEM_RUNS * RUN_PITCH) {
    const long last_row = row + (ITEM_RUNS - 1) * RUN_PITCH + RUN - 1;
    if (C_TRIANGLE != WHOLE && (C_TRIANGLE == LOWER ? last_row < col : row > last_col)) continue;
    if (reads_a && last_row < sizes.shape.m && last_col < sizes.shape.n &&
        (C_TRIANGLE == WHOLE || row > last_col || last_row < col)) {
      if (CHANGES_A || RANK_UPDATE || reads_c) {
        map_runs(sizes, product, factors, row, col, true);
      } else {
        map_runs(sizes, product, factors, row, col, false);
      }
      continue;
    }
#pragma unroll 1
    for (long j = col; j <= last_col && j < sizes.shape.n; j += THREADS_COLS) {
#pragma unroll 1
      for (int element = 0; element < ITEM_RUNS * RUN; ++element) {
        const long i = row + element / RUN * RUN_PITCH + element % RUN;
        if (i >= sizes.shape.m) break;
        if (is_stored(sizes.c, i, j)) map_element(sizes, product, factors, i, j, reads_a, reads_c);
      }
    }
  }
}
