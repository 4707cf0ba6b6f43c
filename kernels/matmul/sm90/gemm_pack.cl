// Copies an input, which has k as its columns, to scratch memory with k contiguous and lines
// aligned, for a kernel that cannot read it in place. A group moves one square, through local
// memory so that both ends are coalesced. With THREE_TF32 each matrix becomes two: the high and the
// low parts of its values. fp8 may be widened to f16.

#include "common/prelude.h"
#include "matmul/sm90/tf32_split.h"

#define SQUARE 64
#define PITCH (SQUARE + 4 / (int)sizeof(Input))
#define WIDENS_FP8 (INPUT_TYPE != OUTPUT_TYPE)

#if WIDENS_FP8
typedef Output Packed;
#else
typedef Input Packed;
#endif

KERNEL gemm_pack(KERNEL_PARAMETERS) {
  DECLARE_LOCAL_MEMORY(local_memory);
  LOCAL Input* square = (LOCAL Input*)local_memory;
  const uint squares_k = (sizes.k + SQUARE - 1) / SQUARE;
  const uint squares_down = (sizes.rows + SQUARE - 1) / SQUARE;
  const long first_k = (long)(group_index() % squares_k) * SQUARE;
  const long first_row = (long)(group_index() / squares_k % squares_down) * SQUARE;
  const long matrix = group_index() / squares_k / squares_down;
  const int rows = min(sizes.rows - first_row, (long)SQUARE);
  const int depth = min(sizes.k - first_k, (long)SQUARE);
  const int across = item_index() % SQUARE, down = item_index() / SQUARE;

  await_earlier_kernels();
  GLOBAL const Input* from =
      OPERANDS_AT(matrix).a + first_row * sizes.a.row_stride + first_k * sizes.a.col_stride;
#pragma unroll
  for (int line = 0; line < SQUARE; line += GROUP_SIZE / SQUARE) {
    const int row = ALONG_K ? line + down : across, k = ALONG_K ? across : line + down;
    // Repeating the edge, rather than skipping it, lets all the loads be in flight together.
    square[row * PITCH + k] =
        from[min(row, rows - 1) * sizes.a.row_stride + min(k, depth - 1) * sizes.a.col_stride];
  }
  group_barrier();

  GLOBAL Packed* to = (GLOBAL Packed*)((GLOBAL uchar*)scratch + sizes.scratch_bytes_before) +
                      (matrix * (1 + THREE_TF32) * sizes.rows + first_row) * sizes.packed_pitch +
                      first_k;
#pragma unroll
  for (int line = 0; line < SQUARE; line += GROUP_SIZE / SQUARE) {
    const int row = line + down;
    if (row >= rows || across >= depth) continue;
    GLOBAL Packed* element = to + (row * sizes.packed_pitch + across);
#if THREE_TF32
    uint high, low;
    split_to_tf32(square[row * PITCH + across], &high, &low);
    element[0] = float_from_bits(high);
    element[sizes.rows * sizes.packed_pitch] = float_from_bits(low);
#elif WIDENS_FP8
    element[0] = to_output(from_input(square[row * PITCH + across]));
#else
    element[0] = square[row * PITCH + across];
#endif
  }
}
