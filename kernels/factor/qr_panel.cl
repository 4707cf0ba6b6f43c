// Householder's QR of a panel that is held in registers. Its rules are in src/families/factor.
//
// An item holds ITEM_ROWS elements of one column: those of its slice, which is every SLICES-th row.
// A step needs only one sum over the rows, which gives the column's norm and its products with all
// others together. It guesses the column's scale from the last one's, and is repeated if that was
// far off. Groups may share a tall panel.

#include "factor/matrix.h"
#include "factor/mailbox.h"
#include "factor/reflector.h"

#define SLICES (GROUP_SIZE / WIDTH)
#define TOP_ROWS \
  ((WIDTH + SLICES - 1) / SLICES)  // Only so many of an item's may meet the diagonal.
// The sums: a product for each column, and then these.
#define SIZE WIDTH
#define SQUARES (WIDTH + 1)
#define SUMS (WIDTH + 2)

// Of the same sum in each of several lists.
FUNCTION Value total_of(LOCAL const Value* sum, int lists) {
  Value even = zero(), odd = zero();
#pragma unroll 4
  for (int list = 0; list + 1 < lists; list += 2) {
    even = add(even, sum[list * SUMS]);
    odd = add(odd, sum[(list + 1) * SUMS]);
  }
  return add(lists % 2 != 0 ? add(even, sum[(lists - 1) * SUMS]) : even, odd);
}

KERNEL qr_panel(KERNEL_PARAMETERS) {
  DECLARE_LOCAL_MEMORY(local_memory);
  LOCAL Value* columns = (LOCAL Value*)local_memory;  // The scaled x of two steps, in turn.
  LOCAL Value* partials = columns + 2 * SLICES * ITEM_ROWS;
  LOCAL Value* totals = partials + SLICES * SUMS;
  LOCAL Value* top_row = totals + SUMS;
  LOCAL Value* posted = top_row + SUMS;  // Each group's sums, and then the top row.
  const int item = item_index(), col = item % WIDTH, slice = item / WIDTH;
  const int part = COOPERATES ? group_index() : 0;
  const int m = sizes.m, n = sizes.n, first_row = part * SLICES * ITEM_ROWS + slice;

  await_earlier_kernels();
  const Operands operands = OPERANDS_AT(COOPERATES ? 0 : group_index());
  Value own[ITEM_ROWS];
#pragma unroll
  for (int r = 0; r < ITEM_ROWS; ++r) {
    const int row = first_row + r * SLICES;
    own[r] = row < m && col < n ? A(row, col) : zero();
  }

  // A column becomes its reflector's vector only when it is stored.
  Real own_scale = 0;
  Value own_inverse = zero();
  int j = 0, exponent = 0;
  bool is_repeat = false;
#pragma unroll 1
  for (uint round = 0; j < min(m, n); ++round) {
    const Real scale = ldexp((Real)1, exponent);
    LOCAL Value* x = columns + (round % 2 * SLICES + slice) * ITEM_ROWS;
    if (col == j) {
      Real magnitudes[2], squares[2];  // Of the even and the odd rows, whose sums can overlap.
      magnitudes[0] = magnitudes[1] = squares[0] = squares[1] = 0;
#pragma unroll
      for (int r = 0; r < ITEM_ROWS; ++r) {
        const Value below = r >= TOP_ROWS || first_row + r * SLICES > j ? own[r] : zero();
        x[r] = times_real(scale, below);
        magnitudes[r % 2] += magnitude(below);
        squares[r % 2] += squared(times_real(scale, below));
      }
      partials[slice * SUMS + SIZE] = from_real(magnitudes[0] + magnitudes[1]);
      partials[slice * SUMS + SQUARES] = from_real(squares[0] + squares[1]);
    }
    group_barrier();
    Value products[2];
    products[0] = products[1] = zero();
#pragma unroll
    for (int r = 0; r < ITEM_ROWS; ++r) {
      const int row = first_row + r * SLICES;
      if (r < TOP_ROWS && row == j) top_row[col] = own[r];
      if (r >= TOP_ROWS || row > j)
        products[r % 2] = multiply_add(conjugate(x[r]), own[r], products[r % 2]);
    }
    partials[slice * SUMS + col] = add(products[0], products[1]);
    group_barrier();
#if COOPERATES
    const int groups = sizes.groups, count = (groups + 1) * SUMS;
    for (int i = item; i < SUMS; i += GROUP_SIZE) {
      post(scratch, round, count, part * SUMS + i, total_of(partials + i, SLICES));
      if (part == 0) post(scratch, round, count, groups * SUMS + i, top_row[i % WIDTH]);
    }
    receive_all(scratch, round, count, posted);
    for (int i = item; i < SUMS; i += GROUP_SIZE) totals[i] = total_of(posted + i, groups);
    LOCAL const Value* top = posted + groups * SUMS;
#else
    for (int i = item; i < SUMS; i += GROUP_SIZE) totals[i] = total_of(partials + i, SLICES);
    LOCAL const Value* top = top_row;
#endif
    group_barrier();

    const Real size = real_part(totals[SIZE]), whole = size + magnitude(top[j]);
    is_repeat = !is_repeat && whole > 0 && !(scale * whole >= 0x1p-8f && scale * whole <= 16);
    if (is_repeat) {
      exponent = exponent_for(whole);
    } else {
      const Reflector reflector = reflector_of(top[j], size, real_part(totals[SQUARES]), exponent);
      const Value change = change_by(reflector, top[col], totals[col]);
      const Value factor = multiply(reflector.inverse, change);
      if (col == j) {
        own_scale = scale;
        own_inverse = reflector.inverse;
        if (first_row == 0) operands.tau[j * sizes.tau.row_stride] = reflector.tau;
#pragma unroll
        for (int r = 0; r < SMALLER(TOP_ROWS, ITEM_ROWS); ++r) {
          if (first_row + r * SLICES == j) own[r] = reflector.diagonal;
        }
      } else if (col > j && !is_zero(reflector.tau)) {
#pragma unroll
        for (int r = 0; r < ITEM_ROWS; ++r) {
          const int row = first_row + r * SLICES;
          if (r < TOP_ROWS && row == j) own[r] = add(own[r], change);
          if (r >= TOP_ROWS || row > j) own[r] = multiply_add(x[r], factor, own[r]);
        }
      }
      ++j;
    }
  }

#pragma unroll
  for (int r = 0; r < ITEM_ROWS; ++r) {
    const int row = first_row + r * SLICES;
    if (row >= m || col >= n) continue;
    A(row, col) = row > col ? multiply(times_real(own_scale, own[r]), own_inverse) : own[r];
  }
}
