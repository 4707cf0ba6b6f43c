// The matrix product for GPUs: one schedule over a loader, an atom and an epilogue.
// Its rules and derived constants are in families/gemm.

#include "types.h"
#include "arguments.h"
#include "chunk.h"
#include "matmul.h"
#include "gemm/tiling.h"
#include "gemm/async_copy.h"
#include "gemm/loader.h"
#include "gemm/atom_fma.h"
#include "gemm/output.h"
#include "gemm/epilogue.h"

#define BEATS (SLICE_K / ATOM_K)
#define STAGE_SIZE (A_STAGE_SIZE + B_STAGE_SIZE)

typedef struct {
  MatMulSizes product;
  long tiles_m, tiles_n;
  long band;  // Tiles are taken in bands of this many rows, so that neighbours share the cache.
  long splits, k_per_split;
} Sizes;

// What one work-group computes.
typedef struct {
  uint matrix, split;
  Index first_row, first_col;
} Assignment;

FUNCTION Assignment assignment_of_group(const Sizes sizes) {
  const uint tiles = (uint)sizes.tiles_m * (uint)sizes.tiles_n;
  const uint tile = group_index() % tiles;
  const uint layer = group_index() / tiles;
  const uint band_tiles = (uint)sizes.band * (uint)sizes.tiles_n;
  const uint band_start = tile / band_tiles * (uint)sizes.band;
  const uint band_rows = min((uint)sizes.band, (uint)sizes.tiles_m - band_start);

  Assignment assignment;
  assignment.matrix = layer / (uint)sizes.splits;
  assignment.split = layer % (uint)sizes.splits;
  assignment.first_row = (Index)(band_start + tile % band_tiles % band_rows) * TILE_M;
  assignment.first_col = (Index)(tile % band_tiles / band_rows) * TILE_N;
  return assignment;
}

FUNCTION int next_stage(int stage) {
  return stage == (STAGES - 1) * STAGE_SIZE ? 0 : stage + STAGE_SIZE;
}

// Adds the panels' product over `depth` values of k, from `first_k` on, to `sums`.
//
// Local memory is a ring of STAGES steps: one is multiplied while the others arrive. Likewise each
// beat's fragments are loaded during the beat before. The one step that may be partial goes first,
// so that the loop checks no bounds.
FUNCTION void sum_products(const Panel a, const Panel b, Index first_k, Index depth,
                           const Seat seat, LOCAL Input* ring, Value sums[ITEM_N][ITEM_M]) {
  LOCAL Input* ring_a = ring;
  LOCAL Input* ring_b = ring + A_STAGE_SIZE;
  const Index full_steps = max(depth - 1, (Index)0) / TILE_K;
  const Index end_k = first_k + full_steps * TILE_K;
  InFlight in_flight_a, in_flight_b;

  const int last_depth = (int)(first_k + depth - end_k);
  start_copy(side_a(), &a, end_k, true, last_depth, ring_a, &in_flight_a);
  start_copy(side_b(), &b, end_k, true, last_depth, ring_b, &in_flight_b);
  finish_copy(side_a(), &a, ring_a, &in_flight_a);
  finish_copy(side_b(), &b, ring_b, &in_flight_b);
  close_copy_batch();

  Index k = first_k;  // Of the next step to copy.
  int filling = STAGE_SIZE;
#pragma unroll
  for (int ahead = 2; ahead < STAGES; ++ahead) {
    if (k < end_k) {
      start_copy(side_a(), &a, k, false, TILE_K, ring_a + filling, &in_flight_a);
      start_copy(side_b(), &b, k, false, TILE_K, ring_b + filling, &in_flight_b);
    }
    close_copy_batch();
    k += TILE_K;
    filling += STAGE_SIZE;
  }
  await_oldest_copies();
  group_barrier();

  int reading = 0;
  Fragment next_a, next_b;
  load_fragment(side_a(), ring_a, seat.m, seat.slice, 0, &next_a);
  load_fragment(side_b(), ring_b, seat.n, seat.slice, 0, &next_b);

#pragma unroll 1
  do {
    const bool more = k < end_k;
    if (more) {
      start_copy(side_a(), &a, k, false, TILE_K, ring_a + filling, &in_flight_a);
      start_copy(side_b(), &b, k, false, TILE_K, ring_b + filling, &in_flight_b);
    }
    close_copy_batch();

#pragma unroll
    for (int beat = 0; beat < BEATS - 1; ++beat) {
      const Fragment now_a = next_a, now_b = next_b;
      load_fragment(side_a(), ring_a + reading, seat.m, seat.slice, beat + 1, &next_a);
      load_fragment(side_b(), ring_b + reading, seat.n, seat.slice, beat + 1, &next_b);
      accumulate(&now_a, &now_b, beat, sums);
    }

    if (more) {
      finish_copy(side_a(), &a, ring_a + filling, &in_flight_a);
      finish_copy(side_b(), &b, ring_b + filling, &in_flight_b);
    }
    await_oldest_copies();
    group_barrier();
    k += TILE_K;
    filling = reading;
    reading = next_stage(reading);

    // After the last step these load stale values, which nothing uses.
    const Fragment now_a = next_a, now_b = next_b;
    load_fragment(side_a(), ring_a + reading, seat.m, seat.slice, 0, &next_a);
    load_fragment(side_b(), ring_b + reading, seat.n, seat.slice, 0, &next_b);
    accumulate(&now_a, &now_b, BEATS - 1, sums);
  } while (k < end_k + (STAGES - 1) * TILE_K);
}

KERNEL gemm(KERNEL_PARAMETERS) {
  DECLARE_LOCAL_MEMORY(local_memory);
  const MatMulSizes shape = sizes.product;
  const Assignment work = assignment_of_group(sizes);
  const Seat seat = seat_of_item();

  await_earlier_kernels();
  const Product product = product_at(work.matrix, shape, CALL_ARGUMENTS);
  const Index first_k = min((Index)work.split * (Index)sizes.k_per_split, product.k);
  const Index depth = min((Index)sizes.k_per_split, product.k - first_k);

  Value sums[ITEM_N][ITEM_M];
#pragma unroll
  for (int i = 0; i < ITEM_M * ITEM_N; ++i) sums[i / ITEM_M][i % ITEM_M] = zero();
  sum_products(panel_of(side_a(), product.a, shape.m, shape.a.row, shape.a.col, work.first_row),
               panel_of(side_b(), product.b, shape.n, shape.b.col, shape.b.row, work.first_col),
               first_k, depth, seat, (LOCAL Input*)local_memory, sums);

  GLOBAL Value* partial = scratch + (work.matrix * sizes.splits + work.split) * shape.m * shape.n;
#pragma unroll
  for (int pass = 0; pass < PASSES; ++pass) {
    group_barrier();
    stash_sums(seat, pass, sums, (LOCAL Value*)local_memory);
    group_barrier();
    write_stash(product, shape, work.first_row, work.first_col, pass, (LOCAL Value*)local_memory,
                sizes.splits > 1, partial);
  }
}
