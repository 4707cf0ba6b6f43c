// map.cl for CPUs: a work-group is one item, which walks down its columns a strip at a time. Its
// rules are in families/map.cpp.

#include "common/types.h"
#include "common/arguments.h"
#include "common/arithmetic.h"
#include "common/band.h"
#include "common/cpu_hints.h"
#include "common/matmul.h"
#include "common/strip.h"
#include "common/strip_access.h"
#include "map/map_formula.h"

// A core draws more from memory in several streams than in one.
#define STREAMS (UNIT_STRIDES ? 4 : 1)

typedef struct {
  long col, first, end;
} Piece;

// The first `count` elements of `head`, and the others of `tail`.
FUNCTION Strip spliced(Strip head, int count, Strip tail) {
#if STRIP_WIDTH > 1
  Real places[LANES];
#pragma unroll
  for (int i = 0; i < LANES; ++i) places[i] = i / PARTS;
  return WIDE(vload)(0, places) < (Real)count ? head : tail;
#else
  return tail;
#endif
}

// The first `done` elements have their new values already.
FUNCTION void map_strip(const Sizes sizes, const Product product, const Factors factors, Inputs in,
                        long row, long col, int count, int done) {
  const bool reads_a = RANK_UPDATE || needs_a(sizes, product);
  const bool reads_c = RANK_UPDATE || CHANGES_A || !is_zero(product.beta);
  const Strides a = sizes.shape.a, b = sizes.shape.b;
  const long a_stride = UNIT_STRIDES ? 1 : a.row, c_stride = UNIT_STRIDES ? 1 : sizes.c.row_stride;
  const long b_stride = UNIT_STRIDES ? 1 : (RANK_UPDATE ? b.col : b.row);
  GLOBAL const Input* at_a = product.a + (row * a_stride + col * a.col);
  GLOBAL const Input* at_b = product.b + (row * b_stride + (RANK_UPDATE ? 0 : col * b.col));
  GLOBAL Output* at_c = product.c + (row * c_stride + place_of(sizes.c, 0, col));
  if (UNIT_STRIDES && !RANK_UPDATE) fetch_soon(at_a + AHEAD(STREAMS));
  if (UNIT_STRIDES) fetch_soon(at_c + AHEAD(STREAMS));

  if (reads_a) in.a = read_strip(at_a, a_stride, count);
  if (reads_a && READS_B && !RANK_UPDATE) in.b = read_strip(at_b, b_stride, count);
  if (FORMULA == RANK_TWO) in.mirrored_b = read_strip(at_b, b_stride, count);
  // c may be write-only. Unless it is an input too, its first elements can be computed again.
  if (!reads_c && (GLOBAL const void*)at_a != at_c && (GLOBAL const void*)at_b != at_c) done = 0;
  if (reads_c || done > 0) in.c = read_output_strip(at_c, c_stride, count);
  const Strip c = new_c(sizes, factors, in, reads_a, reads_c);
  write_strip(spliced(in.c, done, c), at_c, c_stride, count);
  if (CHANGES_A)
    write_strip(spliced(in.a, done, new_a(factors, in)), (GLOBAL Output*)at_a, a_stride, count);
}

// What is the same all down a column.
FUNCTION Inputs inputs_of_column(const Sizes sizes, const Product product, long col) {
  Inputs in = {strip_of(zero())};
  if (RANK_UPDATE) in.b = strip_of(from_input(product.b[col * sizes.shape.b.col]));
  if (FORMULA == RANK_TWO) in.mirrored_a = strip_of(from_input(product.a[col * sizes.shape.a.row]));
  return in;
}

// The pieces go side by side as far as the shortest reaches, and then one by one.
FUNCTION void map_pieces(const Sizes sizes, const Product product, const Factors factors,
                         const Piece pieces[STREAMS]) {
  Inputs ins[STREAMS];
  long common = sizes.shape.m;
#pragma unroll
  for (int i = 0; i < STREAMS; ++i) {
    ins[i] = inputs_of_column(sizes, product, pieces[i].col);
    common = min(common, max(pieces[i].end - pieces[i].first, 0L) & -STRIP_WIDTH);
  }
#pragma unroll 1
  for (long at = 0; at < common; at += STRIP_WIDTH) {
#pragma unroll
    for (int i = 0; i < STREAMS; ++i) {
      map_strip(sizes, product, factors, ins[i], pieces[i].first + at, pieces[i].col, STRIP_WIDTH,
                0);
    }
  }

#pragma unroll 1
  for (int i = 0; i < STREAMS; ++i) {
    const Piece piece = pieces[i];
#pragma unroll 1
    for (long row = piece.first + common; row < piece.end; row += STRIP_WIDTH) {
      // A whole strip is much quicker than part of one, so the last reaches back.
      const long start = UNIT_STRIDES ? max(min(row, piece.end - STRIP_WIDTH), piece.first) : row;
      map_strip(sizes, product, factors, inputs_of_column(sizes, product, piece.col), start,
                piece.col, min(piece.end - start, (long)STRIP_WIDTH), row - start);
    }
#if C_HERMITIAN && IS_COMPLEX
    // Beta is 1, so whatever the diagonal's imaginary part held has stayed in that part.
    if (piece.first <= piece.col && piece.col < piece.end) {
      product.c[place_of(sizes.c, piece.col, piece.col)].im = 0;
    }
#endif
  }
}

// What c stores of a column, from `first` to `end`.
FUNCTION Piece piece_of(const Sizes sizes, long col, long first, long end) {
  const Piece piece = {col, max(first, col - sizes.c.above), min(end, col + sizes.c.below + 1)};
  return piece;
}

// One of STREAMS nearly equal shares.
FUNCTION Piece share_of(const Piece whole, int i) {
  const long size = max(whole.end - whole.first, 0L) / STREAMS & -STRIP_WIDTH;
  const long first = whole.first + i * size;
  const Piece share = {whole.col, first, i == STREAMS - 1 ? whole.end : first + size};
  return share;
}

KERNEL map_cpu(KERNEL_PARAMETERS) {
  const uint down = group_index() % (uint)sizes.groups_down;
  const uint others = group_index() / (uint)sizes.groups_down;
  const uint turn = others % (uint)sizes.groups_across;
  const long across = C_TRIANGLE == WHOLE ? turn : from_both_ends(turn, sizes.groups_across);
  const Product product =
      product_at(others / (uint)sizes.groups_across, sizes.shape, CALL_ARGUMENTS);
  if (changes_nothing(sizes, product)) return;

  const Factors factors = factors_of(product, sizes.shape.b.row);
  const long rows = sizes.rounds * STRIP_WIDTH;
  const long cols = (sizes.shape.n + sizes.groups_across - 1) / sizes.groups_across;
  const long first = down * rows, end = min(first + rows, sizes.shape.m);
  const long end_col = min((across + 1) * cols, sizes.shape.n);
#pragma unroll 1
  for (long col = across * cols; col < end_col;) {
    const bool by_columns = col + STREAMS <= end_col;
    Piece pieces[STREAMS];
#pragma unroll
    for (int i = 0; i < STREAMS; ++i) {
      pieces[i] = by_columns ? piece_of(sizes, col + i, first, end)
                             : share_of(piece_of(sizes, col, first, end), i);
    }
    map_pieces(sizes, product, factors, pieces);
    col += by_columns ? STREAMS : 1;
  }
}
