// A consumer warpgroup's work on a product of fp8. The matrix units keep only 14 bits of such a
// sum, so they sum one step at a time, which is then scaled and added in f32. Meanwhile other
// warpgroups use them.

#include "matmul/sm90/scaling.h"

FUNCTION void consume(const Sizes sizes, const Operands operands, const SharedLayout layout,
                      const Piece piece, uint warp, const Depth depth, RingPosition* position,
                      Value sums[SUM_COUNT]) {
#pragma unroll
  for (int i = 0; i < SUM_COUNT; ++i) sums[i] = 0;
#pragma unroll 1
  for (Index k = depth.first; k < depth.first + depth.count; k += TILE_K) {
    const Scales scales = scales_at(sizes, operands, piece, warp, OF_BLOCKS, k);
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
  scale_lines(sizes, operands, piece, warp, 1, sums);
}
