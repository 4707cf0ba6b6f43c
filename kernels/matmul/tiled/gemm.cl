// The matrix product for GPUs: one schedule over a loader, an atom and an epilogue.
// Its rules and derived constants are in src/families/matmul/tiled.

#include "common/prelude.h"
#include "common/chunk.h"
#include "common/unroll.h"
#include "matmul/epilogue.h"
#include "matmul/tile_order.h"
#include "matmul/tiled/tiling.h"
#include "matmul/tiled/async_copy.h"
#include "matmul/tiled/loader.h"

// ATOM is 0 for plain multiply-adds, or else as Instruction::Atom on the host.
#define LDMATRIX 1
#define LANE_MAPS 2
#define DOT 3

#if ATOM == LDMATRIX
#include "matmul/tiled/atom_mma.h"
#elif ATOM == LANE_MAPS
#include "matmul/tiled/atom_lanes.h"
#elif ATOM == DOT
#include "matmul/tiled/atom_dot.h"
#else
#include "matmul/tiled/atom_fma.h"
#endif
#include "matmul/store.h"
#include "matmul/tiled/output.h"

#define K_STEPS (SLICE_K / ATOM_K)
// Asynchronous copies are spread over a step's first k-steps; in one burst they would stall the
// warp.
#define COPY_SHARES (ASYNC_COPY ? LARGER(STAGES > 2 ? K_STEPS - 1 : K_STEPS / 2, 1) : 1)
#define STAGE_SIZE (A_STAGE_SIZE + B_STAGE_SIZE)

FUNCTION int next_stage(int stage) {
  return stage == (STAGES - 1) * STAGE_SIZE ? 0 : stage + STAGE_SIZE;
}

// Left alone, AMD's compiler puts the loads of all k-steps before their multiply-adds, and spills.
FUNCTION void end_k_step(Sum sums[ITEM_N][ITEM_M]) {
#if defined(__AMDGCN__) && __clang_major__ >= 15
#pragma unroll
  for (int i = 0; i < (ATOM == LANE_MAPS ? 0 : ITEM_M * ITEM_N); ++i) {
    const Value sum = sums[i / ITEM_M][i % ITEM_M];
    __asm__ volatile("" ::"v"(real_part(sum)));
    if (IS_COMPLEX) __asm__ volatile("" ::"v"(imaginary_part(sum)));
  }
  __builtin_amdgcn_sched_barrier(0);
#endif
}

// Multiplies the fragments, which hold `k_step`, while they are reloaded with a k-step of `stage`.
FUNCTION void multiply_and_load(int k_step, LOCAL const Input* stage, int next_k_step,
                                const ThreadPosition thread_position, Fragment* a, Fragment* b,
                                Sum sums[ITEM_N][ITEM_M]) {
#if ATOM == LANE_MAPS
  accumulate(a, b, k_step, sums);  // These fragments are too large to hold twice.
#else
  const Fragment now_a = *a, now_b = *b;
#endif
  load_fragment(side_a(), stage, thread_position.m, thread_position.slice, next_k_step, a);
  load_fragment(side_b(), stage + A_STAGE_SIZE, thread_position.n, thread_position.slice,
                next_k_step, b);
#if ATOM != LANE_MAPS
  accumulate(&now_a, &now_b, k_step, sums);
#endif
  end_k_step(sums);
}

// Each form of sum_products adds the tile's product over `depth` to `sums`.
#if DECODES

#include "matmul/tiled/decoding.h"

#elif !ASYNC_COPY && !PTX_ARCHITECTURE && !defined(__AMDGCN__)

// For a compiler that we cannot steer. A step's loads come before a barrier, or it might move them
// down to their use, and no branch follows the multiply-adds, or it might move those below it.
FUNCTION void sum_products(const Panel a, const Panel b, const Depth depth,
                           const ThreadPosition thread_position, LOCAL Input* ring,
                           Sum sums[ITEM_N][ITEM_M]) {
  const Index last_k = depth.first + max(depth.count - 1, (Index)0) / TILE_K * TILE_K;
  InFlight in_flight_a, in_flight_b;
  const KTile last = {last_k, true, true, (int)(depth.first + depth.count - last_k), 0};
  start_copy(side_a(), &a, last, 0, 1, ring, &in_flight_a);
  start_copy(side_b(), &b, last, 0, 1, ring, &in_flight_b);

  KTile coming = {depth.first, true, false, TILE_K, 0};
  int reading = 0;
  Fragment fragment_a, fragment_b;
#pragma unroll 1
  for (; coming.k <= last_k; coming.k += TILE_K) {
    finish_copy(side_a(), &a, ring + reading, &in_flight_a);
    finish_copy(side_b(), &b, ring + reading + A_STAGE_SIZE, &in_flight_b);
    if (coming.k < last_k) {
      start_copy(side_a(), &a, coming, 0, 1, ring, &in_flight_a);
      start_copy(side_b(), &b, coming, 0, 1, ring, &in_flight_b);
    }
    group_barrier();
#define K_STEP(k_step)                                                                        \
  if (k_step < K_STEPS) {                                                                     \
    load_fragment(side_a(), ring + reading, thread_position.m, thread_position.slice, k_step, \
                  &fragment_a);                                                               \
    load_fragment(side_b(), ring + reading + A_STAGE_SIZE, thread_position.n,                 \
                  thread_position.slice, k_step, &fragment_b);                                \
    accumulate(&fragment_a, &fragment_b, k_step, sums);                                       \
  }
    UNROLL_64(K_STEP)
    reading = next_stage(reading);
  }
}

#else

// Local memory is a ring of STAGES steps: one is multiplied while the others arrive. Likewise each
// k-step's fragments are loaded during the k-step before. The one step that may be partial goes
// first, so that the loop checks no bounds.
FUNCTION void sum_products(const Panel a, const Panel b, const Depth depth,
                           const ThreadPosition thread_position, LOCAL Input* ring,
                           Sum sums[ITEM_N][ITEM_M]) {
  LOCAL Input* ring_a = ring;
  LOCAL Input* ring_b = ring + A_STAGE_SIZE;
  const Index last_k = depth.first + max(depth.count - 1, (Index)0) / TILE_K * TILE_K;
  InFlight in_flight_a, in_flight_b;

  const KTile last = {last_k, true, true, (int)(depth.first + depth.count - last_k), 0};
  start_copy(side_a(), &a, last, 0, 1, ring_a, &in_flight_a);
  start_copy(side_b(), &b, last, 0, 1, ring_b, &in_flight_b);
  finish_copy(side_a(), &a, ring_a, &in_flight_a);
  finish_copy(side_b(), &b, ring_b, &in_flight_b);
  close_copy_batch();

  KTile coming = {depth.first, depth.first < last_k, false, TILE_K, STAGE_SIZE};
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
  Fragment fragment_a, fragment_b;
  load_fragment(side_a(), ring_a, thread_position.m, thread_position.slice, 0, &fragment_a);
  load_fragment(side_b(), ring_b, thread_position.n, thread_position.slice, 0, &fragment_b);

#pragma unroll 1
  do {
    // Loads into registers stay behind a branch, or the compiler moves them down to their use.
    if (ASYNC_COPY || coming.wanted) {
      start_copy(side_a(), &a, coming, 0, COPY_SHARES, ring_a, &in_flight_a);
      start_copy(side_b(), &b, coming, 0, COPY_SHARES, ring_b, &in_flight_b);
    }
#define K_STEP(k_step)                                                                  \
  if (k_step < K_STEPS - 1) {                                                           \
    multiply_and_load(k_step, ring + reading, k_step + 1, thread_position, &fragment_a, \
                      &fragment_b, sums);                                               \
  }                                                                                     \
  if (k_step < COPY_SHARES - 1) {                                                       \
    start_copy(side_a(), &a, coming, k_step + 1, COPY_SHARES, ring_a, &in_flight_a);    \
    start_copy(side_b(), &b, coming, k_step + 1, COPY_SHARES, ring_b, &in_flight_b);    \
  }
    UNROLL_64(K_STEP)

    // AMD's compiler would move the multiply-adds below a branch here.
    if (coming.wanted || !PTX_ARCHITECTURE) {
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

    // After the last step this loads stale values, which nothing uses.
    multiply_and_load(K_STEPS - 1, ring + reading, 0, thread_position, &fragment_a, &fragment_b,
                      sums);
  } while (coming.k < last_k + (STAGES - 1) * TILE_K);
}

#endif

FUNCTION Sum zero_sum(void) {
#if IS_COMPLEX
  Sum sum;
  sum.re = sum.im = 0;
  return sum;
#else
  return 0;
#endif
}

FUNCTION Value value_of(Sum sum) {
#if IS_COMPLEX
  return complex_value(sum.re, sum.im);
#else
  return sum;
#endif
}

KERNEL gemm(KERNEL_PARAMETERS) {
  DECLARE_LOCAL_MEMORY(local_memory);
  LOCAL uint4* own_memory =
      local_memory + own_subtile_group() * (LOCAL_BYTES / SUBTILE_GROUPS / 16);
  // A subtile group beyond the batch keeps step with the others, on a tile beyond the first matrix.
  const uint index = group_index() * SUBTILE_GROUPS + own_subtile_group();
  const bool is_spare = SUBTILE_GROUPS > 1 && index >= sizes.batch;
  const Assignment work = assignment_at(sizes.order, is_spare ? 0 : index);
  const Index first_row = (Index)(is_spare ? 1 : work.tile_m) * TILE_M;
  const Index first_col = (Index)work.tile_n * TILE_N;
  const ThreadPosition thread_position = thread_position_of_item();

  await_earlier_kernels();
  if (SUBTILE_GROUPS == 1 && !writes_any(first_row - first_col, TILE_M, TILE_N)) return;
  const Operands operands = OPERANDS_AT(work.matrix);
  const Depth depth = depth_of(sizes, operands, work);

  Sum sums[ITEM_N][ITEM_M];
#pragma unroll
  for (int i = 0; i < ITEM_M * ITEM_N; ++i) sums[i / ITEM_M][i % ITEM_M] = zero_sum();
#if DECODES
  sum_products(sizes, operands, first_row, first_col, depth, thread_position,
               (LOCAL Input*)own_memory, sums);
#else
  sum_products(
      panel_of(side_a(), operands.a, sizes.m, sizes.a.row_stride, sizes.a.col_stride, first_row),
      panel_of(side_b(), operands.b, sizes.n, sizes.b.col_stride, sizes.b.row_stride, first_col),
      depth, thread_position, (LOCAL Input*)own_memory, sums);
#endif

  Value values[ITEM_N][ITEM_M];
#pragma unroll
  for (int i = 0; i < ITEM_M * ITEM_N; ++i) {
    values[i / ITEM_M][i % ITEM_M] = value_of(sums[i / ITEM_M][i % ITEM_M]);
  }
  write_tile(sizes, operands, partial_of(sizes, work, scratch),
             store_mode_of(operands, sizes.order.splits.value > 1), first_row, first_col,
             thread_position, values, (LOCAL Value*)own_memory);
}
