// The matrix product on Hopper's copy engine and warpgroup instructions.
//
// Each group stays on its multiprocessor and takes tile after tile. One producer work-item keeps a
// ring of stages filled, running ahead into the next tile; each consumer warpgroup sums 64 columns.
// The groups of a cluster take neighbouring tiles, and share the loads of a.

#include "types.h"
#include "arguments.h"
#include "chunk.h"
#include "matmul.h"
#include "tile_order.h"
#include "gemm/output.h"
#include "gemm_sm90/barrier.h"
#include "gemm_sm90/tensor_copy.h"
#include "gemm_sm90/warpgroup.h"
#include "gemm_sm90/epilogue.h"

#define TILE_N (64 * CONSUMERS)
#define CONSUMER_WARPS (4 * CONSUMERS)
#define A_BOXES (TILE_M / 64)
#define STAGE_BYTES ((A_BOXES + CONSUMERS) * BOX_BYTES)

typedef struct {
  MatMulSizes product;
  TileOrder order;  // Of the clusters' tiles.
  long assignments, clusters;
  Tensor a, b, c;
  long maps_at, packed_a_at, packed_b_at;  // In bytes, within scratch memory.
} Sizes;

// Shared addresses.
typedef struct {
  uint stages, outboxes, drafts;
  uint filled, emptied;  // A barrier for each stage.
} Rooms;

FUNCTION Rooms rooms_in(LOCAL const void* local_memory) {
  Rooms rooms;
  rooms.stages = (shared_address(local_memory) + 1023) & ~1023u;  // The swizzle's period.
  rooms.outboxes = rooms.stages + STAGES * STAGE_BYTES;
  rooms.drafts = rooms.outboxes + C_BY_TENSOR_COPY * CONSUMER_WARPS * 2 * OUTBOX_BYTES;
  rooms.filled = rooms.drafts + 3 * TENSOR_MAP_BYTES;
  rooms.emptied = rooms.filled + 8 * STAGES;
  return rooms;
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

FUNCTION uint rank_in_cluster(void) { return group_index() % CLUSTER_SIZE; }

FUNCTION int first_col_of(const Assignment work) {
  return (work.tile_n * CLUSTER_SIZE + rank_in_cluster()) * TILE_N;
}

FUNCTION void load_rows(uint to, GLOBAL const void* map, const Tensor tensor, bool along_rows,
                        int row, int k, uint matrix, uint barrier, bool to_cluster) {
  load_box(to, map, along_rows ? row : k, along_rows ? k : row, tensor.matrices > 1 ? matrix : 0,
           barrier, to_cluster);
}

FUNCTION void produce(const Sizes sizes, const Rooms rooms, GLOBAL const uchar* maps,
                      const Assignment work, const Depth depth, RingPosition* position) {
  for (int k = depth.first; k < depth.first + depth.count; k += TILE_K) {
    const uint stage = rooms.stages + position->stage * STAGE_BYTES;
    const uint filled = rooms.filled + 8 * position->stage;
    await_barrier(rooms.emptied + 8 * position->stage, position->lap ^ 1);
    expect_bytes(filled, STAGE_BYTES);
#pragma unroll
    for (int share = 0; share < A_BOXES / CLUSTER_SIZE; ++share) {
      const int box = share * CLUSTER_SIZE + rank_in_cluster();
      load_rows(stage + box * BOX_BYTES, maps, sizes.a, A_ALONG_ROWS,
                work.tile_m * TILE_M + 64 * box, k, work.matrix, filled, true);
    }
#pragma unroll
    for (int box = 0; box < CONSUMERS; ++box) {
      load_rows(stage + (A_BOXES + box) * BOX_BYTES, maps + TENSOR_MAP_BYTES, sizes.b, B_ALONG_ROWS,
                first_col_of(work) + 64 * box, k, work.matrix, filled, false);
    }
    advance(position);
  }
}

// Tells every producer of the cluster that this warp has finished with a stage.
FUNCTION void release_stage(const Rooms rooms, uint stage) {
  const uint lane = item_index() % 32;
  if (lane < CLUSTER_SIZE) arrive_in_group(rooms.emptied + 8 * stage, lane);
}

FUNCTION void consume(const Rooms rooms, uint warpgroup, const Depth depth, RingPosition* position,
                      Value sums[SUM_COUNT]) {
#pragma unroll
  for (int i = 0; i < SUM_COUNT; ++i) sums[i] = 0;
  pin_sums(sums);

  uint previous = 0;
#pragma unroll 1
  for (int done = 0; done < depth.count; done += TILE_K) {
    const uint stage = rooms.stages + position->stage * STAGE_BYTES;
    await_barrier(rooms.filled + 8 * position->stage, position->lap);
    start_product(stage, stage + (A_BOXES + warpgroup) * BOX_BYTES, sums);
    await_older_products();
    if (done > 0) release_stage(rooms, previous);
    previous = position->stage;
    advance(position);
  }
  await_all_products();
  pin_sums(sums);
  if (depth.count > 0) release_stage(rooms, previous);
}

// The same in every lane, which the compiler must know to keep descriptors in uniform registers.
FUNCTION uint warp_index(void) {
  uint warp;
  asm volatile("shfl.sync.idx.b32 %0, %1, 0, 31, 0xffffffff;"
               : "=r"(warp)
               : "r"(item_index() / 32));
  return warp;
}

KERNEL gemm_sm90(KERNEL_PARAMETERS) {
  DECLARE_LOCAL_MEMORY(local_memory);
  const Rooms rooms = rooms_in(local_memory);
  const MatMulSizes shape = sizes.product;
  const uint warp = warp_index();
  const bool leads_warp = item_index() % 32 == 0;
  GLOBAL uchar* const bytes = (GLOBAL uchar*)scratch;
  GLOBAL uchar* const maps = bytes + sizes.maps_at;
  GLOBAL uchar* const c_map = maps + 2 * TENSOR_MAP_BYTES;

  if (warp == CONSUMER_WARPS && leads_warp) {
    for (int stage = 0; stage < STAGES; ++stage) {
      init_barrier(rooms.filled + 8 * stage, 1);
      init_barrier(rooms.emptied + 8 * stage, CONSUMER_WARPS * CLUSTER_SIZE);
    }
    publish_to_copy_engine();
  }
  await_earlier_kernels();
  if (warp == 0) {
    make_tensor_map(maps, rooms.drafts,
                    A_PACKED ? (GLOBAL const Input*)(bytes + sizes.packed_a_at) : a + call.a_offset,
                    sizes.a, true, BOX_LINES);
  } else if (warp == 1) {
    make_tensor_map(maps + TENSOR_MAP_BYTES, rooms.drafts + TENSOR_MAP_BYTES,
                    B_PACKED ? (GLOBAL const Input*)(bytes + sizes.packed_b_at) : b + call.b_offset,
                    sizes.b, true, BOX_LINES);
  } else if (warp == 2 && C_BY_TENSOR_COPY) {
    make_tensor_map(c_map, rooms.drafts + 2 * TENSOR_MAP_BYTES, c + call.c_offset, sizes.c, false,
                    WARP_COLUMNS);
  }
  cluster_barrier();

  RingPosition position = {0, 0};
  const uint first = group_index() / CLUSTER_SIZE;
  if (warp == CONSUMER_WARPS) {
    if (leads_warp) {
      acquire_tensor_map(maps);
      acquire_tensor_map(maps + TENSOR_MAP_BYTES);
      for (uint index = first; index < sizes.assignments; index += sizes.clusters) {
        const Assignment work = assignment_at(sizes.order, index);
        const Product product = product_at(work.matrix, shape, CALL_ARGUMENTS);
        produce(sizes, rooms, maps, work, depth_of(sizes.order, work, product), &position);
      }
    }
  } else {
    if (C_BY_TENSOR_COPY && leads_warp) acquire_tensor_map(c_map);
    uint boxes_sent = 0;
    for (uint index = first; index < sizes.assignments; index += sizes.clusters) {
      const Assignment work = assignment_at(sizes.order, index);
      const Product product = product_at(work.matrix, shape, CALL_ARGUMENTS);
      Value sums[SUM_COUNT];
      consume(rooms, warp / 4, depth_of(sizes.order, work, product), &position, sums);

      const int first_row = work.tile_m * TILE_M;
      const int first_col = first_col_of(work) + warp * WARP_COLUMNS;
      const bool is_split = sizes.order.splits > 1;
#if C_BY_TENSOR_COPY
      if (!is_split && is_zero(product.beta)) {
        send_sums(product.alpha, c_map, first_row, first_col, work.matrix, sums,
                  rooms.outboxes + warp * 2 * OUTBOX_BYTES, &boxes_sent);
        continue;
      }
#endif
      write_sums(product, shape, first_row, first_col, sums, is_split,
                 partial_of(sizes.order, work, shape, scratch));
    }
    if (C_BY_TENSOR_COPY && leads_warp) await_all_stores();
  }
  // A group's barriers must outlive its partner's last arrival at them.
  if (CLUSTER_SIZE > 1) cluster_barrier();
}
