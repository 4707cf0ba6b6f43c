// The matrix product on Hopper's TMA and warpgroup instructions.
//
// In each group producers fill a ring of stages, and each consumer warpgroup sums 64 columns of
// the tile.

#include "common/prelude.h"
#include "common/chunk.h"
#include "common/warp.h"
#include "matmul/epilogue.h"
#include "matmul/tile_order.h"
#include "matmul/store.h"
#include "matmul/sm90/barrier.h"
#include "matmul/sm90/tensor_copy.h"
#include "matmul/sm90/tensor_map.h"
#include "matmul/sm90/warpgroup.h"
#include "matmul/sm90/tf32_split.h"
#include "matmul/sm90/pieces.h"
#include "matmul/sm90/stream_k.h"
#include "matmul/sm90/output.h"
#include "matmul/sm90/ring.h"
#include "matmul/sm90/producer.h"
#if DECODES
#include "matmul/sm90/decoding_step.h"
#elif IS_QUANTIZED
#include "matmul/sm90/fp8_step.h"
#else
#include "matmul/sm90/step.h"
#endif

FUNCTION void write_tile(const Sizes sizes, const Operands operands, GLOBAL Value* scratch,
                         GLOBAL const void* c_map, const Piece piece, uint warp,
                         const Value sums[SUM_COUNT], StoreBuffers* buffers) {
  const enum StoreMode mode = store_mode_of(operands, sizes.order.splits.value > 1);
  if (STORE_SETS > 0 && mode == OVERWRITE) {
    return send_sums(sizes, operands, c_map, piece, warp, sums, buffers);
  }
  const Corner corner = corner_at(sizes, operands, partial_of(sizes, piece.work, scratch),
                                  piece.first_row + item_index() % 4 * 2,
                                  piece.first_col + warp * WARP_COLUMNS + item_index() % 32 / 4);
  if (mode == OVERWRITE) write_sums(sizes, corner, OVERWRITE, sums);
  if (mode == BLEND) write_sums(sizes, corner, BLEND, sums);
  if (mode == PARTIAL) write_sums(sizes, corner, PARTIAL, sums);
}

#define A_PRODUCER CONSUMER_WARPS
#define B_PRODUCER (CONSUMER_WARPS + 1)

KERNEL gemm_sm90(KERNEL_PARAMETERS MAP_PARAMETER) {
  DECLARE_LOCAL_MEMORY(local_memory);
  const SharedLayout layout = shared_layout_in(local_memory);
  const uint warp = warp_index();

#if MAPS_FROM_HOST
  const uchar* const maps = host_maps.bytes;
  if (is_used(sizes, warp) && is_elected()) prefetch_tensor_map(maps + warp * TENSOR_MAP_BYTES);
#else
  GLOBAL uchar* const bytes = (GLOBAL uchar*)scratch;
  GLOBAL uchar* const maps = bytes + sizes.maps_at;
  if (is_used(sizes, warp)) make_own_map(sizes, OPERANDS_AT(0), bytes, layout.descriptors, warp);
#endif
  if (warp == B_PRODUCER) {
    const uint stage = item_index() % 32;
    if (stage < STAGES) init_barrier(layout.filled + 8 * stage, 2);
    if (stage < STAGES) init_barrier(layout.emptied + 8 * stage, CONSUMER_WARPS * CLUSTER_SIZE);
    publish_to_tma();
  }
  publish_barriers();
#if !MAPS_FROM_HOST
#pragma unroll
  for (uint map = 0; map < MAP_COUNT; ++map) {
    const bool is_own =
        map == C_MAP ? warp < CONSUMER_WARPS : warp == (map < B_MAP ? A_PRODUCER : B_PRODUCER);
    if (is_own && is_used(sizes, map)) acquire_tensor_map(maps + map * TENSOR_MAP_BYTES);
  }
#endif
  GLOBAL const uchar* const c_map = maps + C_MAP * TENSOR_MAP_BYTES;
  if (MAPS_FROM_HOST && sizes.prefetched_depth > 0) {
    if (warp == A_PRODUCER && is_elected()) prefetch_first_steps(sizes, maps, true);
    if (warp == B_PRODUCER && is_elected()) prefetch_first_steps(sizes, maps, false);
  }
  await_earlier_kernels();
  if (sizes.starts_next_early) start_next_kernel_early();

  RingPosition position = {0, 0};
  Piece piece;
  if (warp >= CONSUMER_WARPS) {
#if CONSUMER_REGISTERS
    asm volatile(SM90A "setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(PRODUCER_REGISTERS));
#endif
    if (warp <= B_PRODUCER && is_elected()) {
      for (uint turn = 0; find_piece(sizes, turn, &piece); ++turn) {
        if (is_idle(sizes, piece)) continue;
        const Index k = depth_of_sums(sizes, OPERANDS_AT(piece.work.matrix));
        const Depth depth = depth_of_piece(sizes, piece, k);
        if (warp == A_PRODUCER) produce(sizes, layout, maps, true, piece, depth, &position);
        if (warp == B_PRODUCER) produce(sizes, layout, maps, false, piece, depth, &position);
      }
      if (CLUSTER_SIZE > 1) await_last_releases(layout, position);
    }
    warp_barrier();
  } else {
#if CONSUMER_REGISTERS
    asm volatile(SM90A "setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(CONSUMER_REGISTERS));
#endif
    StoreBuffers buffers = {layout.store_buffers, pointer_to(layout, layout.store_buffers), 0};
    for (uint turn = 0; find_piece(sizes, turn, &piece); ++turn) {
      if (is_idle(sizes, piece)) continue;
      const Operands operands = OPERANDS_AT(piece.work.matrix);
      Value sums[SUM_COUNT];
      const Depth depth = depth_of_piece(sizes, piece, depth_of_sums(sizes, operands));
#if IS_QUANTIZED
      consume(sizes, operands, layout, piece, warp, depth, &position, sums);
#else
      consume(layout, warp / 4, depth, &position, sums);
#endif
      if (piece.role == HELPER) {
        hand_over_sums(scratch, flags, slot_of(piece.part, warp), sums);
        continue;
      }
      if (piece.role == OWNER) add_helpers_sums(sizes, scratch, flags, piece.part, warp, sums);
      write_tile(sizes, operands, scratch, c_map, piece, warp, sums, &buffers);
    }
    if (C_BY_TMA && is_elected()) await_all_stores();
  }
}
