// The factors of a product whose a is decoded straight from global memory.

#define CODES GLOBAL
#include "matmul/quantized/runs.h"
#include "matmul/quantized/scales.h"

FUNCTION Run run_at(const Sizes sizes, const Operands operands, Index row, Index index) {
  GLOBAL const uchar* line = (GLOBAL const uchar*)operands.a + row * (Index)sizes.a.row_stride;
  Run run = run_in(line, A_ACCESS_BYTES > 0 ? index : index * (Index)sizes.a.col_stride);
  if (A_SCALES) run.scale = scale_of_a(sizes, operands, row, index * RUN);
  return run;
}

// For fp8 or i8 that is strided, or whose last run may be short. Codes past k are 0.
FUNCTION uint gathered_code(const Sizes sizes, const Run run, Index index, int i) {
  return index * RUN + i < sizes.k ? run.codes[i * (Index)sizes.a.col_stride] : 0;
}

// Both indices lie within b.
FUNCTION float unscaled_b(const Sizes sizes, const Operands operands, Index k, Index col) {
  return load_value(
      B_TYPE, operands.b,
      k * (B_ADJACENT ? 1 : (Index)sizes.b.row_stride) + col * (Index)sizes.b.col_stride);
}

FUNCTION float element_of_b(const Sizes sizes, const Operands operands, Index k, Index col) {
  return unscaled_b(sizes, operands, k, col) * scale_of_b(sizes, operands, col, k);
}
