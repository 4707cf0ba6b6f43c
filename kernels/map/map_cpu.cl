// map.cl for CPUs: a work-group is one item, which walks down its columns a strip at a time. Its
// rules are in src/families/map/map.cpp.

#include "common/prelude.h"
#include "common/band.h"
#include "common/cpu_hints.h"
#include "common/strip.h"
#include "common/strip_access.h"
#include "generated/formulas.h"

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

FUNCTION bool is_output(const Operands operands, GLOBAL const void* input) {
#define OR_IS(c, type, access, is_shared) || input == (GLOBAL const void*)operands.c
  return false FOR_EACH_OUTPUT(OR_IS);
}

// The first `done` elements have their new values already.
FUNCTION void map_strip(const Sizes sizes, const Operands operands, StripInputs in, long row,
                        long col, int count, int done) {
  const bool reads_old = needs_old(operands);
  bool is_in_place = reads_old;
#define ROW_STRIDE(x, access) stride_for(access, sizes.x.row_stride)
#define FETCH_AHEAD(at) \
  if (UNIT_STRIDES) fetch_soon((GLOBAL const char*)(at) + AHEAD_BYTES(STREAMS));
#define LOAD_INPUT(x, type, access, is_shared)                                                     \
  is_in_place |= is_output(operands, operands.x);                                                  \
  if (access != REPEATED && needs_##x(operands)) {                                                 \
    GLOBAL const void* at = operands.x + (row * ROW_STRIDE(x, access) + col * sizes.x.col_stride); \
    if (!is_shared) FETCH_AHEAD(at)                                                                \
    in.x = read_strip(type, at, ROW_STRIDE(x, access), count);                                     \
  }
#define LOAD_OLD(c, type, access, is_shared)                                                    \
  GLOBAL void* at_##c = operands.c + (row * ROW_STRIDE(c, access) + place_of(sizes.c, 0, col)); \
  FETCH_AHEAD(at_##c)                                                                           \
  if (reads_old || done > 0) in.c = read_strip(type, at_##c, ROW_STRIDE(c, access), count);
#define STORE(c, type, access, is_shared)                                                         \
  write_strip(type, spliced(in.c, done, new_##c##_strip(sizes, operands, in, reads_old)), at_##c, \
              ROW_STRIDE(c, access), count);
  FOR_EACH_INPUT(LOAD_INPUT)
  // c may be write-only. Unless it is an input too, its first elements can be computed again.
  if (!is_in_place) done = 0;
  FOR_EACH_OUTPUT(LOAD_OLD)
  FOR_EACH_OUTPUT(STORE)
}

// What is the same all down a column.
FUNCTION StripInputs inputs_of_column(const Sizes sizes, const Operands operands, long col) {
  StripInputs in = {0};
#define LOAD_REPEATED(x, type, access, is_shared) \
  if (access == REPEATED && needs_##x(operands))  \
    in.x = strip_of(load_value(type, operands.x, col * sizes.x.col_stride));
  FOR_EACH_INPUT(LOAD_REPEATED)
  return in;
}

// The pieces go side by side as far as the shortest reaches, and then one by one.
FUNCTION void map_pieces(const Sizes sizes, const Operands operands, const Piece pieces[STREAMS]) {
  StripInputs ins[STREAMS];
  long common = sizes.m;
#pragma unroll
  for (int i = 0; i < STREAMS; ++i) {
    ins[i] = inputs_of_column(sizes, operands, pieces[i].col);
    common = min(common, max(pieces[i].end - pieces[i].first, 0L) & -STRIP_WIDTH);
  }
#pragma unroll 1
  for (long at = 0; at < common; at += STRIP_WIDTH) {
#pragma unroll
    for (int i = 0; i < STREAMS; ++i) {
      map_strip(sizes, operands, ins[i], pieces[i].first + at, pieces[i].col, STRIP_WIDTH, 0);
    }
  }

#pragma unroll 1
  for (int i = 0; i < STREAMS; ++i) {
    const Piece piece = pieces[i];
#pragma unroll 1
    for (long row = piece.first + common; row < piece.end; row += STRIP_WIDTH) {
      // A whole strip is much quicker than part of one, so the last reaches back.
      const long start = UNIT_STRIDES ? max(min(row, piece.end - STRIP_WIDTH), piece.first) : row;
      map_strip(sizes, operands, inputs_of_column(sizes, operands, piece.col), start, piece.col,
                min(piece.end - start, (long)STRIP_WIDTH), row - start);
    }
#if C_HERMITIAN && IS_COMPLEX
    // An update adds to c, so whatever the diagonal's imaginary part held has stayed in that part.
    if (piece.first <= piece.col && piece.col < piece.end) {
      operands.c[place_of(sizes.c, piece.col, piece.col)].im = 0;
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
  const Operands operands = OPERANDS_AT(others / (uint)sizes.groups_across);

  const long rows = sizes.rounds * STRIP_WIDTH;
  const long cols = (sizes.n + sizes.groups_across - 1) / sizes.groups_across;
  const long first = down * rows, end = min(first + rows, sizes.m);
  const long end_col = min((across + 1) * cols, sizes.n);
#pragma unroll 1
  for (long col = across * cols; col < end_col;) {
    const bool by_columns = col + STREAMS <= end_col;
    Piece pieces[STREAMS];
#pragma unroll
    for (int i = 0; i < STREAMS; ++i) {
      pieces[i] = by_columns ? piece_of(sizes, col + i, first, end)
                             : share_of(piece_of(sizes, col, first, end), i);
    }
    map_pieces(sizes, operands, pieces);
    col += by_columns ? STREAMS : 1;
  }
}
