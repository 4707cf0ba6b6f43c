// Quantised weights times a few columns, on NVIDIA's warp-wide matrix instructions. Its rules are
// in src/families/matmul/skinny.
//
// The warps of a group take neighbouring parts of k. Each keeps its part of b in registers, while
// the tile's strips of a pass through a ring of its own. Their sums are added in the end.

#define WARPS (GROUP_SIZE / 32)
#define ASYNC_COPY 1
#define CODES LOCAL

#include "common/prelude.h"
#include "common/chunk.h"
#include "common/warp.h"
#include "matmul/epilogue.h"
#include "matmul/tile_order.h"
#include "matmul/tiled/async_copy.h"
#include "matmul/tiled/mma.h"
#include "matmul/quantized/runs.h"
#include "matmul/quantized/pairs.h"
#include "matmul/quantized/scales.h"
#include "matmul/skinny/copies.h"
#include "matmul/skinny/strip.h"

// A warp's local memory has its ring, its columns of b, and its sums.
#define WARP_BYTES (LOCAL_BYTES / WARPS)
#define COLUMNS_AT (STAGES * STRIP_BYTES)
#define SUMS_AT (COLUMNS_AT + TILE_N * B_PITCH)

// A warp's sums lie strip by strip, and then by eight columns. Each lane's four lie together, in an
// order that avoids conflicts both for the lanes and for store_tile.
FUNCTION int sum_index(int row, int col) {
  const int pair = col % 8 / 2;
  return (row / 16 * COL_BLOCKS + col / 8) * 128 + pair * 32 + (row % 8 ^ 2 * pair) * 4 +
         row % 16 / 8 * 2 + col % 2;
}

FUNCTION void add_strip(const Sizes sizes, const Operands operands, Index first_row, Index part,
                        LOCAL const uchar* strip, int phase, const Columns* b,
                        LOCAL float* totals) {
  float scales[RUNS / 4][2], sums[COL_BLOCKS][4];
#pragma unroll
  for (int i = 0; i < RUNS / 2; ++i) {
    const Index row = min(first_row + own_lane() / 4 + i % 2 * 8, (Index)sizes.m - 1);
    const Index k = min(part * PART_K + i / 2 * SCALE_BLOCK, (Index)sizes.k - 1);
    scales[i / 2][i % 2] = scale_of_a(sizes, operands, row, k);
  }
#pragma unroll
  for (int i = 0; i < 4 * COL_BLOCKS; ++i)
    sums[i / 4][i % 4] = whole_value_in(load_local(totals + i / 4 * 128, 16), i % 4);
  multiply_strip(strip, phase, scales, b, sums);
#pragma unroll
  for (int j = 0; j < COL_BLOCKS; ++j) {
    Chunk chunk = zero_chunk();
#pragma unroll
    for (int i = 0; i < 4; ++i) chunk = with_whole_value(chunk, i, sums[j][i]);
    store_local(totals + 128 * j, chunk, 16);
  }
}

// Adds up the warps' sums.
FUNCTION void store_tile(const Sizes sizes, const Operands operands, Index first_row, int rows,
                         Index first_col, LOCAL const float* sums) {
  const uint strips = (rows + 15) / 16, cols = min((Index)sizes.n - first_col, (Index)TILE_N);
  for (uint at = item_index(); at < strips * 16 * TILE_N; at += GROUP_SIZE) {
    const int row = at / (16 * TILE_N) * 16 + at % 16, col = at / 16 % TILE_N;
    if (row >= rows || col >= cols) continue;
    float sum = 0;
#pragma unroll
    for (int warp = 0; warp < WARPS; ++warp)
      sum += sums[warp * (WARP_BYTES / 4) + sum_index(row, col)];
    store_result(sizes, operands, CODE_UNIT * sum, first_row + row, first_col + col);
  }
}

KERNEL gemm_skinny(KERNEL_PARAMETERS) {
  DECLARE_LOCAL_MEMORY(local_memory);
  const int warp = warp_index(), tile_m = sizes.tile_m;
  const int phase = COPY_BYTES == 16 ? warp * PART_BYTES % 32 : 0;  // The count of warps is even.
  LOCAL uchar* own = (LOCAL uchar*)local_memory + warp * WARP_BYTES;
  LOCAL float* totals =
      (LOCAL float*)(own + SUMS_AT) + sum_index(own_lane() / 4, own_lane() % 4 * 2);
  const Assignment work = assignment_at(sizes.order, group_index());
  const Index first_row = (Index)work.tile_m * tile_m, first_col = (Index)work.tile_n * TILE_N;
  const int rows = min((Index)sizes.m - first_row, (Index)tile_m), strips = (rows + 15) / 16;
  Cursor coming = {
      (GLOBAL const uchar*)a_memory + (sizes.a_offset + work.matrix * sizes.a.batch_stride),
      first_row, first_row + rows, first_row, warp};

  // This overlaps the earlier kernel's end. L2 never keeps a stale copy of what that writes.
  prefetch(sizes, strip_at(sizes, coming));
#pragma unroll 1
  for (int i = 0; i < strips * COL_BLOCKS; ++i) store_local(totals + 128 * i, zero_chunk(), 16);

#pragma unroll 1
  for (int stage = 0; stage < sizes.first_stages; ++stage) {
    // The compiler works out the copies' addresses before this loop, and so before the wait. It
    // would not if it knew the loop's length, which is STAGES - 1.
    await_earlier_kernels();
    const Operands operands = OPERANDS_AT(work.matrix);
    if (depth_of_sums(sizes, operands) == 0) break;
    copy_strip(sizes, strip_at(sizes, coming), phase, own + stage * STRIP_BYTES);
    if (stage == 0) copy_columns(sizes, operands, warp, first_col, own + COLUMNS_AT);
    advance(&coming);
    close_copy_batch();
  }
  start_next_kernel_early();

  const Operands operands = OPERANDS_AT(work.matrix);
  const Index parts = (depth_of_sums(sizes, operands) + PART_K - 1) / PART_K;
  int reading = 0, writing = STAGES - 1;
#pragma unroll 1
  for (Index first = 0; first + (PTX_ARCHITECTURE ? warp : 0) < parts; first += WARPS) {
    // In a short tile, the batch that has these columns is not the oldest.
    if (strips < STAGES - 1) await_all_copies();
    await_oldest_copies();
    warp_barrier();
    Columns b;
    load_columns(own + COLUMNS_AT, &b);
    warp_barrier();
    if (first + warp + WARPS < parts || !PTX_ARCHITECTURE)
      copy_columns(sizes, operands, first + warp + WARPS, first_col, own + COLUMNS_AT);
#pragma unroll 1
    for (int strip = 0; strip < strips; ++strip) {
      await_oldest_copies();
      warp_barrier();
      copy_strip(sizes, strip_at(sizes, coming), phase, own + writing * STRIP_BYTES);
      advance(&coming);
      close_copy_batch();
      add_strip(sizes, operands, first_row + 16 * strip, first + warp, own + reading * STRIP_BYTES,
                phase, &b, totals + 128 * COL_BLOCKS * strip);
      writing = reading;
      reading = reading == STAGES - 1 ? 0 : reading + 1;
    }
  }
  await_all_copies();
  group_barrier();
  store_tile(sizes, operands, first_row, rows, first_col,
             (LOCAL const float*)local_memory + SUMS_AT / 4);
}
