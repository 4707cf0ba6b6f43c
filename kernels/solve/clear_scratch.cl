// Zeroes the first words of scratch memory, for a kernel whose groups signal to each other there.

#include "common/prelude.h"

KERNEL clear_scratch(KERNEL_PARAMETERS) {
  const long word = (long)group_index() * GROUP_SIZE + item_index();
  await_earlier_kernels();
  if (word < sizes.words) ((GLOBAL ulong*)scratch)[word] = 0;
}
