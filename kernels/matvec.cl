// The first half of a matrix-vector product: reads the matrix once, along its lines, and leaves
// partial sums in scratch memory for matvec_rows.cl. Its rules are in families/matvec.cpp.
//
// A group takes a segment of each of a range of lines. With SPREADS, a line times its own element
// of x is added along the result. With GATHERS, a line times all of x gives one element of the
// result. A symmetric matrix does both, for its triangle and for the mirror image.

#include "types.h"
#include "arguments.h"
#include "arithmetic.h"
#include "band.h"
#include "chunk.h"
#if GROUP_SIZE == 1
#include "cpu_hints.h"
#endif
#include "matmul.h"
#include "run.h"
#include "matvec_sizes.h"

#define RUN_PITCH (GROUP_SIZE * RUN)
// A CPU keeps a vector of sums for each line. It sums edges apart, in a last lane, or its compiler
// would tear the vector up.
#define VECTOR_LANES (GROUP_SIZE == 1 ? RUN : 1)
#define LANES (GROUP_SIZE == 1 ? RUN + 1 : 1)
#define TEAM (GROUP_SIZE / LINES)

// The product of LINES lines and one run of them.
typedef struct {
  GLOBAL const Input* starts[LINES];
  Value factors[LINES];  // For spreading.
  long first;
  int count;
} Lines;

FUNCTION void multiply_element(const Sizes sizes, Value element, Value factor, Value x,
                               Value* spread, Value* gathered) {
  element = conjugate_if(sizes.lines.conjugated, element);
  if (SPREADS) *spread = multiply_add(element, factor, *spread);
  if (GATHERS) *gathered = multiply_add(conjugate_if(sizes.lines.hermitian, element), x, *gathered);
}

// Whether the runs at `at` meet no edge.
FUNCTION bool are_whole(const Sizes sizes, const Lines* lines, long at) {
  return lines->count == LINES && at + RUN <= sizes.length &&
         at + RUN - 1 - lines->first <= sizes.lines.below &&
         lines->first + LINES - 1 - at <= sizes.lines.above;
}

FUNCTION void multiply_whole_runs(const Sizes sizes, const Product product, const Lines* lines,
                                  long at, Value spread[RUN], Value gathered[LINES][LANES]) {
  const long stride = stride_for(A_ACCESS, sizes.lines.row_stride);
  const long x_stride = stride_for(X_ACCESS, sizes.shape.b.row);
  Value x[RUN];
  Value runs[LINES][RUN];
#pragma unroll
  for (int l = 0; l < LINES; ++l) {
    load_run(A_ACCESS, lines->starts[l] + at * stride, stride, runs[l]);
  }
  if (GATHERS) load_run(X_ACCESS, product.b + at * x_stride, x_stride, x);
  Value sums[RUN];
#pragma unroll
  for (int r = 0; r < RUN; ++r) sums[r] = SPREADS ? spread[r] : zero();
#pragma unroll
  for (int i = 0; i < LINES * RUN; ++i) {
    const int l = i / RUN, r = i % RUN;
    multiply_element(sizes, runs[l][r], lines->factors[l],
                     GATHERS ? conjugate_if(sizes.x_conjugated, x[r]) : zero(), &sums[r],
                     &gathered[l][r % VECTOR_LANES]);
  }
#pragma unroll
  for (int r = 0; r < RUN && SPREADS; ++r) spread[r] = sums[r];
}

FUNCTION void multiply_edge(const Sizes sizes, const Product product, const Lines* lines, long at,
                            Value spread[RUN], Value gathered[LINES][LANES]) {
  const Band band = sizes.lines;
  const long last_line = lines->first + lines->count - 1;
  if (at >= sizes.length || at - last_line > band.below || lines->first - at - RUN >= band.above) {
    return;
  }
  const long stride = stride_for(A_ACCESS, band.row_stride);
  const long x_stride = stride_for(X_ACCESS, sizes.shape.b.row);

  // What is not stored is left out: a zero in its place could meet an infinity in x.
#if GROUP_SIZE == 1
#pragma unroll 1
#else
#pragma unroll
#endif
  for (int r = 0; r < RUN; ++r) {
    const long i = at + r;
    if (i >= sizes.length) continue;
    const int lowest = max(min(i - band.below - lines->first, (long)LINES), 0L);
    const int end = max(min(i + band.above + 1 - lines->first, (long)lines->count), 0L);
    const Value own_x =
        GATHERS ? conjugate_if(sizes.x_conjugated, from_input(product.b[i * x_stride])) : zero();
    // All loads come first, or each would wait for the one before.
    Value elements[LINES];
#pragma unroll
    for (int l = 0; l < LINES; ++l) {
      elements[l] = zero();
      if (l >= lowest && l < end) elements[l] = from_input(lines->starts[l][i * stride]);
    }
#pragma unroll
    for (int l = 0; l < LINES; ++l) {
      if (l < lowest || l >= end) continue;
      multiply_element(sizes, elements[l], lines->factors[l], own_x, &spread[r],
                       &gathered[l][LANES - 1]);
    }
  }
}

// The item's runs, from `first` to `end`.
FUNCTION void multiply_segment(const Sizes sizes, const Product product, const Lines* lines,
                               long first, long end, Value spread[][RUN],
                               Value gathered[LINES][LANES]) {
#if GROUP_SIZE == 1
  // The loop over whole runs is kept short, so that the core sees many of its loads at once.
  const long whole_end = min(end, lines->first + sizes.lines.below + 1);
  long step = max(lines->first - sizes.lines.above - first, 0L) / RUN;
#pragma unroll 1
  for (int i = 0; i < AHEAD && A_ACCESS != STRIDED; i += CACHE_LINE / sizeof(Input)) {
    // The starts of the next lines.
#pragma unroll
    for (int l = 0; l < LINES; ++l)
      fetch_early(lines->starts[l] + (LINES * sizes.lines.col_stride + first + step * RUN + i));
  }
  while (first + step * RUN < min(end, lines->first + LINES + sizes.lines.below)) {
    if (!are_whole(sizes, lines, first + step * RUN)) {
      multiply_edge(sizes, product, lines, first + step * RUN, spread[SPREADS ? step : 0],
                    gathered);
      ++step;
      continue;
    }
#pragma unroll 1
    do {
#pragma unroll
      for (int l = 0; l < LINES && A_ACCESS != STRIDED; ++l)
        fetch_soon(lines->starts[l] + (first + step * RUN + AHEAD));
      multiply_whole_runs(sizes, product, lines, first + step * RUN, spread[SPREADS ? step : 0],
                          gathered);
    } while (first + (++step + 1) * RUN <= whole_end);
  }
#else
#pragma unroll
  for (int step = 0; step < STEPS; ++step) {
    const long at = first + step * RUN_PITCH;
    if (are_whole(sizes, lines, at)) {
      multiply_whole_runs(sizes, product, lines, at, spread[SPREADS ? step : 0], gathered);
    } else {
      multiply_edge(sizes, product, lines, at, spread[SPREADS ? step : 0], gathered);
    }
  }
#endif
}

// Adds up the group's sums for each line.
FUNCTION void write_gathered(Value gathered[LINES][LANES], int count, LOCAL Value* shares,
                             GLOBAL Value* to) {
#if GROUP_SIZE == 1
#pragma unroll
  for (int i = 0; i < LINES * RUN; ++i) shares[i] = gathered[i / RUN][i % RUN];
#pragma unroll 1
  for (int r = 0; r < RUN; ++r) {
#pragma unroll
    for (int l = 0; l < LINES; ++l) gathered[l][RUN] = add(gathered[l][RUN], shares[l * RUN + r]);
  }
#pragma unroll
  for (int l = 0; l < LINES; ++l) {
    if (l < count) to[l] = gathered[l][RUN];
  }
#else
  LOCAL Value* of_teams = shares + LINES * (GROUP_SIZE + 1);
#pragma unroll
  for (int l = 0; l < LINES; ++l) shares[l * (GROUP_SIZE + 1) + item_index()] = gathered[l][0];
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
  const uint turn = others % (uint)sizes.ranges, matrix = others / (uint)sizes.ranges;
  // A CPU's cores take long runs of groups, so a triangle's long and short lines must alternate.
  const uint range =
      GROUP_SIZE > 1 ? turn : (turn % 2 == 0 ? turn / 2 : sizes.ranges - 1 - turn / 2);
  const long first = segment * sizes.segment, own_first = first + item_index() * RUN;
  const long end = min(first + sizes.segment, sizes.length);

  await_earlier_kernels();
  const Product product = product_at(matrix, sizes.shape, CALL_ARGUMENTS);
  GLOBAL Value* partials = scratch + matrix * sizes.partials;
  // The lines of the range that have an element in the segment.
  const long first_line = max(range * sizes.range, first - band.below);
  const long end_line =
      product.k == 0 ? 0 : min(min((range + 1) * sizes.range, sizes.line_count), end + band.above);

  Value spread[SPREADS ? STEPS : 1][RUN];
  for (int i = 0; i < (SPREADS ? STEPS : 1) * RUN; ++i) spread[i / RUN][i % RUN] = zero();

#pragma unroll 1
  for (long line = first_line; line < end_line; line += LINES) {
    Lines lines;
    lines.first = line;
    lines.count = min(end_line - line, (long)LINES);
    Value gathered[LINES][LANES];
#pragma unroll
    for (int l = 0; l < LINES; ++l) {
      const long own = line + (l < lines.count ? l : 0);
      lines.starts[l] =
          product.a + (own * band.col_stride + (BENDS ? band.col_bend * own * (own + 1) / 2 : 0));
      lines.factors[l] =
          SPREADS ? conjugate_if(sizes.x_conjugated, from_input(product.b[own * sizes.shape.b.row]))
                  : zero();
#pragma unroll
      for (int r = 0; r < LANES; ++r) gathered[l][r] = zero();
    }
    multiply_segment(sizes, product, &lines, own_first, end, spread, gathered);
#if GATHERS
    write_gathered(gathered, lines.count, (LOCAL Value*)local_memory,
                   partials + (sizes.gathered_start + segment * sizes.line_count + line));
#endif
  }

  if (!SPREADS || first_line >= end_line) return;
#if GROUP_SIZE > 1
#pragma unroll
#endif
  for (int i = 0; i < STEPS * RUN; ++i) {
    const long at = own_first + i / RUN * RUN_PITCH + i % RUN;
    if (at < end) partials[range * sizes.length + at] = spread[SPREADS ? i / RUN : 0][i % RUN];
  }
}
