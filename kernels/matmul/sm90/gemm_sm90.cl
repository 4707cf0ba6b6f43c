// The matrix product on Hopper's TMA and warpgroup instructions.
//
// Each group stays on its multiprocessor and takes tile after tile. One producer work-item keeps a
// ring of stages filled, running ahead into the next tile; each consumer warpgroup sums 64 columns.
// The groups of a cluster take neighbouring tiles, and share the loads of a.

#include "common/prelude.h"
#include "common/chunk.h"
#include "matmul/epilogue.h"
#include "matmul/tile_order.h"
#include "matmul/store.h"
#include "matmul/sm90/barrier.h"
#include "matmul/sm90/tensor_copy.h"
#include "matmul/sm90/tensor_map.h"
#include "matmul/sm90/warpgroup.h"
#include "matmul/sm90/tf32_split.h"
#include "matmul/sm90/step.h"
#include "matmul/sm90/output.h"

#define TILE_N (64 * CONSUMERS)
#define CONSUMER_WARPS (4 * CONSUMERS)
#define A_BOXES (TILE_M / 64 * (1 + THREE_TF32))
#define STAGE_BYTES ((A_BOXES + CONSUMERS) * BOX_BYTES)

// Shared addresses.
typedef struct {
  uint stages, store_buffers, descriptors;
  uint filled, emptied;  // A barrier for each stage.
} SharedLayout;

FUNCTION SharedLayout shared_layout_in(LOCAL const void* local_memory) {
  SharedLayout layout;
  layout.stages = (shared_address(local_memory) + 1023) & ~1023u;  // The swizzle's period.
  layout.store_buffers = layout.stages + STAGES * STAGE_BYTES;
  layout.descriptors = layout.store_buffers + C_BY_TMA * CONSUMER_WARPS * 2 * STORE_BUFFER_BYTES;
  layout.filled = layout.descriptors + 3 * TENSOR_MAP_BYTES;
  layout.emptied = layout.filled + 8 * STAGES;
  return layout;
}

typedef struct {
  uint stage, lap;
} RingPosition;

FUNCTION void advance(RingPosition* position) {
  if (++position->stage == STAGES) {
    position->stage = 0;
    position->lap ^= 1;
  }
}

FUNCTION uint rank_in_cluster(void) { return launched_group_index() % CLUSTER_SIZE; }

FUNCTION int first_col_of(const Assignment work) {
  return (work.tile_n * CLUSTER_SIZE + rank_in_cluster()) * TILE_N;
}

// Whether a cluster's tiles lie wholly outside the triangle of c that is written.
FUNCTION bool is_idle(const Assignment work) {
  const int width = CLUSTER_SIZE * TILE_N;
  return !writes_any((Index)work.tile_m * TILE_M - (Index)work.tile_n * width, TILE_M, width);
}

// Loads 64 rows by TILE_K, as one box or, along the rows of 32-bit elements, as two halves.
FUNCTION void load_rows(uint to, GLOBAL const void* map, bool along_rows, int row, int k,
                        int matrix, uint barrier, bool to_cluster) {
  if (!along_rows) return load_box(to, map, k, row, matrix, barrier, to_cluster);
#pragma unroll
  for (int done = 0; done < 64; done += TILE_K) {
    load_box(to + done * LINE_BYTES, map, row + done, k, matrix, barrier, to_cluster);
  }
}

FUNCTION void produce(const Sizes sizes, const SharedLayout layout, GLOBAL const uchar* maps,
                      const Assignment work, const Depth depth, RingPosition* position) {
  // An input that serves the whole batch is one matrix. A split a has two for each, high and low.
  const int a_matrix =
      sizes.a_tensor.matrices > 1 + THREE_TF32 ? work.matrix * (1 + THREE_TF32) : 0;
  const int b_matrix = sizes.b_tensor.matrices > 1 ? work.matrix : 0;
  for (int k = depth.first; k < depth.first + depth.count; k += TILE_K) {
    const uint stage = layout.stages + position->stage * STAGE_BYTES;
    const uint filled = layout.filled + 8 * position->stage;
    await_barrier(layout.emptied + 8 * position->stage, position->lap ^ 1);
    expect_bytes(filled, STAGE_BYTES);
#pragma unroll
    for (int share = 0; share < A_BOXES / CLUSTER_SIZE; ++share) {
      const int box = share * CLUSTER_SIZE + rank_in_cluster();
      load_rows(stage + box * BOX_BYTES, maps, A_ALONG_ROWS,
                work.tile_m * TILE_M + 64 * box % TILE_M, k, a_matrix + 64 * box / TILE_M, filled,
                true);
    }
#pragma unroll
    for (int box = 0; box < CONSUMERS; ++box) {
      load_rows(stage + (A_BOXES + box) * BOX_BYTES, maps + TENSOR_MAP_BYTES, B_ALONG_ROWS,
                first_col_of(work) + 64 * box, k, b_matrix, filled, false);
    }
    advance(position);
  }
}

// Tells every producer of the cluster that this warp has finished with a stage.
FUNCTION void release_stage(const SharedLayout layout, uint stage) {
  const uint lane = item_index() % 32;
  if (lane < CLUSTER_SIZE) arrive_in_group(layout.emptied + 8 * stage, lane);
}

FUNCTION void consume(const SharedLayout layout, uint warpgroup, const Depth depth,
                      RingPosition* position, Value sums[SUM_COUNT]) {
#pragma unroll
  for (int i = 0; i < SUM_COUNT; ++i) sums[i] = 0;
  pin_sums(sums);

  uint previous = 0;
#pragma unroll 1
  for (int done = 0; done < depth.count; done += TILE_K) {
    const uint stage = layout.stages + position->stage * STAGE_BYTES;
    await_barrier(layout.filled + 8 * position->stage, position->lap);
    start_step(stage, stage + (A_BOXES + warpgroup) * BOX_BYTES, sums);
    if (OVERLAPS_STEPS) {
      await_older_products();
      if (done > 0) release_stage(layout, previous);
    } else {
      release_stage(layout, position->stage);
    }
    previous = position->stage;
    advance(position);
  }
  await_all_products();
  pin_sums(sums);
  if (OVERLAPS_STEPS && depth.count > 0) release_stage(layout, previous);
}

// The same in every lane, which the compiler must know to keep descriptors in uniform registers.
FUNCTION uint warp_index(void) {
  uint warp;
  asm volatile("shfl.sync.idx.b32 %0, %1, 0, 31, 0xffffffff;"
               : "=r"(warp)
               : "r"(item_index() / 32));
  return warp;
}

KERNEL gemm_sm90(KERNEL_PARAMETERS MAP_PARAMETER) {
  DECLARE_LOCAL_MEMORY(local_memory);
  const SharedLayout layout = shared_layout_in(local_memory);
  const uint warp = warp_index();
  const bool leads_warp = item_index() % 32 == 0;

  if (warp == CONSUMER_WARPS && leads_warp) {
    for (int stage = 0; stage < STAGES; ++stage) {
      init_barrier(layout.filled + 8 * stage, 1);
      init_barrier(layout.emptied + 8 * stage, CONSUMER_WARPS * CLUSTER_SIZE);
    }
    publish_to_tma();
  }
#if MAPS_FROM_HOST
  const uchar* const maps = host_maps.bytes;
#else
  GLOBAL uchar* const bytes = (GLOBAL uchar*)scratch;
  GLOBAL uchar* const maps = bytes + sizes.maps_at;
  GLOBAL uchar* const map = maps + warp * TENSOR_MAP_BYTES;
  const uint descriptor = layout.descriptors + warp * TENSOR_MAP_BYTES;
  GLOBAL const Input* const packed_a = (GLOBAL const Input*)(bytes + sizes.packed_a_at);
  GLOBAL const Input* const packed_b = (GLOBAL const Input*)(bytes + sizes.packed_b_at);
  if (warp == 0)
    make_tensor_map(map, descriptor, A_PACKED ? packed_a : OPERANDS_AT(0).a, sizes.a_tensor, 0);
  if (warp == 1)
    make_tensor_map(map, descriptor, B_PACKED ? packed_b : OPERANDS_AT(0).b, sizes.b_tensor, 1);
  if (warp == 2 && C_BY_TMA) make_tensor_map(map, descriptor, OPERANDS_AT(0).c, sizes.c_tensor, 2);
#endif
  cluster_barrier();
  GLOBAL const uchar* const c_map = maps + 2 * TENSOR_MAP_BYTES;
  if (leads_warp && warp == CONSUMER_WARPS) {
    acquire_tensor_map(maps);
    acquire_tensor_map(maps + TENSOR_MAP_BYTES);
  } else if (leads_warp && C_BY_TMA) {
    acquire_tensor_map(c_map);
  }
  await_earlier_kernels();

  RingPosition position = {0, 0};
  const uint first = group_index() / CLUSTER_SIZE;
  if (warp >= CONSUMER_WARPS) {
#if TRADES_REGISTERS
    asm volatile(SM90A "setmaxnreg.dec.sync.aligned.u32 40;");
#endif
    if (warp == CONSUMER_WARPS && leads_warp) {
      for (uint index = first; index < sizes.assignments; index += sizes.clusters) {
        const Assignment work = assignment_at(sizes.order, index);
        if (is_idle(work)) continue;
        const Operands operands = OPERANDS_AT(work.matrix);
        produce(sizes, layout, maps, work, depth_of(sizes, operands, work), &position);
      }
    }
    warp_barrier();
  } else {
#if TRADES_REGISTERS
    asm volatile(SM90A "setmaxnreg.inc.sync.aligned.u32 232;");
#endif
    uint boxes_sent = 0;
    for (uint index = first; index < sizes.assignments; index += sizes.clusters) {
      const Assignment work = assignment_at(sizes.order, index);
      if (is_idle(work)) continue;
      const Operands operands = OPERANDS_AT(work.matrix);
      Value sums[SUM_COUNT];
      consume(layout, warp / 4, depth_of(sizes, operands, work), &position, sums);

      const int first_row = work.tile_m * TILE_M;
      const int first_col = first_col_of(work) + warp * WARP_COLUMNS;
      const enum StoreMode mode = store_mode_of(operands, sizes.order.splits.value > 1);
#if C_BY_TMA
      if (mode == OVERWRITE) {
        send_sums(sizes, operands, c_map, first_row, first_col, work.matrix, sums,
                  layout.store_buffers + warp * 2 * STORE_BUFFER_BYTES, &boxes_sent);
        continue;
      }
#endif
      const Corner corner =
          corner_at(sizes, operands, partial_of(sizes, work, scratch),
                    first_row + item_index() % 4 * 2, first_col + item_index() % 32 / 4);
      if (mode == OVERWRITE && !C_BY_TMA) write_sums(sizes, corner, OVERWRITE, sums);
      if (mode == BLEND) write_sums(sizes, corner, BLEND, sums);
      if (mode == PARTIAL) write_sums(sizes, corner, PARTIAL, sums);
    }
    if (C_BY_TMA && leads_warp) await_all_stores();
  }
  // A group's barriers must outlive its partner's last arrival at them.
  if (CLUSTER_SIZE > 1) cluster_barrier();
}
