// A product on a GPU whose factor a is decoded in registers, and never stored. Its rules are in
// src/families/matmul/quantized.
//
// In each step, LANES items take neighbouring runs of the same rows of a, and the group brings the
// matching part of b into local memory. The lanes' sums are added in the end.

#include "common/prelude.h"
#include "common/chunk.h"
#include "common/unroll.h"
#include "matmul/epilogue.h"
#include "matmul/quantized/codes.h"
#include "matmul/quantized/tile.h"

#define STEP (LANES * RUN)
#define RUN_PITCH (RUN + (LANES > 1 ? 4 : 0))  // Keeps the lanes in different banks.
#define COLUMN_PITCH (LANES * RUN_PITCH)
#define CODE_WORDS (CODE_BYTES / 4)

FUNCTION void load_codes(const Sizes sizes, const Run run, Index index, uint words[CODE_WORDS]) {
#pragma unroll
  for (int w = 0; w < CODE_WORDS; w += 4) load_half_run(sizes, run, index, w / 4, words + w);
}

// Zeros stand past its edges.
FUNCTION void stage_b(const Sizes sizes, const Operands operands, Index first_k, Index first_col,
                      LOCAL float* staged) {
  for (uint at = item_index(); at < TILE_N * STEP; at += GROUP_SIZE) {
    const uint k = B_ADJACENT ? at % STEP : at / TILE_N, col = B_ADJACENT ? at / STEP : at % TILE_N;
    const bool inside = first_k + (Index)k < sizes.k && first_col + (Index)col < sizes.n;
    staged[col * COLUMN_PITCH + k / RUN * RUN_PITCH + k % RUN] =
        inside ? element_of_b(sizes, operands, first_k + k, first_col + col) : 0;
  }
}

// Values 4 * quad to 4 * quad + 3 of each row's run. `quad` is a constant.
FUNCTION void multiply_quad(int quad, const Run runs[ITEM_ROWS], uint words[ITEM_ROWS][CODE_WORDS],
                            LOCAL const float* staged, float sums[TILE_N][ITEM_ROWS]) {
  float values[ITEM_ROWS][4];
#pragma unroll
  for (int r = 0; r < ITEM_ROWS; ++r) {
    const uint word = words[r][quad % CODE_WORDS] >> quad / CODE_WORDS * 4;
#pragma unroll
    for (int i = 0; i < 4; ++i) values[r][i] = values_in(runs[r], word >> 8 * i);
  }
#pragma unroll
  for (int col = 0; col < TILE_N; ++col) {
    const Chunk b = load_local(staged + col * COLUMN_PITCH + 4 * quad, 16);
#pragma unroll
    for (int i = 0; i < 4 * ITEM_ROWS; ++i) {
      const int r = i % ITEM_ROWS, k = i / ITEM_ROWS;
      sums[col][r] = multiply_add(values[r][k], whole_value_in(b, k), sums[col][r]);
    }
  }
}

KERNEL gemm_quantized(KERNEL_PARAMETERS) {
  DECLARE_LOCAL_MEMORY(local_memory);
  LOCAL float* staged = (LOCAL float*)local_memory;
  const Tile tile = tile_of(sizes, group_index());
  const int lane = item_index() % LANES, own_row = item_index() / LANES,
            row_step = GROUP_SIZE / LANES;

  float sums[TILE_N][ITEM_ROWS];
#pragma unroll
  for (int i = 0; i < TILE_N * ITEM_ROWS; ++i) sums[i / ITEM_ROWS][i % ITEM_ROWS] = 0;

  await_earlier_kernels();
  const Operands operands = OPERANDS_AT(tile.matrix);
  const Index run_count = (depth_of_sums(sizes, operands) + RUN - 1) / RUN;
  for (Index first = 0; first < run_count; first += LANES) {
    const Index index = min(first + lane, run_count - 1);
    Run runs[ITEM_ROWS];
    uint words[ITEM_ROWS][CODE_WORDS];
#pragma unroll
    for (int r = 0; r < ITEM_ROWS; ++r) {
      runs[r] = run_at(sizes, operands, min(tile.row + own_row + r * row_step, (Index)sizes.m - 1),
                       index);
      load_codes(sizes, runs[r], index, words[r]);
    }
    group_barrier();
    stage_b(sizes, operands, first * RUN, tile.col, staged);
    group_barrier();
    if (first + lane < run_count) {
#define MULTIPLY_QUAD(quad) multiply_quad(quad, runs, words, staged + lane * RUN_PITCH, sums);
      UNROLL_4(MULTIPLY_QUAD, 0);
      UNROLL_4(MULTIPLY_QUAD, 4);
    }
  }

  // Through local memory, where the lanes' sums meet and any item can store any element.
  group_barrier();
#pragma unroll
  for (int i = 0; i < TILE_N * ITEM_ROWS; ++i) {
    const int col = i / ITEM_ROWS, r = i % ITEM_ROWS;
    staged[lane * (TILE_M * TILE_N + 1) + col * TILE_M + own_row + r * row_step] = sums[col][r];
  }
  group_barrier();
  for (int at = item_index(); at < TILE_M * TILE_N; at += GROUP_SIZE) {
    const Index row = tile.row + at % TILE_M, col = tile.col + at / TILE_M;
    float sum = 0;
    for (int other = 0; other < LANES; ++other) sum += staged[other * (TILE_M * TILE_N + 1) + at];
    if (row < sizes.m && col < sizes.n) store_result(sizes, operands, sum, row, col);
  }
}
