// Copies blocks of a and b to local memory, widened, in the order in which tiles read them.

// The slow way, for edges and odd strides: `width` lines from `line` on, zero beyond the block.
FUNCTION void pack_elements(const Block block, int line, int width, int first_k, LOCAL Factor* to,
                            int to_k_stride) {
  const int present = min(width, block.lines - line);
#pragma unroll 1
  for (int k = first_k; k < block.depth; ++k) {
#pragma unroll
    for (int i = 0; i < width; ++i) to[k * to_k_stride + i] = zero();
#pragma unroll 1
    for (int i = 0; i < present; ++i) {
      to[k * to_k_stride + i] = from_input(*element_of(block, line + i, k));
    }
  }
}

// A packed block of a is a panel for each tile, which holds TILE_VECTORS vectors for each k. One
// spare step between panels starts them in different cache sets.
FUNCTION int a_vector_index(uint vector, int depth) {
  return vector / TILE_VECTORS * (depth + 1) * TILE_VECTORS + vector % TILE_VECTORS;
}

// Packs a square of a, whose rows run along k.
FUNCTION void pack_transposed(GLOBAL const Input* from, long row_stride, LOCAL Vector* to) {
  Vector square[LANES];
#pragma unroll
  for (int i = 0; i < LANES; ++i) square[i] = load_inputs(from + i * row_stride);
  transpose_square(square);
#pragma unroll
  for (int i = 0; i < LANES; ++i) to[i * TILE_VECTORS] = square[i];
}

FUNCTION void pack_a(const Block a, LOCAL Vector* packed) {
  const int whole_vectors = a.lines / VECTOR_ELEMENTS;
#if A_ADJACENT == ACROSS_K
#pragma unroll 1
  for (int k = 0; k < a.depth; ++k) {
#pragma unroll 1
    for (int vector = 0; vector < whole_vectors; ++vector) {
      fetch_early(element_of(a, vector * VECTOR_ELEMENTS, k + 4));
      packed[a_vector_index(vector, a.depth) + k * TILE_VECTORS] =
          load_inputs(element_of(a, vector * VECTOR_ELEMENTS, k));
    }
  }
#endif
#pragma unroll 1
  for (int vector = A_ADJACENT == ACROSS_K ? whole_vectors : 0; vector * VECTOR_ELEMENTS < a.lines;
       ++vector) {
    const int row = vector * VECTOR_ELEMENTS;
    LOCAL Vector* to = packed + a_vector_index(vector, a.depth);
    int k = 0;
#if A_ADJACENT == ALONG_K && !IS_COMPLEX
#pragma unroll 1
    for (; vector < whole_vectors && k + LANES <= a.depth; k += LANES) {
      pack_transposed(element_of(a, row, k), a.line_stride, to + k * TILE_VECTORS);
    }
#endif
    pack_elements(a, row, VECTOR_ELEMENTS, k, (LOCAL Factor*)to, TILE_ROWS);
  }
}

// A packed block of b is a panel for each tile. Its columns keep running along k if they did;
// otherwise it holds TILE_COLS elements for each k. Whole vectors may spill into the spare room.
FUNCTION int packed_b_panel_size(int depth) { return TILE_COLS * depth + VECTOR_ELEMENTS; }

#if B_ADJACENT == ALONG_K

FUNCTION void pack_b(const Block b, long cols_left, LOCAL Factor* packed) {
#pragma unroll 1
  for (int col = 0; col < b.lines || col % TILE_COLS != 0; ++col) {
    LOCAL Factor* to =
        packed + (col / TILE_COLS * packed_b_panel_size(b.depth) + col % TILE_COLS * b.depth);
    int k = 0;
#pragma unroll 1
    for (; col < b.lines && k + VECTOR_ELEMENTS <= b.depth; k += VECTOR_ELEMENTS) {
      store_factors(to + k, load_inputs(element_of(b, col, k)));
    }
    pack_elements(b, col, 1, k, to, 1);
  }
}

#else

// Vectors may read past the block, but not past the `cols_left` columns that remain of b.
FUNCTION void pack_b(const Block b, long cols_left, LOCAL Factor* packed) {
  const int panel_size = packed_b_panel_size(b.depth);
  int panel = 0;
#if B_ADJACENT == ACROSS_K
  const int read_cols = (TILE_COLS + VECTOR_ELEMENTS - 1) / VECTOR_ELEMENTS * VECTOR_ELEMENTS;
  const int whole_panels =
      min(b.lines + TILE_COLS - 1L, max(cols_left - read_cols + TILE_COLS, 0L)) / TILE_COLS;
#pragma unroll 1
  for (int k = 0; k < b.depth; ++k) {
#pragma unroll 1
    for (panel = 0; panel < whole_panels; ++panel) {
      fetch_early(element_of(b, panel * TILE_COLS, k + 8));
#pragma unroll
      for (int col = 0; col < TILE_COLS; col += VECTOR_ELEMENTS) {
        store_factors(packed + (panel * panel_size + k * TILE_COLS + col),
                      load_inputs(element_of(b, panel * TILE_COLS + col, k)));
      }
    }
  }
#endif
#pragma unroll 1
  for (; panel * TILE_COLS < b.lines; ++panel) {
    pack_elements(b, panel * TILE_COLS, TILE_COLS, 0, packed + panel * panel_size, TILE_COLS);
  }
}

#endif
