// A consumer warpgroup's work on a product of fp8. The matrix units keep only 14 bits of such a
// sum, so they sum one step at a time, which is then scaled and added in f32. Meanwhile other
// warpgroups use them.

#include "matmul/sm90/scaling.h"

FUNCTION void consume(const Sizes sizes, const Operands operands, const SharedLayout layout,
                      const Piece piece, uint warp, const Depth depth, RingPosition* position,
                      Value sums[SUM_COUNT]) {
#pragma unroll
  for (int i = 0; i < SUM_COUNT; ++i) sums[i] = 0;
  // Scales are loaded a step ahead, unless there are too many to hold twice.
  const Index ahead = A_SCALE_ROWS == 1 && A_SCALES == OF_BLOCKS ? 0 : TILE_K,
              last = (Index)sizes.k - 1;
  Scales coming = scales_at(sizes, operands, piece, warp, OF_BLOCKS, min(depth.first, last));
#pragma unroll 1
  for (Index k = depth.first; k < depth.first + depth.count; k += TILE_K) {
    const Scales loaded = scales_at(sizes, operands, piece, warp, OF_BLOCKS, min(k + ahead, last));
    const Scales scales = ahead > 0 ? coming : loaded;
    coming = loaded;
    const uint stage = layout.stages + position->stage * STAGE_BYTES;
    await_barrier(layout.filled + 8 * position->stage, position->lap);
    Value part[SUM_COUNT];
    open_products();
#pragma unroll
    for (int k_step = 0; k_step < K_STEPS; ++k_step) {
      start_product(descriptor_of(stage + B_IN_STAGE + warp / 4 * BOX_BYTES, true, k_step),
                    descriptor_of(stage, true, k_step), k_step > 0, part);
    }
    close_products();
    await_all_products();
    pin_sums(part);
    release_stage(layout, position->stage);
#pragma unroll
    for (int i = 0; i < SUM_COUNT; ++i) sums[i] += scale_of_sum(&scales, i) * part[i];
    advance(position);
  }
  scale_lines(sizes, operands, piece, warp, sums);
}
