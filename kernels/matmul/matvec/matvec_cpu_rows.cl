// Adds up what matvec_cpu.cl left, for GROUP_ROWS elements of the result.

#include "common/prelude.h"
#include "common/band.h"
#include "matmul/matvec/terms.h"

// An extent is cut into parts of `size`. Each has left sums for the rows that it meets: its own,
// `before` more before them, and `after` more after. The parts' sums lie `pitch` apart.
FUNCTION void add_parts(GLOBAL const Value* partials, long pitch, long extent, long size,
                        long before, long after, long first, long end, Value* sums) {
#pragma unroll 1
  for (long part = max(first - after, 0L) / size; part * size < min(end + before, extent); ++part) {
    const long own_end = min(min((part + 1) * size, extent) + after, end);
    for (long row = max(part * size - before, first); row < own_end; ++row) {
      sums[row - first] = add(sums[row - first], partials[part * pitch + row]);
    }
  }
}

KERNEL matvec_cpu_rows(KERNEL_PARAMETERS) {
  const uint groups = (sizes.m + GROUP_ROWS - 1) / GROUP_ROWS;
  const uint matrix = group_index() / groups;
  const long first = (long)(group_index() % groups) * GROUP_ROWS;
  const long end = min(first + GROUP_ROWS, sizes.m);
  const Operands operands = OPERANDS_AT(matrix);
  GLOBAL const Value* partials = scratch + matrix * sizes.partials;
  const long below = max(sizes.lines.below, 0L), above = max(sizes.lines.above, 0L);

  Value sums[GROUP_ROWS];
  for (int i = 0; i < end - first; ++i) sums[i] = zero();
  if (depth_of_sums(sizes, operands) > 0 && sizes.spreads) {
    add_parts(partials, sizes.spread_pitch, sizes.line_count, sizes.range, above, below, first, end,
              sums);
  }
  if (depth_of_sums(sizes, operands) > 0 && sizes.gathers) {
    add_parts(partials + sizes.gathered_start, sizes.gathered_pitch, sizes.length, sizes.segment,
              below, above, first, end, sums);
  }
  for (long row = first; row < end; ++row) store_result(sizes, operands, sums[row - first], row, 0);
}
