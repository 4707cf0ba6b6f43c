// Writes a tile's sums to global memory, C_VECTOR rows at a time.

#define C_VALUE_BYTES (C_VECTOR * (int)sizeof(Value))
#define C_OUTPUT_BYTES (C_VECTOR * (int)sizeof(Output))

// Whether c's rows are contiguous. Partial sums then lie by rows too.
#ifndef C_BY_ROWS
#define C_BY_ROWS 0
#endif

// Callers branch on the mode once, around their loops, so that the loops hold no branches.
enum StoreMode {
  OVERWRITE,  // The epilogue does not read c.
  BLEND,
  PARTIAL,  // k is split: bare sums go to a tight m x n matrix in scratch memory.
};

// The output, from some element on.
typedef struct {
  Operands operands;
  GLOBAL Output* c;
  GLOBAL Value* partial;
  Index row, col;    // Of that element.
  Index rows, cols;  // That remain.
  Index row_stride, col_stride, partial_stride;
} Corner;

FUNCTION enum StoreMode store_mode_of(const Operands operands, bool is_split) {
  return is_split ? PARTIAL : needs_old(operands) ? BLEND : OVERWRITE;
}

FUNCTION Corner corner_at(const Sizes sizes, const Operands operands, GLOBAL Value* partial,
                          Index row, Index col) {
  Corner corner;
  corner.operands = operands;
  corner.row = row;
  corner.col = col;
  corner.row_stride = C_VECTOR > 1 ? 1 : (Index)sizes.c.row_stride;
  corner.col_stride = sizes.c.col_stride;
  corner.partial_stride = C_BY_ROWS ? sizes.n : sizes.m;
  corner.rows = (Index)sizes.m - row;
  corner.cols = (Index)sizes.n - col;
  corner.c = operands.c + (row * corner.row_stride + col * corner.col_stride);
  corner.partial =
      partial + ((C_BY_ROWS ? col : row) + (long)(C_BY_ROWS ? row : col) * corner.partial_stride);
  return corner;
}

FUNCTION Chunk add_sums(Chunk sums, Chunk more) {
#pragma unroll
  for (int i = 0; i < C_VECTOR; ++i) {
    sums = with_whole_value(sums, i, add(whole_value_in(sums, i), whole_value_in(more, i)));
  }
  return sums;
}

FUNCTION bool is_inside(const Corner corner, int row, int col) {
  return row < corner.rows && col < corner.cols &&
         writes_any(corner.row - corner.col + row - col, 1, 1);
}

FUNCTION GLOBAL Output* address_of(const Corner corner, int row, int col) {
  return corner.c + col * corner.col_stride + row * corner.row_stride;
}

// A compiler cannot move a load of c past a store to it. So a caller with many chunks reads this
// many before it writes any, and waits for memory once for them all.
#define CHUNKS_IN_FLIGHT SMALLER(64 / C_OUTPUT_BYTES, 8)

FUNCTION Chunk old_chunk(const Corner corner, enum StoreMode mode, int row, int col) {
  GLOBAL const Output* from = address_of(corner, row, col);
  return mode == BLEND && is_inside(corner, row, col) ? load_global(from, C_OUTPUT_BYTES)
                                                      : zero_chunk();
}

// Skips a chunk that lies outside the matrix.
FUNCTION void replace_chunk(const Sizes sizes, const Corner corner, enum StoreMode mode, int row,
                            int col, Chunk sums, Chunk old) {
  const bool inside = is_inside(corner, row, col);
  if (mode == PARTIAL) {
    GLOBAL Value* to =
        corner.partial + (C_BY_ROWS ? row : col) * corner.partial_stride + (C_BY_ROWS ? col : row);
    if (inside) store_global(to, sums, C_VALUE_BYTES);
    return;
  }
  GLOBAL Output* to = address_of(corner, row, col);
  Chunk results = zero_chunk();
#pragma unroll
  for (int i = 0; i < C_VECTOR; ++i) {
    results = with_value(
        OUTPUT_TYPE, results, i,
        finished(sizes, corner.operands, whole_value_in(sums, i), value_in(OUTPUT_TYPE, old, i),
                 mode == BLEND, corner.row + row + i, corner.col + col));
  }
  if (inside) store_global(to, results, C_OUTPUT_BYTES);
}

FUNCTION void write_chunk(const Sizes sizes, const Corner corner, enum StoreMode mode, int row,
                          int col, Chunk sums) {
  replace_chunk(sizes, corner, mode, row, col, sums, old_chunk(corner, mode, row, col));
}
