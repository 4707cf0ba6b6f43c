// matvec.cl for CPUs: a work-group is one item, which takes LINES lines a strip at a time. It also
// takes the diagonal, while that is in the cache. matvec_cpu_rows.cl adds up what it leaves.

#include "common/prelude.h"
#include "common/band.h"
#include "common/cpu_hints.h"
#include "common/strip.h"
#include "common/strip_access.h"
#include "matmul/matvec/terms.h"

// The lines of a narrow band go singly, and would make one stream. So they are taken in turn from
// several shares of the range.
#define SHARES (LINES == 1 ? 2 : 1)

// A group's segment, and the places of its sums.
typedef struct {
  long first, end;
  GLOBAL Value* spread;
  GLOBAL Value* gathered;
} Part;

FUNCTION long a_stride(const Sizes sizes) { return STRIP_WIDTH > 1 ? 1 : sizes.lines.row_stride; }
FUNCTION long x_stride(const Sizes sizes) { return X_IS_ADJACENT ? 1 : sizes.b.row_stride; }

FUNCTION Value x_at(const Sizes sizes, const Operands operands, long i) {
  return conjugate_if(sizes.b.conjugated, from_input(operands.b[i * sizes.b.row_stride]));
}

FUNCTION GLOBAL const Input* start_of(const Sizes sizes, const Operands operands, long line) {
  return operands.a + place_of(sizes.lines, 0, line);
}

// The bounds of what a line stores in the segment, apart from a diagonal that has a meaning.
FUNCTION long first_of(const Sizes sizes, const Part part, long line) {
  return max(part.first, line - sizes.lines.above);
}
FUNCTION long end_of(const Sizes sizes, const Part part, long line) {
  return min(part.end, line + sizes.lines.below + 1);
}

// Takes `count` lines from `line`, all of which store the strips from `first` to `end`.
FUNCTION void multiply_strips(const Sizes sizes, const Operands operands, const Part part,
                              long line, const int count, long first, long end) {
  GLOBAL const Input* starts[LINES];
  Strip factors[LINES], sums[LINES];
#pragma unroll
  for (int l = 0; l < count; ++l) {
    starts[l] = start_of(sizes, operands, line + l);
    factors[l] = strip_of(SPREADS ? x_at(sizes, operands, line + l) : zero());
    sums[l] = strip_of(zero());
  }
  // What is fetched beyond the end of these lines is the start of the next ones.
  const long next = place_of(sizes.lines, first_of(sizes, part, line + count), line + count) -
                    place_of(sizes.lines, end, line);
#pragma unroll 1
  for (long at = first; at < end; at += STRIP_WIDTH) {
    const long ahead = (at + AHEAD(count)) * a_stride(sizes) + (at + AHEAD(count) < end ? 0 : next);
    Strip spread = SPREADS ? LOAD_STRIP(part.spread + at) : strip_of(zero());
    const Strip x = strip_conjugate_if(sizes.b.conjugated,
                                       read_strip(INPUT_TYPE, operands.b + at * x_stride(sizes),
                                                  x_stride(sizes), GATHERS ? STRIP_WIDTH : 0));
#pragma unroll
    for (int l = 0; l < count; ++l) {
      fetch_soon(starts[l] + ahead);
      const Strip elements = strip_conjugate_if(
          sizes.lines.conjugated,
          read_strip(INPUT_TYPE, starts[l] + at * a_stride(sizes), 1, STRIP_WIDTH));
      spread = strip_multiply_add(factors[l], elements, spread);
      sums[l] = strip_multiply_add(x, strip_conjugate_if(sizes.lines.hermitian, elements), sums[l]);
    }
    if (SPREADS) STORE_STRIP(spread, part.spread + at);
  }
#pragma unroll
  for (int l = 0; l < count && GATHERS; ++l) part.gathered[line + l] = total_of(sums[l]);
}

// Takes the elements of one line from `first` to `end`, and returns their gathered sum.
FUNCTION Value multiply_singly(const Sizes sizes, const Operands operands, const Part part,
                               long line, long first, long end) {
  GLOBAL const Input* start = start_of(sizes, operands, line);
  const Value factor = SPREADS ? x_at(sizes, operands, line) : zero();
  Value sum = zero();
#pragma unroll 1
  for (long i = first; i < end; ++i) {
    const Value element =
        conjugate_if(sizes.lines.conjugated, from_input(start[i * a_stride(sizes)]));
    if (SPREADS) part.spread[i] = multiply_add(element, factor, part.spread[i]);
    if (GATHERS) {
      sum =
          multiply_add(conjugate_if(sizes.lines.hermitian, element), x_at(sizes, operands, i), sum);
    }
  }
  return sum;
}

FUNCTION void multiply_lines(const Sizes sizes, const Operands operands, const Part part,
                             long first_line, const int count) {
  const long first = first_of(sizes, part, first_line + count - 1);
  const long end = first + (max(end_of(sizes, part, first_line) - first, 0L) & -STRIP_WIDTH);
  multiply_strips(sizes, operands, part, first_line, count, first, end);
  if (first == part.first && end == part.end && holds_diagonal(sizes.lines)) return;

#pragma unroll 1
  for (long line = first_line; line < first_line + count; ++line) {
    const long own_end = end_of(sizes, part, line);
    const Value before = multiply_singly(sizes, operands, part, line, first_of(sizes, part, line),
                                         min(first, own_end));
    const Value after = multiply_singly(sizes, operands, part, line, end, own_end);
    if (GATHERS) part.gathered[line] = add(part.gathered[line], add(before, after));
    if (!holds_diagonal(sizes.lines) && part.first <= line && line < part.end) {
      GLOBAL Value* sum = (GATHERS ? part.gathered : part.spread) + line;
      *sum = add(*sum, term_at(sizes, operands, line, line));
    }
  }
}

KERNEL matvec_cpu(KERNEL_PARAMETERS) {
  const uint segment = group_index() % (uint)sizes.segments;
  const uint others = group_index() / (uint)sizes.segments;
  const uint range = from_both_ends(others % (uint)sizes.ranges, sizes.ranges);
  const uint matrix = others / (uint)sizes.ranges;
  const Operands operands = OPERANDS_AT(matrix);
  if (depth_of_sums(sizes, operands) == 0) return;

  GLOBAL Value* partials = scratch + matrix * sizes.partials;
  const long first = segment * sizes.segment, end = min(first + sizes.segment, sizes.length);
  const Part part = {first, end, partials + range * sizes.spread_pitch,
                     partials + (sizes.gathered_start + segment * sizes.gathered_pitch)};
  const long below = max(sizes.lines.below, 0L), above = max(sizes.lines.above, 0L);
  const long range_first = range * sizes.range;
  const long range_end = min(range_first + sizes.range, sizes.line_count);
  for (long i = max(first, range_first - above); SPREADS && i < min(end, range_end + below); ++i) {
    part.spread[i] = zero();
  }

  long line = max(range_first, first - below);
  const long end_line = min(range_end, end + above);
  const long share = max(end_line - line, 0L) / (SHARES * LINES) * LINES;
#pragma unroll 1
  for (long i = 0; i < share * SHARES; i += LINES) {
    multiply_lines(sizes, operands, part, line + i % SHARES * share + i / SHARES, LINES);
  }
  line += share * SHARES;
#pragma unroll 1
  for (; line < end_line; ++line) multiply_lines(sizes, operands, part, line, 1);
}
