// Sums a tile of TILE_VECTORS x TILE_COLS vectors in registers.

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
  long k_stride;
#endif
  // Read in place, a last vector that is not full moves up by this many rows to stay inside a.
  int overlap;
} PanelA;

// The columns of b that one tile multiplies.
typedef struct {
  B_SPACE const Factor* cols[TILE_COLS];
  long k_stride;
} PanelB;

typedef struct {
  Values at[TILE_COLS][TILE_VECTORS];
} Tile;

FUNCTION PanelA panel_of_a(const Block a, LOCAL const Vector* packed, int row) {
#if PACK_A
  const PanelA panel = {packed + a_vector_index(row / VECTOR_ELEMENTS, a.depth), 0};
#else
  const int overlap = row + TILE_ROWS > a.lines ? -a.lines & (VECTOR_ELEMENTS - 1) : 0;
  const PanelA panel = {element_of(a, row, 0), a.k_stride, overlap};
#endif
  return panel;
}

FUNCTION PanelB panel_of_b(const Block b, LOCAL const Factor* packed, long col) {
  PanelB panel;
#pragma unroll
  for (int j = 0; j < TILE_COLS; ++j) {
#if PACK_B
    panel.cols[j] = packed + (col / TILE_COLS * packed_b_panel_size(b.depth) +
                              j * packed_b_col_stride(b.depth));
#else
    panel.cols[j] = element_of(b, min(col + j, b.lines - 1), 0);
#endif
  }
  panel.k_stride = PACK_B ? PACKED_B_K_STRIDE : b.k_stride;
  return panel;
}

FUNCTION Vector vector_of_a(const PanelA a, long k, int vector, bool last) {
#if PACK_A
  return a.first[k * TILE_VECTORS + vector];
#else
  return load_inputs(a.first +
                     (k * a.k_stride + vector * VECTOR_ELEMENTS - (last ? a.overlap : 0)));
#endif
}

// From the sums of a times each part of b. Conjugation only changes signs here.
FUNCTION Values combine_parts(const Vector sums[PARTS]) {
#if IS_COMPLEX
  // conj(a) * b is conj(a * conj(b)).
  Values sum =
      A_CONJUGATED != B_CONJUGATED ? sums[0] - times_i(sums[1]) : sums[0] + times_i(sums[1]);
  if (A_CONJUGATED) sum.odd = -sum.odd;
  return sum;
#else
  return to_values(sums[0]);
#endif
}

// Fills the first `vectors` vectors of each column, for a constant `vectors`.
FUNCTION void sum_vectors(const int vectors, const PanelA a, const PanelB b, int depth,
                          Tile* tile) {
  Vector sums[TILE_COLS][TILE_VECTORS][PARTS];
#pragma unroll
  for (int i = 0; i < TILE_COLS * TILE_VECTORS * PARTS; ++i) {
    sums[i / PARTS / TILE_VECTORS][i / PARTS % TILE_VECTORS][i % PARTS] = 0;
  }

#pragma unroll 4
  for (long k = 0; k < depth; ++k) {
    Vector column[TILE_VECTORS];
#pragma unroll
    for (int i = 0; i < TILE_VECTORS; ++i) {
      if (i < vectors) column[i] = vector_of_a(a, k, i, i == vectors - 1);
    }
#pragma unroll
    for (int j = 0; j < TILE_COLS * PARTS; ++j) {
      const Vector factor = part_of(b.cols[j / PARTS][k * b.k_stride], j % PARTS);
#pragma unroll
      for (int i = 0; i < TILE_VECTORS; ++i) {
        if (i < vectors) sums[j / PARTS][i][j % PARTS] += column[i] * factor;
      }
    }
  }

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
