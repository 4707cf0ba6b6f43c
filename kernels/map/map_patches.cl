// Makes c the patches of the image a or, with TO_IMAGE, adds the patches a to the image c. Window
// on the host says what the rows and columns are.

#include "common/prelude.h"

FUNCTION Value patch_element(const Sizes sizes, GLOBAL const Input* image, Index position,
                             Index col) {
  const Sweep down = sizes.down, across = sizes.across;
  const Index taps = down.kernel_size * across.kernel_size;
  const Index tap = sizes.flipped ? taps - 1 - col % taps : col % taps;
  const long y = position / (Index)across.positions * down.stride - down.padding +
                 tap / (Index)across.kernel_size * down.dilation;
  const long x = position % (Index)across.positions * across.stride - across.padding +
                 tap % (Index)across.kernel_size * across.dilation;
  if (y < 0 || y >= down.extent || x < 0 || x >= across.extent) return zero();
  const Strides strides = sizes.a;
  return from_input(
      image[(y * across.extent + x) * strides.row_stride + col / taps * strides.col_stride]);
}

// Where the kernel stands when this tap meets this pixel; negative if it never does.
FUNCTION long position_of(const Sweep sweep, long pixel, long tap) {
  const long start = pixel + sweep.padding - tap * sweep.dilation;
  const long position = sweep.stride == 1 ? start : start / sweep.stride;
  return position * sweep.stride == start && position < sweep.positions ? position : -1;
}

// Each pixel gathers from the patches, so that no two items add to one element.
FUNCTION Value sum_over_patches(const Sizes sizes, GLOBAL const Input* patches, Index pixel,
                                Index channel) {
  const Sweep down = sizes.down, across = sizes.across;
  const long taps = down.kernel_size * across.kernel_size;
  Value sum = zero();
  for (long i = 0; i < down.kernel_size; ++i) {
    const long y = position_of(down, pixel / (Index)across.extent, i);
    for (long j = 0; y >= 0 && j < across.kernel_size; ++j) {
      const long x = position_of(across, pixel % (Index)across.extent, j);
      if (x < 0) continue;
      const long tap = i * across.kernel_size + j;
      const long col = channel * taps + (sizes.flipped ? taps - 1 - tap : tap);
      const Strides strides = sizes.a;
      sum = add(
          sum,
          from_input(
              patches[(y * across.positions + x) * strides.row_stride + col * strides.col_stride]));
    }
  }
  return sum;
}

KERNEL map_patches(KERNEL_PARAMETERS) {
  const long first = group_index() % (uint)sizes.groups_down * sizes.rounds * GROUP_SIZE;
  const long end = min(first + sizes.rounds * GROUP_SIZE, sizes.m);
  const uint col = group_index() / (uint)sizes.groups_down;

  await_earlier_kernels();
  const Operands operands = OPERANDS_AT(0);
  for (long row = first + item_index(); row < end; row += GROUP_SIZE) {
    GLOBAL Output* to = operands.c + (row * sizes.c.row_stride + col * sizes.c.col_stride);
    *to = to_output(TO_IMAGE ? add(from_output(*to), sum_over_patches(sizes, operands.a, row, col))
                             : patch_element(sizes, operands.a, sizes.first_row + row, col));
  }
}
