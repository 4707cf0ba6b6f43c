// Writes a tile's sums to c.

// What one block of k does to c, or to its split's matrix in scratch memory.
typedef struct {
  bool is_partial;  // The sums are stored bare.
  bool adds;        // An earlier block has stored its part already.
  bool reads_old;   // The epilogue does.
} Pass;

// Where a tile lies in c. The edges of c may cut it short.
typedef struct {
  GLOBAL Output* first;
  long row_stride, col_stride;
  int rows, cols;
  int row_overlap, col_overlap;  // Of the panels that were summed.
  Index row, col;                // Of its first element.
  Pass pass;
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

// As `finished` does, for a vector that lies off the diagonal. `row` and `col` count in the tile.
FUNCTION void write_vector(const Sizes sizes, const Operands operands, const Destination to,
                           int row, int col, Values sums, const bool reads_c) {
  GLOBAL Output* at = to.first + (col * to.col_stride + row);
  const Values old = reads_c ? load_values(OUTPUT_TYPE, at) : 0;
  StripInputs in = {sums, to.pass.adds ? 0 : old};
#define LOAD_INPUT_STRIP(x, type, access, is_shared)                                              \
  if (needs_##x(operands)) {                                                                      \
    in.x = read_strip(                                                                            \
        type,                                                                                     \
        operands.x + ((to.row + row) * sizes.x.row_stride + (to.col + col) * sizes.x.col_stride), \
        sizes.x.row_stride, STRIP_WIDTH);                                                         \
  }
  FOR_EACH_INPUT(LOAD_INPUT_STRIP)
  const Values result =
      to.pass.is_partial ? sums : epilogue_strip(sizes, operands, in, reads_c && to.pass.reads_old);
  store_values(OUTPUT_TYPE, at, reads_c && to.pass.adds ? result + old : result);
}

FUNCTION void write_whole_tile(const Sizes sizes, const Operands operands, const Destination to,
                               const Tile* tile, const bool reads_c) {
#pragma unroll
  for (int i = 0; i < TILE_COLS * TILE_VECTORS; ++i) {
    const int col = i / TILE_VECTORS, vector = i % TILE_VECTORS;
    write_vector(sizes, operands, to, vector * VECTOR_ELEMENTS, col, tile->at[col][vector],
                 reads_c);
  }
}

FUNCTION bool meets_diagonal(const Destination to) {
  return C_TRIANGLE != WHOLE && to.row - to.col < to.cols && to.row - to.col > -to.rows;
}

FUNCTION void write_part_of_tile(const Sizes sizes, const Operands operands, const Destination to,
                                 const Tile* tile) {
  // A copy, because indexing the tile itself by variables would keep it out of registers.
  union {
    Values vectors[TILE_COLS][TILE_VECTORS];
    Value values[TILE_COLS][TILE_ROWS];
  } sums;
#pragma unroll
  for (int i = 0; i < TILE_COLS * TILE_VECTORS; ++i) {
    sums.vectors[i / TILE_VECTORS][i % TILE_VECTORS] = tile->at[i / TILE_VECTORS][i % TILE_VECTORS];
  }

  const Pass pass = to.pass;
  const bool reads_c = pass.adds || pass.reads_old;
  const int whole_rows = to.rows / VECTOR_ELEMENTS * VECTOR_ELEMENTS;
#pragma unroll 1
  for (int col = 0; col < to.cols; ++col) {
    int row = 0;
#pragma unroll 1
    for (; to.row_stride == 1 && !meets_diagonal(to) && row < whole_rows; row += VECTOR_ELEMENTS) {
      write_vector(sizes, operands, to, row, col,
                   sums.vectors[col + to.col_overlap][row / VECTOR_ELEMENTS], reads_c);
    }
#pragma unroll 1
    for (; row < to.rows; ++row) {
      if (!writes_any(to.row + row - to.col - col, 1, 1)) continue;
      GLOBAL Output* at = to.first + (col * to.col_stride + row * to.row_stride);
      const Value old = reads_c ? from_output(*at) : zero();
      Value result =
          sums.values[col + to.col_overlap][row < whole_rows ? row : row + to.row_overlap];
      if (!pass.is_partial) {
        result = finished(sizes, operands, result, pass.adds ? zero() : old, pass.reads_old,
                          to.row + row, to.col + col);
      }
      *at = to_output(pass.adds ? add(result, old) : result);
    }
  }
}

FUNCTION void write_tile(const Sizes sizes, const Operands operands, const Destination to,
                         const Tile* tile) {
  if (to.rows < TILE_ROWS || to.cols < TILE_COLS || to.row_stride != 1 || meets_diagonal(to)) {
    write_part_of_tile(sizes, operands, to, tile);
  } else if (to.pass.adds || to.pass.reads_old) {
    write_whole_tile(sizes, operands, to, tile, true);
  } else {
    write_whole_tile(sizes, operands, to, tile, false);
  }
}

// Where c cannot hold unfinished sums, they wait in local memory for the next block of k.
FUNCTION void carry_sums(Tile* tile, LOCAL Values* carried, bool first, bool last) {
#pragma unroll
  for (int i = 0; i < TILE_COLS * TILE_VECTORS; ++i) {
    if (!first) tile->at[i / TILE_VECTORS][i % TILE_VECTORS] += carried[i];
    if (!last) carried[i] = tile->at[i / TILE_VECTORS][i % TILE_VECTORS];
  }
}
