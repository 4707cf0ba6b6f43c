// The matrix product at its plainest: an item for each element of c, and no local memory.

#include "common/types.h"
#include "common/arguments.h"
#include "common/matmul.h"

typedef struct {
  MatMulSizes product;
} Sizes;

KERNEL gemm_direct(KERNEL_PARAMETERS) {
  const MatMulSizes shape = sizes.product;
  const long element = (long)group_index() * GROUP_SIZE + item_index();
  const long row = element % shape.m, col = element / shape.m % shape.n;
  const long matrix = element / shape.m / shape.n;
  await_earlier_kernels();
  if (matrix >= shape.batch || !writes_any(row - col, 1, 1)) return;

  const Product product = product_at(matrix, shape, CALL_ARGUMENTS);
  GLOBAL const Input* in_row = product.a + row * shape.a.row;
  GLOBAL const Input* in_col = product.b + col * shape.b.col;
  Value sum = zero();
  for (Index k = 0; k < product.k; ++k) {
    const Value x = from_input(in_row[k * shape.a.col]), y = from_input(in_col[k * shape.b.row]);
    sum = multiply_add(A_CONJUGATED ? conjugate(x) : x, B_CONJUGATED ? conjugate(y) : y, sum);
  }
  // syr2k in a 16-bit type, which cannot hold one product while the other is summed.
  for (Index k = 0; ADDS_MIRROR_IMAGE && k < product.k; ++k) {
    sum = multiply_add(from_input(product.a[col * shape.a.row + k * shape.a.col]),
                       from_input(product.b[k * shape.b.row + row * shape.b.col]), sum);
  }

  GLOBAL Output* to = product.c + (row * shape.c.row + col * shape.c.col);
  const Value result = is_zero(product.beta)
                           ? multiply(product.alpha, sum)
                           : blend(product, sum, as_element(from_output(*to), row - col));
  *to = to_output(as_element(result, row - col));
}
