// A consumer warpgroup's work on a product of fp8, or on one whose b it decodes. The matrix units
// sum only a part of k at a time, which is then scaled and added to the sums in f32. While one
// warpgroup does that, the others use the units.

#include "matmul/quantized/scales.h"

// A_SCALE_ROWS neighbouring rows of a tile share a scale: one, or a multiple of 16.
#define ROW_SCALES (A_SCALE_ROWS == 1 ? TILE_M / 4 : TILE_M / A_SCALE_ROWS)

// The call's scales for a work-item's sums.
typedef struct {
  float of_rows[ROW_SCALES], of_cols[2];
} Scales;

// Those of one kind, OF_LINES or OF_BLOCKS. The others count as 1.
FUNCTION Scales scales_at(const Sizes sizes, const Operands operands, const Piece piece, uint warp,
                          int kind, Index k) {
  const int lane = item_index() % 32;
  Scales scales;
#pragma unroll
  for (int i = 0; i < ROW_SCALES; ++i) {
    const int row = A_SCALE_ROWS == 1 ? i / 2 * 8 + lane % 4 * 2 + i % 2 : i * A_SCALE_ROWS;
    const int inside = min(piece.first_row + row, (int)sizes.m - 1);
    scales.of_rows[i] = A_SCALES == kind ? scale_of_a(sizes, operands, inside, k) : 1;
  }
#pragma unroll
  for (int i = 0; i < 2; ++i) {
    const int inside = min(piece.first_col + 16 * (int)warp + lane / 4 + 8 * i, (int)sizes.n - 1);
    scales.of_cols[i] = B_SCALES == kind ? scale_of_b(sizes, operands, inside, k) : 1;
  }
  return scales;
}

FUNCTION float scale_of_sum(const Scales* scales, int index) {
  const int row = A_SCALE_ROWS == 1 ? index / 4 * 2 + index % 2 : 2 * index / A_SCALE_ROWS;
  return scales->of_rows[row] * scales->of_cols[index / 2 % 2];
}

#if DECODES

#include "matmul/quantized/fragment.h"

FUNCTION void start_run(const uint b[2][4], uint a_boxes, int run, Value part[SUM_COUNT]) {
  open_products();
#pragma unroll
  for (int i = 0; i < 2; ++i) {
    start_product(b[i], descriptor_of(a_boxes + run / 2 * A_BYTES, true, run % 2 * 2 + i), i > 0,
                  part);
  }
  close_products();
}

FUNCTION void add_run(float first, float second, Value part[SUM_COUNT], Value sums[SUM_COUNT]) {
  await_all_products();
  pin_sums(part);
#pragma unroll
  for (int i = 0; i < SUM_COUNT; ++i) sums[i] += (i / 2 % 2 == 0 ? first : second) * part[i];
}

FUNCTION void add_step(const SharedLayout layout, uint stage, uint warp, Index k,
                       const Scales* scales, Value sums[SUM_COUNT]) {
  const uint a_boxes = layout.stages + stage * STAGE_BYTES;
  LOCAL const uchar* line = pointer_to(layout, a_boxes + B_IN_STAGE + code_offset_of(k) % 16) +
                            (16 * warp + item_index() % 32 / 4) * B_LINE_BYTES;
  Decoded next = decode_run(line, B_LINE_BYTES, 0);
#pragma unroll
  for (int run = 0; run < TILE_K / RUN; ++run) {
    const Decoded now = next;
    Value part[SUM_COUNT];
    start_run(now.words, a_boxes, run, part);
    if (run + 1 < TILE_K / RUN) next = decode_run(line, B_LINE_BYTES, run + 1);
    add_run(now.scales[0] * scales->of_cols[0], now.scales[1] * scales->of_cols[1], part, sums);
    if (CODE_TYPE != Q4_K) continue;
    // A minimum multiplies the run's sum of a.
    const uint ones[2][4] = {{ONES, ONES, ONES, ONES}, {ONES, ONES, ONES, ONES}};
    start_run(ones, a_boxes, run, part);
    add_run(-now.minima[0], -now.minima[1], part, sums);
  }
  release_stage(layout, stage);
}

#else

// The units keep only 14 bits of a sum of fp8 products, so they sum no more than a step.
FUNCTION void add_step(const SharedLayout layout, uint stage, uint warp, Index k,
                       const Scales* scales, Value sums[SUM_COUNT]) {
  const uint a_boxes = layout.stages + stage * STAGE_BYTES;
  Value part[SUM_COUNT];
  open_products();
#pragma unroll
  for (int k_step = 0; k_step < K_STEPS; ++k_step) {
    start_product(descriptor_of(a_boxes + B_IN_STAGE + warp / 4 * BOX_BYTES, true, k_step),
                  descriptor_of(a_boxes, true, k_step), k_step > 0, part);
  }
  close_products();
  await_all_products();
  pin_sums(part);
  release_stage(layout, stage);
#pragma unroll
  for (int i = 0; i < SUM_COUNT; ++i) sums[i] += scale_of_sum(scales, i) * part[i];
}

#endif

FUNCTION void consume(const Sizes sizes, const Operands operands, const SharedLayout layout,
                      const Piece piece, uint warp, const Depth depth, RingPosition* position,
                      Value sums[SUM_COUNT]) {
#pragma unroll
  for (int i = 0; i < SUM_COUNT; ++i) sums[i] = 0;
#pragma unroll 1
  for (Index k = depth.first; k < depth.first + depth.count; k += TILE_K) {
    const Scales scales = scales_at(sizes, operands, piece, warp, OF_BLOCKS, k);
    await_barrier(layout.filled + 8 * position->stage, position->lap);
    add_step(layout, position->stage, warp, k, &scales, sums);
    advance(position);
  }
  const Scales scales = scales_at(sizes, operands, piece, warp, OF_LINES, 0);
#pragma unroll
  for (int i = 0; i < SUM_COUNT; ++i) sums[i] *= scale_of_sum(&scales, i);
}
