// The blocks of trisolve.cl, and their way to and from local memory.

// A block of a lies in local memory by columns, and a block of c by rows. In a solve, the padding
// after a column holds the Divisor of its diagonal element.
#define A_PITCH (BLOCK + 4)
#define C_PITCH (COLS + C_PADDING)
#define LINE_ITEMS (GROUP_SIZE < BLOCK ? GROUP_SIZE : BLOCK)
#define LINES (GROUP_SIZE / LINE_ITEMS)
// Loads that an item has in flight.
#define BURST (BLOCK / LINES < BURST_LIMIT ? BLOCK / LINES : BURST_LIMIT)

// What lies outside the matrix or is not stored becomes part of the identity matrix.
FUNCTION void stage_a(const Sizes sizes, GLOBAL const Input* matrix, long first_row, long first_col,
                      LOCAL Value* block) {
  const Band band = sizes.a;
  const int rows = min(sizes.m - first_row, (long)BLOCK);
  // The bounds of row minus column, within the block.
  const long distance = first_row - first_col;
  const int least = max(band.unit_diagonal - distance, -(long)BLOCK);
  const int most = min(band.below - distance, (long)BLOCK);
  const long stride = A_STEP != 0 ? A_STEP : (A_BY_COLUMNS ? band.row_stride : band.col_stride);

  for (int first = item_index() / LINE_ITEMS; first < BLOCK; first += BURST * LINES) {
    GLOBAL const Input* starts[BURST];
#pragma unroll
    for (int i = 0; i < BURST; ++i) {
      const int line = first + i * LINES;
      const long row = first_row + (A_BY_COLUMNS ? 0 : line);
      const long col = first_col + (A_BY_COLUMNS ? line : 0);
      starts[i] = matrix + (BENDS ? place_of(band, row, col)
                                  : row * band.row_stride + col * band.col_stride);
    }
    // Nothing reads above the diagonal, but only one item alone gains by leaving that out.
    const bool is_half = GROUP_SIZE == 1 && distance == 0;
    const int end = is_half && !A_BY_COLUMNS ? first + 1 : BLOCK;
    int along = is_half && A_BY_COLUMNS ? first : item_index() % LINE_ITEMS;
    for (; along < end; along += LINE_ITEMS) {
      Value burst[BURST];
#pragma unroll
      for (int i = 0; i < BURST; ++i) {
        const int line = first + i * LINES;
        const int row = A_BY_COLUMNS ? along : line, col = A_BY_COLUMNS ? line : along;
        burst[i] = from_real(distance == 0 && row == col);
        if (row < rows && row - col >= least && row - col <= most) {
          burst[i] = from_input(starts[i][along * stride]);
        }
      }
#pragma unroll
      for (int i = 0; i < BURST; ++i) {
        const int line = first + i * LINES;
        block[A_BY_COLUMNS ? line * A_PITCH + along : along * A_PITCH + line] =
            conjugate_if(band.conjugated, burst[i]);
      }
    }
  }
}

#define MOVES_SQUARES (STRIP_WIDTH > 1 && C_BY_COLUMNS && !IS_COMPLEX)
#if MOVES_SQUARES
// As move_c, for whole squares of a strip's width, whose columns run forwards or backwards.
FUNCTION void move_squares(const bool back, const Strides strides, GLOBAL Output* corner, int rows,
                           int cols, LOCAL Value* block) {
  const int lowest = strides.row_stride < 0 ? STRIP_WIDTH - 1 : 0;
#pragma unroll 1
  for (int col = 0; col < cols; col += STRIP_WIDTH) {
#pragma unroll 1
    for (int row = lowest; row < rows; row += STRIP_WIDTH) {
      GLOBAL Output* outside = corner + (row * strides.row_stride + col * strides.col_stride);
      LOCAL Value* inside = block + (row * C_PITCH + col);
      Strip square[STRIP_WIDTH];
#pragma unroll
      for (int i = 0; i < STRIP_WIDTH; ++i) {
        if (!back) fetch_early(outside + (i + STRIP_WIDTH) * strides.col_stride);
        square[i] = back ? LOAD_STRIP(inside + i * strides.row_stride * C_PITCH)
                         : load_values(OUTPUT_TYPE, outside + i * strides.col_stride);
      }
      transpose_square(square);
#pragma unroll
      for (int i = 0; i < STRIP_WIDTH; ++i) {
        if (back) store_values(OUTPUT_TYPE, outside + i * strides.col_stride, square[i]);
        if (!back) STORE_STRIP(square[i], inside + i * strides.row_stride * C_PITCH);
      }
    }
  }
}
#endif

// Copies a block of c to local memory, with zeros beyond its edges, or back.
FUNCTION void move_c(const bool back, const Sizes sizes, GLOBAL Output* matrix, long first_row,
                     long first_col, LOCAL Value* block) {
  const Strides strides = sizes.c;
  const int rows = min(sizes.m - first_row, (long)BLOCK);
  const int cols = min(sizes.n - first_col, (long)COLS);
  GLOBAL Output* corner =
      matrix + (first_row * strides.row_stride + first_col * strides.col_stride);
#if GROUP_SIZE == 1
  if (!back && (rows < BLOCK || cols < COLS)) {
    for (int i = 0; i < BLOCK * C_PITCH; ++i) block[i] = zero();
  }
#if MOVES_SQUARES
  if (abs(strides.row_stride) == 1 && (rows | cols) % STRIP_WIDTH == 0) {
    move_squares(back, strides, corner, rows, cols, block);
    return;
  }
#endif
  const long stride = C_BY_COLUMNS ? strides.row_stride : strides.col_stride;
#pragma unroll 1
  for (int line = 0; line < (C_BY_COLUMNS ? cols : rows); ++line) {
    GLOBAL Output* outside =
        corner + line * (C_BY_COLUMNS ? strides.col_stride : strides.row_stride);
    LOCAL Value* inside = block + line * (C_BY_COLUMNS ? 1 : C_PITCH);
    // The lines are too short for the core to foresee.
    GLOBAL const Output* ahead =
        outside + 4 * (C_BY_COLUMNS ? strides.col_stride : strides.row_stride);
#pragma unroll 1
    for (int i = 0; i < (C_BY_COLUMNS ? BLOCK : COLS) && !back; i += CACHE_LINE / sizeof(Output))
      fetch_soon(ahead + i);
#pragma unroll 8
    for (long i = 0; i < (C_BY_COLUMNS ? rows : cols); ++i) {
      if (back) outside[i * stride] = to_output(inside[i * (C_BY_COLUMNS ? C_PITCH : 1)]);
      if (!back) inside[i * (C_BY_COLUMNS ? C_PITCH : 1)] = from_output(outside[i * stride]);
    }
  }
#else
#pragma unroll 8
  for (uint i = item_index(); i < BLOCK * COLS; i += GROUP_SIZE) {
    const int row = C_BY_COLUMNS ? i % BLOCK : i / COLS, col = C_BY_COLUMNS ? i / BLOCK : i % COLS;
    const bool inside = row < rows && col < cols;
    GLOBAL Output* at = corner + (row * strides.row_stride + col * strides.col_stride);
    if (back && inside) *at = to_output(block[row * C_PITCH + col]);
    if (!back) block[row * C_PITCH + col] = inside ? from_output(*at) : zero();
  }
#endif
}
