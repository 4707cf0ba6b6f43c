// map.cl for CPUs: a work-group is one item, which walks down its columns a strip at a time. Its
// rules are in families/map.cpp.

#include "types.h"
#include "arguments.h"
#include "arithmetic.h"
#include "band.h"
#include "cpu_hints.h"
#include "matmul.h"
#include "strip.h"
#include "strip_access.h"
#include "map_formula.h"

FUNCTION bool needs_a(const Sizes sizes, const Product product) {
  return CHANGES_A || sizes.always_reads_a || !is_zero(product.alpha);
}

// `in` comes with what is the same all down the column.
FUNCTION void map_strip(const Sizes sizes, const Product product, const Factors factors, Inputs in,
                        long row, long col, int count) {
  const bool reads_a = RANK_UPDATE || needs_a(sizes, product);
  const bool reads_c = RANK_UPDATE || CHANGES_A || !is_zero(product.beta);
  const Strides a = sizes.shape.a, b = sizes.shape.b;
  const long a_stride = UNIT_STRIDES ? 1 : a.row, c_stride = UNIT_STRIDES ? 1 : sizes.c.row_stride;
  const long b_stride = UNIT_STRIDES ? 1 : (RANK_UPDATE ? b.col : b.row);
  GLOBAL Output* at_a = (GLOBAL Output*)product.a + (row * a_stride + col * a.col);
  GLOBAL const Input* at_b = product.b + (row * b_stride + (RANK_UPDATE ? 0 : col * b.col));
  GLOBAL Output* at_c = product.c + (row * c_stride + place_of(sizes.c, 0, col));

  if (reads_a) in.a = read_strip(at_a, a_stride, count);
  if (reads_a && READS_B && !RANK_UPDATE) in.b = read_strip(at_b, b_stride, count);
  if (FORMULA == RANK_TWO) in.mirrored_b = read_strip(at_b, b_stride, count);
  if (reads_c) in.c = read_strip(at_c, c_stride, count);
  write_strip(new_c(sizes, factors, in, reads_a, reads_c), at_c, c_stride, count);
  if (CHANGES_A) write_strip(new_a(factors, in), at_a, a_stride, count);
}

FUNCTION void map_column(const Sizes sizes, const Product product, const Factors factors,
                         long first, long end, long col, long next_first) {
  Inputs in = {strip_of(zero())};
  if (RANK_UPDATE) in.b = strip_of(from_input(product.b[col * sizes.shape.b.col]));
  if (FORMULA == RANK_TWO) in.mirrored_a = strip_of(from_input(product.a[col * sizes.shape.a.row]));
  const long a_place = col * sizes.shape.a.col, c_place = place_of(sizes.c, 0, col);
  // What is fetched beyond the end of this column is the start of the next.
  const long next_a_place = a_place + sizes.shape.a.col + (next_first - end);
  const long next_c_place = place_of(sizes.c, 0, col + 1) + (next_first - end);
  const int streams = RANK_UPDATE || product.a == product.c ? 1 : 2;
  long row = first;
#pragma unroll 1
  for (; row + STRIP_WIDTH <= end; row += STRIP_WIDTH) {
    const long ahead = row + AHEAD(streams);
    if (UNIT_STRIDES && !RANK_UPDATE)
      fetch_soon(product.a + (ahead + (ahead < end ? a_place : next_a_place)));
    if (UNIT_STRIDES) fetch_soon(product.c + (ahead + (ahead < end ? c_place : next_c_place)));
    map_strip(sizes, product, factors, in, row, col, STRIP_WIDTH);
  }
  if (STRIP_WIDTH > 1 && row < end) map_strip(sizes, product, factors, in, row, col, end - row);
#if C_HERMITIAN && IS_COMPLEX
  // Beta is 1, so whatever the diagonal's imaginary part held has stayed in that part.
  if (first <= col && col < end) product.c[place_of(sizes.c, col, col)].im = 0;
#endif
}

KERNEL map_cpu(KERNEL_PARAMETERS) {
  const uint down = group_index() % (uint)sizes.groups_down;
  const uint others = group_index() / (uint)sizes.groups_down;
  const uint turn = others % (uint)sizes.groups_across;
  const long across = C_TRIANGLE == WHOLE ? turn : from_both_ends(turn, sizes.groups_across);
  const Product product =
      product_at(others / (uint)sizes.groups_across, sizes.shape, CALL_ARGUMENTS);
  if (!needs_a(sizes, product) && is_one(product.beta)) return;
#if FORMULA == MODIFIED_ROTATION
  if (product.b[0] == -2) return;
#endif

  const Factors factors = factors_of(product, sizes.shape.b.row);
  const long rows = sizes.rounds * STRIP_WIDTH;
  const long cols = (sizes.shape.n + sizes.groups_across - 1) / sizes.groups_across;
  const long first = down * rows, end = min(first + rows, sizes.shape.m);
#pragma unroll 1
  for (long col = across * cols; col < min((across + 1) * cols, sizes.shape.n); ++col) {
    map_column(sizes, product, factors, max(first, col - sizes.c.above),
               min(end, col + sizes.c.below + 1), col, max(first, col + 1 - sizes.c.above));
  }
}
