// The matrix product for GPUs: one schedule over a loader, an atom and an epilogue.
// Its rules and derived constants are in families/gemm.

#include "types.h"
#include "arguments.h"
#include "chunk.h"
#include "matmul.h"
#include "tile_order.h"
#include "gemm/tiling.h"
#include "gemm/async_copy.h"
#include "gemm/loader.h"
#if MATRIX_UNIT
#include "gemm/atom_matrix.h"
#else
#include "gemm/atom_fma.h"
#endif
#include "gemm/output.h"
#include "gemm/epilogue.h"

#define BEATS (SLICE_K / ATOM_K)
// Asynchronous copies are spread over a step's first beats; in one burst they would stall the warp.
#define COPY_SHARES (ASYNC_COPY ? LARGER(STAGES > 2 ? BEATS - 1 : BEATS / 2, 1) : 1)
#define STAGE_SIZE (A_STAGE_SIZE + B_STAGE_SIZE)

typedef struct {
  MatMulSizes product;
  TileOrder order;
} Sizes;

FUNCTION int next_stage(int stage) {
  return stage == (STAGES - 1) * STAGE_SIZE ? 0 : stage + STAGE_SIZE;
}

// Adds the panels' product over `depth` to `sums`.
//
// Local memory is a ring of STAGES steps: one is multiplied while the others arrive. Likewise each
// beat's fragments are loaded during the beat before. The one step that may be partial goes first,
// so that the loop checks no bounds.
FUNCTION void sum_products(const Panel a, const Panel b, const Depth depth, const Seat seat,
                           LOCAL Input* ring, Value sums[ITEM_N][ITEM_M]) {
  LOCAL Input* ring_a = ring;
  LOCAL Input* ring_b = ring + A_STAGE_SIZE;
  const Index last_k = depth.first + max(depth.count - 1, (Index)0) / TILE_K * TILE_K;
  InFlight in_flight_a, in_flight_b;

  const Step last = {last_k, true, true, (int)(depth.first + depth.count - last_k), 0};
  start_copy(side_a(), &a, last, 0, 1, ring_a, &in_flight_a);
  start_copy(side_b(), &b, last, 0, 1, ring_b, &in_flight_b);
  finish_copy(side_a(), &a, ring_a, &in_flight_a);
  finish_copy(side_b(), &b, ring_b, &in_flight_b);
  close_copy_batch();

  Step coming = {depth.first, depth.first < last_k, false, TILE_K, STAGE_SIZE};
#pragma unroll
  for (int ahead = 2; ahead < STAGES; ++ahead) {
    if (coming.wanted) {
      start_copy(side_a(), &a, coming, 0, 1, ring_a, &in_flight_a);
      start_copy(side_b(), &b, coming, 0, 1, ring_b, &in_flight_b);
    }
    close_copy_batch();
    coming.k += TILE_K;
    coming.wanted = coming.k < last_k;
    coming.stage += STAGE_SIZE;
  }
  await_oldest_copies();
  group_barrier();

  int reading = 0;
  Fragment next_a, next_b;
  load_fragment(side_a(), ring_a, seat.m, seat.slice, 0, &next_a);
  load_fragment(side_b(), ring_b, seat.n, seat.slice, 0, &next_b);

#pragma unroll 1
  do {
#pragma unroll
    for (int beat = 0; beat < BEATS; ++beat) {
      // Loads into registers stay behind a branch, or the compiler moves them down to their use.
      if (beat < COPY_SHARES && (ASYNC_COPY || coming.wanted)) {
        start_copy(side_a(), &a, coming, beat, COPY_SHARES, ring_a, &in_flight_a);
        start_copy(side_b(), &b, coming, beat, COPY_SHARES, ring_b, &in_flight_b);
      }
      if (beat == BEATS - 1) break;
      const Fragment now_a = next_a, now_b = next_b;
      load_fragment(side_a(), ring_a + reading, seat.m, seat.slice, beat + 1, &next_a);
      load_fragment(side_b(), ring_b + reading, seat.n, seat.slice, beat + 1, &next_b);
      accumulate(&now_a, &now_b, beat, sums);
    }

    if (coming.wanted) {
      finish_copy(side_a(), &a, ring_a + coming.stage, &in_flight_a);
      finish_copy(side_b(), &b, ring_b + coming.stage, &in_flight_b);
    }
    close_copy_batch();
    await_oldest_copies();
    group_barrier();
    coming.k += TILE_K;
    coming.wanted = coming.k < last_k;
    coming.stage = reading;
    reading = next_stage(reading);

    // After the last step these load stale values, which nothing uses.
    const Fragment now_a = next_a, now_b = next_b;
    load_fragment(side_a(), ring_a + reading, seat.m, seat.slice, 0, &next_a);
    load_fragment(side_b(), ring_b + reading, seat.n, seat.slice, 0, &next_b);
    accumulate(&now_a, &now_b, BEATS - 1, sums);
  } while (coming.k < last_k + (STAGES - 1) * TILE_K);
}

KERNEL gemm(KERNEL_PARAMETERS) {
  DECLARE_LOCAL_MEMORY(local_memory);
  const MatMulSizes shape = sizes.product;
  const Assignment work = assignment_at(sizes.order, group_index());
  const Index first_row = (Index)work.tile_m * TILE_M, first_col = (Index)work.tile_n * TILE_N;
  const Seat seat = seat_of_item();

  await_earlier_kernels();
  const Product product = product_at(work.matrix, shape, CALL_ARGUMENTS);
  const Depth depth = depth_of(sizes.order, work, product);

  Value sums[ITEM_N][ITEM_M];
#pragma unroll
  for (int i = 0; i < ITEM_M * ITEM_N; ++i) sums[i / ITEM_M][i % ITEM_M] = zero();
  sum_products(panel_of(side_a(), product.a, shape.m, shape.a.row, shape.a.col, first_row),
               panel_of(side_b(), product.b, shape.n, shape.b.col, shape.b.row, first_col), depth,
               seat, (LOCAL Input*)local_memory, sums);

  write_tile(product, shape, partial_of(sizes.order, work, shape, scratch),
             way_of(product, sizes.order.splits.value > 1), first_row, first_col, seat, sums,
             (LOCAL Value*)local_memory);
}
