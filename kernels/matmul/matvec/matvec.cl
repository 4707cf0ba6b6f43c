// The first half of a matrix-vector product: reads the matrix once, along its lines, and leaves
// partial sums in scratch memory for matvec_rows.cl. Its rules are in src/families/matmul/matvec.
//
// A group takes a segment of each of a range of lines. With SPREADS, a line times its own element
// of x is added along the result. With GATHERS, a line times all of x gives one element of the
// result. A symmetric matrix does both, for its triangle and for the mirror image.

#include "common/prelude.h"
#include "common/band.h"
#include "common/chunk.h"
#include "matmul/matvec/line_set.h"
#include "common/run.h"
#include "common/sub_group.h"
#include "matmul/matvec/terms.h"

#define RUN_PITCH (GROUP_SIZE * RUN)
#define NEIGHBOURS 32
#define TEAM (GROUP_SIZE / LINES)

// The product of LINES lines and one run of them.
typedef struct {
  GLOBAL const Input* starts[LINES];
  Value factors[LINES];  // For spreading.
  long first;
  int count;
} Lines;

// Whether the runs at `at` meet no edge. Along a diagonal, neighbouring items decide alike: if they
// took different ways, they would wait for memory once on each.
FUNCTION bool are_whole(const Sizes sizes, const Lines* lines, long at) {
  const long first = at - item_index() % NEIGHBOURS * RUN, last = first + NEIGHBOURS * RUN - 1;
  return lines->count == LINES && at + RUN <= sizes.length &&
         (IS_PLAIN || (last - lines->first <= sizes.lines.below &&
                       lines->first + LINES - 1 - first <= sizes.lines.above));
}

FUNCTION bool are_outside(const Sizes sizes, const Lines* lines, long at) {
  if (IS_PLAIN) return at >= sizes.length;
  return at >= sizes.length || at - (lines->first + lines->count - 1) > sizes.lines.below ||
         lines->first - at - RUN >= sizes.lines.above;
}

// The lines that store their element `i`.
FUNCTION LineSet lines_storing(const Sizes sizes, const Lines* lines, long i) {
  if (IS_PLAIN) return lines_between(0, lines->count);
  const int lowest = max(min(i - sizes.lines.below - lines->first, (long)LINES), 0L);
  const int end = max(min(i + sizes.lines.above + 1 - lines->first, (long)lines->count), 0L);
  return lines_between(lowest, end);
}

// No stride is negative, so in each line the places before this one lie within the matrix's memory.
FUNCTION long end_of_memory(const Sizes sizes) {
  return min(sizes.length, sizes.line_count + max(sizes.lines.below, 0L));
}

// Takes `count` elements of each line. It loads them without asking what is stored, or each load
// would wait for the one before.
FUNCTION void multiply_runs(const bool whole, const int count, const Sizes sizes,
                            const Operands operands, const Lines* lines, long at, Value* spread,
                            Value gathered[LINES]) {
  const long stride = stride_for(A_ACCESS, sizes.lines.row_stride);
  const long x_stride = stride_for(X_ACCESS, sizes.b.row_stride);
  Value runs[LINES][RUN], x[RUN];
#pragma unroll
  for (int l = 0; l < LINES; ++l) {
    if (count == 1) runs[l][0] = from_input(lines->starts[l][at * stride]);
    if (count > 1) load_run(INPUT_TYPE, A_ACCESS, lines->starts[l] + at * stride, stride, runs[l]);
  }
  if (GATHERS && count == 1) x[0] = from_input(operands.b[at * x_stride]);
  if (GATHERS && count > 1) load_run(INPUT_TYPE, X_ACCESS, operands.b + at * x_stride, x_stride, x);
#pragma unroll
  for (int r = 0; r < count; ++r) {
    const LineSet stored = whole ? lines_between(0, LINES) : lines_storing(sizes, lines, at + r);
#pragma unroll
    for (int l = 0; l < LINES; ++l) {
      // What is not stored is left out: a zero in its place could meet an infinity in x.
      if (!has_line(stored, l)) continue;
      const Value element = conjugate_if(sizes.lines.conjugated, runs[l][r]);
      if (SPREADS) spread[r] = multiply_add(element, lines->factors[l], spread[r]);
      if (GATHERS) {
        gathered[l] = multiply_add(conjugate_if(sizes.lines.hermitian, element),
                                   conjugate_if(sizes.b.conjugated, x[r]), gathered[l]);
      }
    }
  }
}

// The item's runs, from `first`.
FUNCTION void multiply_segment(const Sizes sizes, const Operands operands, const Lines* lines,
                               long first, Value spread[][RUN], Value gathered[LINES]) {
#pragma unroll
  for (int step = 0; step < STEPS; ++step) {
    const long at = first + step * RUN_PITCH;
    Value* sums = spread[SPREADS ? step : 0];
    if (are_whole(sizes, lines, at)) {
      multiply_runs(true, RUN, sizes, operands, lines, at, sums, gathered);
    } else if (are_outside(sizes, lines, at)) {
      continue;
    } else if (!IS_PLAIN && at + RUN <= end_of_memory(sizes)) {
      multiply_runs(false, RUN, sizes, operands, lines, at, sums, gathered);
    } else {
#pragma unroll
      for (int r = 0; r < (IS_PLAIN ? RUN : RUN - 1); ++r) {
        if (at + r >= end_of_memory(sizes)) break;
        multiply_runs(false, 1, sizes, operands, lines, at + r, sums + r, gathered);
      }
    }
  }
}

// Adds up the group's sums for each line.
FUNCTION void write_gathered(Value gathered[LINES], int count, LOCAL Value* shares,
                             GLOBAL Value* to) {
#if HAS_SUB_GROUPS
#pragma unroll
  for (int l = 0; l < LINES; ++l) {
    const Value sum = sub_group_sum(gathered[l]);
    if (get_sub_group_local_id() == 0) shares[get_sub_group_id() * LINES + l] = sum;
  }
  group_barrier();
  if (item_index() < count) {
    Value sum = zero();
    for (uint i = 0; i < get_num_sub_groups(); ++i)
      sum = add(sum, shares[i * LINES + item_index()]);
    to[item_index()] = sum;
  }
  group_barrier();
#else
  LOCAL Value* of_teams = shares + LINES * (GROUP_SIZE + 1);
#pragma unroll
  for (int l = 0; l < LINES; ++l) shares[l * (GROUP_SIZE + 1) + item_index()] = gathered[l];
  group_barrier();
  const uint line = item_index() % LINES, member = item_index() / LINES;
  Value sum = zero();
#pragma unroll
  for (int i = 0; i < LINES; ++i)
    sum = add(sum, shares[line * (GROUP_SIZE + 1) + member * LINES + i]);
  of_teams[item_index()] = sum;
  group_barrier();
  if (item_index() < count) {
#pragma unroll 8
    for (int other = 1; other < TEAM; ++other) sum = add(sum, of_teams[other * LINES + line]);
    to[line] = sum;
  }
#endif
}

KERNEL matvec(KERNEL_PARAMETERS) {
  DECLARE_LOCAL_MEMORY(local_memory);
  const Band band = sizes.lines;
  const uint segment = group_index() % (uint)sizes.segments;
  const uint others = group_index() / (uint)sizes.segments;
  const uint range = others % (uint)sizes.ranges, matrix = others / (uint)sizes.ranges;
  const long first = segment * sizes.segment, own_first = first + item_index() * RUN;
  const long end = min(first + sizes.segment, sizes.length);

  await_earlier_kernels();
  const Operands operands = OPERANDS_AT(matrix);
  GLOBAL Value* partials = scratch + matrix * sizes.partials;
  // The lines of the range that have an element in the segment.
  const long first_line = max(range * sizes.range, first - band.below);
  const long end_line =
      depth_of_sums(sizes, operands) == 0
          ? 0
          : min(min((range + 1) * sizes.range, sizes.line_count), end + band.above);

  Value spread[SPREADS ? STEPS : 1][RUN];
  for (int i = 0; i < (SPREADS ? STEPS : 1) * RUN; ++i) spread[i / RUN][i % RUN] = zero();

#pragma unroll 1
  for (long line = first_line; line < end_line; line += LINES) {
    Lines lines;
    lines.first = line;
    lines.count = min(end_line - line, (long)LINES);
    Value gathered[LINES];
#pragma unroll
    for (int l = 0; l < LINES; ++l) {
      const long own = line + (l < lines.count ? l : 0);
      lines.starts[l] =
          operands.a + (own * band.col_stride + (BENDS ? band.col_bend * own * (own + 1) / 2 : 0));
      lines.factors[l] = SPREADS ? conjugate_if(sizes.b.conjugated,
                                                from_input(operands.b[own * sizes.b.row_stride]))
                                 : zero();
      gathered[l] = zero();
    }
    multiply_segment(sizes, operands, &lines, own_first, spread, gathered);
#if GATHERS
    write_gathered(gathered, lines.count, (LOCAL Value*)local_memory,
                   partials + (sizes.gathered_start + segment * sizes.gathered_pitch + line));
#endif
  }

  if (!SPREADS || first_line >= end_line) return;
#pragma unroll
  for (int i = 0; i < STEPS * RUN; ++i) {
    const long at = own_first + i / RUN * RUN_PITCH + i % RUN;
    if (at < end)
      partials[range * sizes.spread_pitch + at] = spread[SPREADS ? i / RUN : 0][i % RUN];
  }
}
