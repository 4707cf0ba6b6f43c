// A matrix-vector product with a narrow band, whose lines are too short for matvec.cl's segments.
// Each item finishes one element of the result. Its rules are in src/families/matmul/matvec.
//
// SPREADS and GATHERS are as in matvec.cl. A symmetric band is read once for each. Loads stay apart
// from their use, so that LINES of them are in flight.

#include "common/prelude.h"
#include "common/band.h"
#include "matmul/matvec/line_set.h"
#include "matmul/matvec/terms.h"

// The bounds may lie beyond the LINES lines.
FUNCTION LineSet own_lines_between(int least, int end) {
  return lines_between(min(max(least, 0), LINES), min(max(end, 0), LINES));
}

FUNCTION void load_across(const LineSet stored, GLOBAL const Input* from, long pitch,
                          Input to[LINES]) {
#pragma unroll
  for (int l = 0; l < LINES; ++l, from += pitch) {
    if (has_line(stored, l)) to[l] = *from;
  }
}

FUNCTION Value add_term(const Sizes sizes, bool conjugated, Input element, Input x, Value sum) {
  return multiply_add(conjugate_if(conjugated, from_input(element)),
                      conjugate_if(sizes.b.conjugated, from_input(x)), sum);
}

// A team goes through the same lines together, so that its loads are adjacent.
FUNCTION Value spread_into(const Sizes sizes, const Operands operands, Index row) {
  const Index below = sizes.lines.below, above = sizes.lines.above;
  const long pitch = sizes.lines.col_stride, x_stride = X_IS_ADJACENT ? 1 : sizes.b.row_stride;
  const Index first = max(row - below, (Index)0);
  const Index end = min(row + above + 1, (Index)sizes.line_count);
  Value sum = zero();
  for (Index line = row - below - (Index)(item_index() % TEAM); line < end; line += LINES) {
    const LineSet stored = own_lines_between(first - line, end - line);
    Input elements[LINES], x[LINES];
    load_across(stored, operands.a + (row + line * pitch), pitch, elements);
    load_across(stored, operands.b + line * x_stride, x_stride, x);
#pragma unroll
    for (int l = 0; l < LINES; ++l) {
      if (has_line(stored, l))
        sum = add_term(sizes, sizes.lines.conjugated, elements[l], x[l], sum);
    }
  }
  return sum;
}

// A team member's part of the sums along LINES lines.
FUNCTION void gather_lines(const Sizes sizes, const Operands operands, Index line, Index member,
                           Value sums[LINES]) {
  const Index below = sizes.lines.below, above = sizes.lines.above;
  const long pitch = sizes.lines.col_stride, x_stride = X_IS_ADJACENT ? 1 : sizes.b.row_stride;
  const bool conjugated = sizes.lines.conjugated != sizes.lines.hermitian;
  const Index lines = min((Index)sizes.line_count - line, (Index)LINES);
  const Index end = min(line + lines + below, (Index)sizes.length);
  for (Index at = max(line - above, (Index)0) + member; at < end; at += TEAM) {
    const LineSet stored = own_lines_between(at - line - below, min(at - line + above + 1, lines));
    const Input x = operands.b[at * x_stride];
    Input elements[LINES];
    load_across(stored, operands.a + (at + line * pitch), pitch, elements);
#pragma unroll
    for (int l = 0; l < LINES; ++l) {
      if (has_line(stored, l)) sums[l] = add_term(sizes, conjugated, elements[l], x, sums[l]);
    }
  }
}

// A team shares the lines of its members, and hands each the parts of its sum.
FUNCTION Value gather_into(const Sizes sizes, const Operands operands, Index row,
                           LOCAL Value* shares) {
  const int member = item_index() % TEAM;
#pragma unroll 1
  for (int block = 0; block < TEAM; block += LINES) {
    Value sums[LINES];
#pragma unroll
    for (int l = 0; l < LINES; ++l) sums[l] = zero();
    if (depth_of_sums(sizes, operands) > 0 && row - member + block < (Index)sizes.line_count) {
      gather_lines(sizes, operands, row - member + block, member, sums);
    }
    LOCAL Value* own = shares + (item_index() - member + block) * (TEAM + 1) + member;
#pragma unroll
    for (int l = 0; l < LINES; ++l) own[l * (TEAM + 1)] = sums[l];
  }
  group_barrier();
  Value sum = zero();
#pragma unroll
  for (int other = 0; other < TEAM; ++other) {
    sum = add(sum, shares[item_index() * (TEAM + 1) + other]);
  }
  return sum;
}

KERNEL matvec_band(KERNEL_PARAMETERS) {
  DECLARE_LOCAL_MEMORY(local_memory);
  const uint groups = (sizes.m + GROUP_SIZE - 1) / GROUP_SIZE;
  const uint matrix = group_index() / groups;
  const Index row = (Index)(group_index() % groups) * GROUP_SIZE + item_index();

  await_earlier_kernels();
  const Operands operands = OPERANDS_AT(matrix);
  Value sum = GATHERS ? gather_into(sizes, operands, row, (LOCAL Value*)local_memory) : zero();
  if (row >= sizes.m) return;
  if (depth_of_sums(sizes, operands) > 0) {
    if (SPREADS) sum = add(sum, spread_into(sizes, operands, row));
    if (!holds_diagonal(sizes.lines)) sum = add(sum, term_at(sizes, operands, row, row));
  }
  if (sizes.stages) {
    scratch[matrix * sizes.partials + row] = sum;
  } else {
    store_result(sizes, operands, sum, row, 0);
  }
}
