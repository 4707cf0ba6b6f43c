// Fills the matrices with the repeating table.

#include "verify/trial.h"

KERNEL trial_fill(KERNEL_PARAMETERS) {
  await_earlier_kernels();
  const Operands operands = OPERANDS_AT(0);
  for (long index = group_index(); index < line_count(sizes); index += sizes.groups) {
    const Line line = line_at(sizes, index);
    for (long row = line.row + item_index(); row < line.end; row += GROUP_SIZE) {
      operands.matrices[offset_of(sizes, line, row)] =
          operands.table[table_offset_of(sizes, line, row)];
    }
  }
}
