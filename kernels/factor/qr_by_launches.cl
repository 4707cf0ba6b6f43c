// Householder's QR of a tall panel, with a launch for each column. A group's record has the
// products of its rows of that column with each other column, the column's size and its squares.
// Each group scales by its own size. Its rules are in src/families/factor.

#include "factor/matrix.h"
#include "factor/launches.h"
#include "factor/reflector.h"

#define LANES (GROUP_SIZE / COLS)  // The items that sum for one column.
#define SIZE COLS
#define SQUARES (COLS + 1)

FUNCTION Value times_power(Value x, int exponent) {
  return from_parts(ldexp(real_part(x), exponent), ldexp(imaginary_part(x), exponent));
}

FUNCTION Real sum_of_group(Real own, LOCAL Value* exchange) {
  const Value of_sixteen = sum_of_items(from_real(own), 16, 1, exchange);
  return real_part(sum_of_items(of_sixteen, GROUP_SIZE / 16, 16, exchange));
}

KERNEL qr_by_launches(KERNEL_PARAMETERS) {
  DECLARE_LOCAL_MEMORY(local_memory);
  LOCAL Value* changes = (LOCAL Value*)local_memory;
  LOCAL Value* exchange = changes + COLS;
  const int item = item_index(), col = item / LANES, lane = item % LANES, n = sizes.n;
  const int next = sizes.repeat, j = next - 1, heard = j >= 0 ? sizes.groups : 0;
  const bool leads = group_index() == 0;
  GLOBAL const Value* left = records_of(sizes, scratch, next + 1);
  GLOBAL const Value* top = left + sizes.groups * RECORD;

  await_earlier_kernels();
  const Operands operands = OPERANDS_AT(0);
  Real size = 0, squares = 0;
  for (int g = item; g < heard; g += GROUP_SIZE) size += real_part(left[g * RECORD + SIZE]);
  size = sum_of_group(size, exchange);
  const Value alpha = j >= 0 ? top[j] : zero();
  const int exponent = exponent_for(size + magnitude(alpha));
  Value product = zero();
  for (int g = lane; g < heard; g += LANES) {
    const int step = exponent - exponent_for(real_part(left[g * RECORD + SIZE]));
    if (col > j && col < n) product = add(product, times_power(left[g * RECORD + col], step));
    if (col == 0) squares += ldexp(real_part(left[g * RECORD + SQUARES]), 2 * step);
  }
  product = sum_of_items(product, LANES, 1, exchange);
  const Reflector reflector = reflector_of(alpha, size, sum_of_group(squares, exchange), exponent);
  const bool reflects = j >= 0 && !is_zero(reflector.tau);
  if (reflects && lane == 0 && col >= j && col < n) {
    changes[col] = change_by(reflector, top[col], product);
    if (leads) A(j, col) = col == j ? reflector.diagonal : add(top[col], changes[col]);
  }
  if (j >= 0 && leads && item == 0) operands.tau[j * sizes.tau.row_stride] = reflector.tau;
  global_memory_barrier();

  size = 0;
  for (int row = first_row_of(sizes) + item; row < end_row_of(sizes); row += GROUP_SIZE) {
    if (reflects && row > j) {
      const Value v = multiply(times_power(A(row, j), exponent), reflector.inverse);
      A(row, j) = v;
      add_multiple(sizes, operands, row, j, v, changes);
    }
    if (next < n && row > next) size += magnitude(A(row, next));
  }
  size = sum_of_group(size, exchange);
  const Real scale = ldexp((Real)1, exponent_for(size));
  const bool sums = col >= next && col < n;
  product = zero();
  for (int row = max(first_row_of(sizes), next + 1) + lane; sums && row < end_row_of(sizes);
       row += LANES) {
    product = multiply_add(conjugate(times_real(scale, A(row, next))),
                           times_real(col == next ? scale : 1, A(row, col)), product);
  }
  product = sum_of_items(product, LANES, 1, exchange);
  if (sums && lane == 0) {
    GLOBAL Value* records = records_of(sizes, scratch, next);
    records[group_index() * RECORD + (col == next ? SQUARES : col)] = product;
    if (col == next) records[group_index() * RECORD + SIZE] = from_real(size);
    if (leads) records[sizes.groups * RECORD + col] = A(next, col);
  }
}
