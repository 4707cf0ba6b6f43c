// Writes finished sums to global memory, C_VECTOR rows at a time.

#define C_VALUE_BYTES (C_VECTOR * (int)sizeof(Value))
#define C_OUTPUT_BYTES (C_VECTOR * (int)sizeof(Output))

// Callers branch on the way once, around their loops, so that the loops hold no branches.
enum StoreMode {
  OVERWRITE,  // Beta is zero, so c is not read.
  BLEND,
  PARTIAL,  // k is split: unscaled sums go to a tight m x n matrix in scratch memory.
};

// The output, from some element on.
typedef struct {
  Product product;
  GLOBAL Value* partial;
  Index rows, cols;  // That remain.
  Index row_stride, col_stride, partial_stride;
} Corner;

FUNCTION enum StoreMode store_mode_of(const Product product, bool is_split) {
  return is_split ? PARTIAL : is_zero(product.beta) ? OVERWRITE : BLEND;
}

FUNCTION Corner corner_at(const Product product, const MatMulSizes sizes, GLOBAL Value* partial,
                          Index row, Index col) {
  Corner corner;
  corner.row_stride = C_VECTOR > 1 ? 1 : (Index)sizes.c.row;
  corner.col_stride = sizes.c.col;
  corner.partial_stride = sizes.m;
  corner.rows = (Index)sizes.m - row;
  corner.cols = (Index)sizes.n - col;
  corner.product = product;
  corner.product.c += row * corner.row_stride + col * corner.col_stride;
  corner.partial = partial + (row + (long)col * corner.partial_stride);
  return corner;
}

FUNCTION Chunk add_sums(Chunk sums, Chunk more) {
#pragma unroll
  for (int i = 0; i < C_VECTOR; ++i) sums.values[i] = add(sums.values[i], more.values[i]);
  return sums;
}

// Skips a chunk that lies outside the matrix.
FUNCTION void write_chunk(const Corner corner, enum StoreMode mode, int row, int col, Chunk sums) {
  const Index below = corner.cols - corner.rows + row - col;  // A triangle's matrix is square.
  const bool inside = row < corner.rows && col < corner.cols && writes_any(below, 1, 1);
  if (mode == PARTIAL) {
    GLOBAL Value* to = corner.partial + col * corner.partial_stride + row;
    if (inside) store_global(to, sums, C_VALUE_BYTES);
    return;
  }
  GLOBAL Output* to = corner.product.c + col * corner.col_stride + row * corner.row_stride;
  const Chunk old = mode == BLEND && inside ? load_global(to, C_OUTPUT_BYTES) : zero_chunk();
#pragma unroll
  for (int i = 0; i < C_VECTOR; ++i) {
    const Value result =
        mode == BLEND ? blend(corner.product, sums.values[i], as_element(output_in(old, i), below))
                      : multiply(corner.product.alpha, sums.values[i]);
    sums.values[i] = as_element(result, below);
  }
  if (inside) store_global(to, as_outputs(sums, C_VECTOR), C_OUTPUT_BYTES);
}
