// Fills c with the repeating table a, whose elements have c's size.

#include "verify/trial.h"

KERNEL trial_fill(KERNEL_PARAMETERS) {
  await_earlier_kernels();
  GLOBAL Input* matrices = (GLOBAL Input*)c + call.c_offset;
  for (long index = group_index(); index < line_count(sizes); index += sizes.groups) {
    const Line line = line_at(sizes, index);
    for (long row = line.row + item_index(); row < line.end; row += GROUP_SIZE) {
      matrices[offset_of(sizes, line, row)] = a[table_offset_of(sizes, line, row)];
    }
  }
}
