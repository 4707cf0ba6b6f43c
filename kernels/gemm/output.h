// Writes finished sums to c, C_VECTOR rows at a time.

#define C_VALUE_BYTES (C_VECTOR * (int)sizeof(Value))
#define C_OUTPUT_BYTES (C_VECTOR * (int)sizeof(Output))

FUNCTION Chunk add_sums(Chunk sums, Chunk more) {
#pragma unroll
  for (int i = 0; i < C_VECTOR; ++i) sums.values[i] = add(sums.values[i], more.values[i]);
  return sums;
}

FUNCTION void write_result(const Product product, const MatMulSizes sizes, Index row, Index col,
                           Chunk sums) {
  const Index row_stride = C_VECTOR > 1 ? 1 : (Index)sizes.c.row;
  GLOBAL Output* to = product.c + (row * row_stride + col * (Index)sizes.c.col);
  if (is_zero(product.beta)) {
#pragma unroll
    for (int i = 0; i < C_VECTOR; ++i) sums.values[i] = multiply(product.alpha, sums.values[i]);
  } else {
    const Chunk old = load_global(to, C_OUTPUT_BYTES);
#pragma unroll
    for (int i = 0; i < C_VECTOR; ++i) {
      sums.values[i] = blend(product, sums.values[i], output_in(old, i));
    }
  }
  store_global(to, as_outputs(sums, C_VECTOR), C_OUTPUT_BYTES);
}
