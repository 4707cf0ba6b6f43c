// Householder's QR of a panel of any size, by one group that leaves it in memory. Its rules are in
// src/families/factor.

#include "factor/matrix.h"
#include "factor/reflector.h"

// A reflector is applied to so many columns at once, each by LANES items.
#define COLS SMALLER(GROUP_SIZE, 4)
#define LANES (GROUP_SIZE / COLS)
// Sums are kept in parts, so that a CPU can work on several at once and their errors grow slowly.
#define PARTS 8

// An item's share of the product of two columns below row j. The first is conjugated.
FUNCTION Value product_below(const Sizes sizes, const Operands operands, int j, int col, Real scale,
                             Real other_scale, int lane, int lanes) {
  const int m = sizes.m;
  Value parts[PARTS];
#pragma unroll
  for (int i = 0; i < PARTS; ++i) parts[i] = zero();
  int row = j + 1 + lane;
#define TERM(row, sum) \
  multiply_add(conjugate(times_real(scale, A(row, j))), times_real(other_scale, A(row, col)), sum)
  for (; row + (PARTS - 1) * lanes < m; row += PARTS * lanes) {
#pragma unroll
    for (int i = 0; i < PARTS; ++i) parts[i] = TERM(row + i * lanes, parts[i]);
  }
  Value sum = zero();
  for (; row < m; row += lanes) sum = TERM(row, sum);
#pragma unroll
  for (int i = 0; i < PARTS; ++i) sum = add(sum, parts[i]);
  return sum;
}

KERNEL qr_in_memory(KERNEL_PARAMETERS) {
  DECLARE_LOCAL_MEMORY(local_memory);
  LOCAL Value* exchange = (LOCAL Value*)local_memory;
  const int item = item_index(), m = sizes.m, n = sizes.n;

  await_earlier_kernels();
  const Operands operands = OPERANDS_AT(group_index());
#pragma unroll 1
  for (int j = 0; j < min(m, n); ++j) {
    const Value alpha = A(j, j);
    Real size = 0;
    for (int row = j + 1 + item; row < m; row += GROUP_SIZE) size += magnitude(A(row, j));
    size = real_part(sum_of_items(from_real(size), GROUP_SIZE, 1, exchange));
    const int exponent = exponent_for(size + magnitude(alpha));
    const Real scale = ldexp((Real)1, exponent);
    const Value squares =
        sum_of_items(product_below(sizes, operands, j, j, scale, scale, item, GROUP_SIZE),
                     GROUP_SIZE, 1, exchange);
    Reflector reflector = reflector_of(alpha, size, real_part(squares), exponent);
    for (int row = j + 1 + item; row < m; row += GROUP_SIZE) {
      A(row, j) = multiply(times_real(scale, A(row, j)), reflector.inverse);
    }
    if (item == 0) {
      A(j, j) = reflector.diagonal;
      operands.tau[j * sizes.tau.row_stride] = reflector.tau;
    }
    reflector.inverse = one();  // The column is the vector itself now.
    global_memory_barrier();

#pragma unroll 1
    for (int first = j + 1; first < n; first += COLS) {
      const int col = min(first + item / LANES, n - 1), lane = item % LANES;
      const Value top = A(j, col);
      const Value product = sum_of_items(product_below(sizes, operands, j, col, 1, 1, lane, LANES),
                                         LANES, 1, exchange);
      const Value change = change_by(reflector, top, product);
      if (first + item / LANES < n && !is_zero(reflector.tau)) {
        if (lane == 0) A(j, col) = add(top, change);
        for (int row = j + 1 + lane; row < m; row += LANES) {
          A(row, col) = multiply_add(A(row, j), change, A(row, col));
        }
      }
    }
    global_memory_barrier();
  }
}
