// Sums a tile of TILE_VECTORS x TILE_COLS vectors in registers.
//
// Packed panels are padded with zeros. One that is read in place and meets the edge of its matrix
// moves back by `overlap` rows or columns instead, whose sums are then dropped.

#if PACK_B
#define B_SPACE LOCAL
#else
#define B_SPACE GLOBAL
#endif

// The rows of a that one tile multiplies.
typedef struct {
#if PACK_A
  LOCAL const Vector* first;
#else
  GLOBAL const Input* first;
#endif
  long k_stride;
  int overlap;                // Applies to the last vector.
  GLOBAL const Input* ahead;  // A row of the next block.
} PanelA;

// The columns of b that one tile multiplies.
typedef struct {
  B_SPACE const Factor* cols[TILE_COLS];
  long k_stride;
  int overlap;
  GLOBAL const Input* ahead;  // A column of the next block.
} PanelB;

typedef struct {
  Values at[TILE_COLS][TILE_VECTORS];
} Tile;

FUNCTION PanelA panel_of_a(const Block a, LOCAL const Vector* packed, int row, int row_ahead) {
#if PACK_A
  const PanelA panel = {packed + a_vector_index(row / VECTOR_ELEMENTS, a.depth), TILE_VECTORS};
#else
  const int overlap = row + TILE_ROWS > a.lines ? -a.lines & (VECTOR_ELEMENTS - 1) : 0;
  const PanelA panel = {element_of(a, row, 0), a.k_stride, overlap, a.next + row_ahead};
#endif
  return panel;
}

FUNCTION PanelB panel_of_b(const Block b, LOCAL const Factor* packed, int col, int col_ahead) {
  PanelB panel;
  panel.ahead = b.next + col_ahead;
#if PACK_B
  panel.overlap = 0;
  panel.k_stride = B_ADJACENT == ALONG_K ? 1 : TILE_COLS;
  const long col_stride = B_ADJACENT == ALONG_K ? b.depth : 1;
  LOCAL const Factor* first = packed + col / TILE_COLS * packed_b_panel_size(b.depth);
#else
  panel.overlap = max(col + TILE_COLS - b.lines, 0);
  panel.k_stride = b.k_stride;
  const long col_stride = b.line_stride;
  GLOBAL const Factor* first = element_of(b, col - panel.overlap, 0);
#endif
#pragma unroll
  for (int j = 0; j < TILE_COLS; ++j) {
    panel.cols[j] = first + j * col_stride;
    if (B_ADJACENT == ALONG_K) KEEP_IN_ONE_REGISTER(panel.cols[j]);
  }
  return panel;
}

// How far both panels have been read.
typedef struct {
  long a, b;
} Cursor;

FUNCTION Vector vector_of_a(const PanelA a, long at, int vector, bool last) {
#if PACK_A
  return a.first[at + vector];
#else
  return load_inputs(a.first - (last ? a.overlap : 0) + at + vector * VECTOR_ELEMENTS);
#endif
}

// Adds the products for one value of k, and moves on to the next.
FUNCTION void add_step(const int vectors, const PanelA a, const PanelB b, Cursor* at,
                       Vector sums[TILE_COLS][TILE_VECTORS][PARTS]) {
  // The core's own prefetcher follows runs along k, but not a jump for each k.
  if (!PACK_A) fetch_early(a.ahead + at->a);
  if (!PACK_B && B_ADJACENT == ACROSS_K) fetch_early(b.ahead + at->b);

  Vector column[TILE_VECTORS];
#pragma unroll
  for (int i = 0; i < TILE_VECTORS; ++i) {
    if (i < vectors) column[i] = vector_of_a(a, at->a, i, i == vectors - 1);
  }
#pragma unroll
  for (int j = 0; j < TILE_COLS * PARTS; ++j) {
    const Vector factor = ((B_SPACE const Lane*)(b.cols[j / PARTS] + at->b))[j % PARTS];
#pragma unroll
    for (int i = 0; i < TILE_VECTORS; ++i) {
      if (i < vectors) sums[j / PARTS][i][j % PARTS] += column[i] * factor;
    }
    hold_back_loads();
  }

  at->a += a.k_stride;
  at->b += b.k_stride;
  if (!PACK_A) KEEP_IN_ONE_REGISTER(at->a);
  if (!PACK_B && B_ADJACENT != ALONG_K) KEEP_IN_ONE_REGISTER(at->b);
}

// From the sums of a times each part of b. Conjugation only changes signs here.
FUNCTION Values combine_parts(const Vector sums[PARTS]) {
#if IS_COMPLEX
  // conj(a) * b is conj(a * conj(b)).
  const Values turned = times_i(sums[1]);
  Values sum = A_CONJUGATED != B_CONJUGATED ? sums[0] - turned : sums[0] + turned;
  if (A_CONJUGATED) sum.odd = -sum.odd;
  return sum;
#else
  return to_values(sums[0]);
#endif
}

// Sums the first `vectors` vectors of each column, for a constant `vectors`.
FUNCTION void sum_vectors(const int vectors, const PanelA a, const PanelB b, int depth,
                          Tile* tile) {
  Vector sums[TILE_COLS][TILE_VECTORS][PARTS];
#pragma unroll
  for (int i = 0; i < TILE_COLS * TILE_VECTORS * PARTS; ++i) {
    sums[i / PARTS / TILE_VECTORS][i / PARTS % TILE_VECTORS][i % PARTS] = 0;
  }

  Cursor at = {0, 0};
  int left = depth;
  // Only whole tiles are worth the time that it takes to compile an unrolled loop.
#pragma unroll 1
  for (; vectors == TILE_VECTORS && left >= 4; left -= 4) {
#pragma unroll
    for (int step = 0; step < 4; ++step) add_step(vectors, a, b, &at, sums);
  }
#pragma unroll 1
  for (; left > 0; --left) add_step(vectors, a, b, &at, sums);

#pragma unroll
  for (int i = 0; i < TILE_COLS * TILE_VECTORS; ++i) {
    tile->at[i / TILE_VECTORS][i % TILE_VECTORS] =
        combine_parts(sums[i / TILE_VECTORS][i % TILE_VECTORS]);
  }
}

// A tile at the lower edge sums only the vectors that it needs.
FUNCTION void sum_tile(int rows, const PanelA a, const PanelB b, int depth, Tile* tile) {
  const int vectors = (rows + VECTOR_ELEMENTS - 1) / VECTOR_ELEMENTS;
  if (TILE_VECTORS > 1 && vectors == TILE_VECTORS) {
    sum_vectors(TILE_VECTORS, a, b, depth, tile);
  } else if (TILE_VECTORS > 3 && vectors == 3) {
    sum_vectors(3, a, b, depth, tile);
  } else if (TILE_VECTORS > 2 && vectors == 2) {
    sum_vectors(2, a, b, depth, tile);
  } else {
    sum_vectors(1, a, b, depth, tile);
  }
}
