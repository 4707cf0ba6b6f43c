// Writes a tile's sums to c: c = alpha * sums + beta * c, with the product's scalars.

// Where a tile lies in c. The edges of c may cut it short.
typedef struct {
  GLOBAL Output* first;
  long row_stride, col_stride;
  int rows, cols;
  int row_overlap, col_overlap;  // Of the panels that were summed.
  Index below;                   // Its first row minus its first column.
} Destination;

FUNCTION void fetch_destination_early(const Destination to) {
#pragma unroll
  for (int j = 0; j < TILE_COLS; ++j) {
    GLOBAL const Output* col = to.first + j * to.col_stride;
#pragma unroll
    for (int row = 0; row < TILE_ROWS; row += CACHE_LINE / sizeof(Output)) fetch_early(col + row);
    fetch_early(col + (TILE_ROWS - 1));
  }
}

FUNCTION Values blend_vector(const Product product, Values sums, Values old) {
  // A complex one times infinity would be NaN.
  const Values kept = IS_COMPLEX && is_one(product.beta) ? old : scale(product.beta, old);
  return scale(product.alpha, sums) + kept;
}

FUNCTION void write_whole_tile(const Product product, const Destination to, const Tile* tile,
                               const bool reads_c) {
#pragma unroll
  for (int i = 0; i < TILE_COLS * TILE_VECTORS; ++i) {
    const int col = i / TILE_VECTORS, vector = i % TILE_VECTORS;
    GLOBAL Output* at = to.first + (col * to.col_stride + vector * VECTOR_ELEMENTS);
    const Values sums = tile->at[col][vector];
    store_outputs(
        at, reads_c ? blend_vector(product, sums, load_outputs(at)) : scale(product.alpha, sums));
  }
}

FUNCTION bool meets_diagonal(const Destination to) {
  return C_TRIANGLE != WHOLE && to.below < to.cols && to.below > -to.rows;
}

FUNCTION void write_part_of_tile(const Product product, const Destination to, const Tile* tile) {
  // A copy, because indexing the tile itself by variables would keep it out of registers.
  union {
    Values vectors[TILE_COLS][TILE_VECTORS];
    Value values[TILE_COLS][TILE_ROWS];
  } sums;
#pragma unroll
  for (int i = 0; i < TILE_COLS * TILE_VECTORS; ++i) {
    sums.vectors[i / TILE_VECTORS][i % TILE_VECTORS] = tile->at[i / TILE_VECTORS][i % TILE_VECTORS];
  }

  const bool reads_c = !is_zero(product.beta);
  const int whole_rows = to.rows / VECTOR_ELEMENTS * VECTOR_ELEMENTS;
#pragma unroll 1
  for (int col = 0; col < to.cols; ++col) {
    int row = 0;
#pragma unroll 1
    for (; to.row_stride == 1 && !meets_diagonal(to) && row < whole_rows; row += VECTOR_ELEMENTS) {
      GLOBAL Output* at = to.first + (col * to.col_stride + row);
      const Values sum = sums.vectors[col + to.col_overlap][row / VECTOR_ELEMENTS];
      store_outputs(
          at, reads_c ? blend_vector(product, sum, load_outputs(at)) : scale(product.alpha, sum));
    }
#pragma unroll 1
    for (; row < to.rows; ++row) {
      const Index below = to.below + row - col;
      if (!writes_any(below, 1, 1)) continue;
      GLOBAL Output* at = to.first + (col * to.col_stride + row * to.row_stride);
      const Value sum =
          sums.values[col + to.col_overlap][row < whole_rows ? row : row + to.row_overlap];
      const Value result = reads_c ? blend(product, sum, as_element(from_output(*at), below))
                                   : multiply(product.alpha, sum);
      *at = to_output(as_element(result, below));
    }
  }
}

FUNCTION void write_tile(const Product product, const Destination to, const Tile* tile) {
  if (to.rows < TILE_ROWS || to.cols < TILE_COLS || to.row_stride != 1 || meets_diagonal(to)) {
    write_part_of_tile(product, to, tile);
  } else if (is_zero(product.beta)) {
    write_whole_tile(product, to, tile, false);
  } else {
    write_whole_tile(product, to, tile, true);
  }
}

// A 16-bit c cannot hold unfinished sums, so they wait in local memory for the next block of k.
FUNCTION void carry_sums(Tile* tile, LOCAL Values* carried, bool first, bool last) {
#pragma unroll
  for (int i = 0; i < TILE_COLS * TILE_VECTORS; ++i) {
    if (!first) tile->at[i / TILE_VECTORS][i % TILE_VECTORS] += carried[i];
    if (!last) carried[i] = tile->at[i / TILE_VECTORS][i % TILE_VECTORS];
  }
}
