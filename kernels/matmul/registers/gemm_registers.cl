// The matrix product without local memory, for GPUs whose caches serve as well. Its rules are in
// src/families/matmul/registers.
//
// A group is THREADS_M x THREADS_N work-items, of which each sums ITEM_M x ITEM_N elements. An
// item's columns are adjacent. Its rows come in runs of A_RUN, which interleave with those of LANES
// neighbours.
//
// With SUB_GROUP_SIZE, the items of a sub-group have the same columns. Each loads only B_ROWS of
// them, and takes the others from its neighbours' registers.

#include "common/prelude.h"
#include "common/chunk.h"
#include "common/sub_group.h"
#include "common/unroll.h"
#include "matmul/epilogue.h"
#include "matmul/tile_order.h"
#include "matmul/store.h"
#include "matmul/dot.h"
#include "matmul/registers/panel.h"

#define TILE_M (THREADS_M * ITEM_M)
#define TILE_N (THREADS_N * ITEM_N)

FUNCTION Side side_of(int rows, int along_k, int vector, int block_reads) {
  Side side;
  side.rows = rows;
  side.along_k = along_k;
  side.vector = vector;
  side.block_reads = block_reads;
  return side;
}

FUNCTION Side side_a(void) { return side_of(ITEM_M, A_ALONG_K, A_VECTOR, A_BLOCK_READS); }
FUNCTION Side side_b(void) { return side_of(B_ROWS, B_ALONG_K, B_VECTOR, B_BLOCK_READS); }

// From an item's first row to its i-th.
FUNCTION int row_of(int i) { return i / A_RUN * LANES * A_RUN + i % A_RUN; }

// The item's column j, of which `b` has only some.
FUNCTION Factor column_factor(const Fragment* b, int j, int k_step) {
#if !SUB_GROUP_SIZE
  return b->factors[j][k_step];
#elif ATOM_K > 1
  return sub_group_broadcast(b->factors[j / SUB_GROUP_SIZE][k_step], j % SUB_GROUP_SIZE);
#else
  return value_of_lane(b->factors[j / SUB_GROUP_SIZE][k_step], j % SUB_GROUP_SIZE);
#endif
}

// From the item's first column to the one that it loads as its i-th.
FUNCTION int loaded_column(int i) {
#if SUB_GROUP_SIZE
  return min((B_BLOCK_READS ? 0 : (int)get_sub_group_local_id()) + i * SUB_GROUP_SIZE, ITEM_N - 1);
#else
  return i;
#endif
}

// A team is LANES items with the same columns.
#if SUB_GROUP_SIZE && REQUIRES_SUB_GROUP_SIZE
// The compiler then sees which addresses a whole sub-group shares.
FUNCTION uint own_team(void) { return sub_group_broadcast(get_sub_group_id(), 0); }
FUNCTION uint own_lane(void) { return get_sub_group_local_id(); }
#else
FUNCTION uint own_team(void) { return item_index() / LANES; }
FUNCTION uint own_lane(void) { return item_index() % LANES; }
#endif

FUNCTION void accumulate(const Fragment* a, const Fragment* b, int k_step,
                         Value sums[ITEM_N][ITEM_M]) {
#pragma unroll
  for (int j = 0; j < ITEM_N; ++j) {
    const Factor column = column_factor(b, j, k_step);
#pragma unroll
    for (int i = 0; i < ITEM_M; ++i) {
      sums[j][i] = add_product(a->factors[i][k_step], column, sums[j][i]);
    }
  }
}

// Takes the next `depth` values of k: TILE_K, or 1.
FUNCTION void multiply_step(int depth, Panel* a, Panel* b, Value sums[ITEM_N][ITEM_M]) {
  Fragment fragment_a, fragment_b;
#define K_STEP(k_step)                                      \
  if (k_step < K_STEPS && (k_step)*ATOM_K < depth) {        \
    load_fragment(side_a(), a, k_step, depth, &fragment_a); \
    load_fragment(side_b(), b, k_step, depth, &fragment_b); \
    accumulate(&fragment_a, &fragment_b, k_step, sums);     \
  }
  UNROLL_16(K_STEP)
}

FUNCTION void write_column(const Sizes sizes, const Corner corner, enum StoreMode mode,
                           int least_row, int j, const Value sums[ITEM_M]) {
#pragma unroll
  for (int i = 0; i < ITEM_M; i += C_VECTOR) {
    Chunk run = zero_chunk();
#pragma unroll
    for (int r = 0; r < C_VECTOR; ++r) run = with_whole_value(run, r, sums[i + r]);
    if (!A_BLOCK_READS || row_of(i) >= least_row)
      write_chunk(sizes, corner, mode, row_of(i), j, run);
  }
}

// Leaves out what lies before `least_row` or `least_col`.
FUNCTION void write_sums(const Sizes sizes, const Corner corner, enum StoreMode mode, int least_row,
                         int least_col, Value sums[ITEM_N][ITEM_M]) {
#define COLUMN(j)                                       \
  if (j < ITEM_N && (!B_BLOCK_READS || j >= least_col)) \
    write_column(sizes, corner, mode, least_row, j, sums[(j) % ITEM_N]);
  UNROLL_16(COLUMN)
}

KERNEL gemm_registers(KERNEL_PARAMETERS) {
  const Assignment work = assignment_at(sizes.order, group_index());
  const Index tile_row = (Index)work.tile_m * TILE_M, tile_col = (Index)work.tile_n * TILE_N;
  const uint team = own_team();
  const Index team_row = tile_row + team % (THREADS_M / LANES) * (LANES * ITEM_M);
  const Index team_col = tile_col + team / (THREADS_M / LANES) * ITEM_N;
  // A block read cannot stop at the edge. So there a sub-group moves back, and also sums
  // elements of the one before it.
  const Index moved_row = A_BLOCK_READS ? min(team_row, (Index)sizes.m - LANES * ITEM_M) : team_row;
  const Index first_col = B_BLOCK_READS ? min(team_col, (Index)sizes.n - ITEM_N) : team_col;
  const Index first_row = moved_row + own_lane() * A_RUN;

  await_earlier_kernels();
  if (!writes_any(tile_row - tile_col, TILE_M, TILE_N)) return;
  const Operands operands = OPERANDS_AT(work.matrix);
  const Depth depth = depth_of(sizes, operands, work);

  Panel a, b;
  a.k_stride = A_ALONG_K && A_VECTOR > 1 ? 1 : sizes.a.col_stride;
  b.k_stride = B_ALONG_K && B_VECTOR > 1 ? 1 : sizes.b.row_stride;
  a.at = depth.first * a.k_stride;
  b.at = depth.first * b.k_stride;
#pragma unroll
  for (int i = 0; i < MAX_ROWS; ++i) {
    const Index row = (A_BLOCK_READS ? moved_row : first_row) + row_of(i);
    a.rows[i] = operands.a + offset_of(side_a(), row, sizes.m, sizes.a.row_stride);
    b.rows[i] =
        operands.b + offset_of(side_b(), first_col + loaded_column(i), sizes.n, sizes.b.col_stride);
  }

  Value sums[ITEM_N][ITEM_M];
#pragma unroll
  for (int j = 0; j < ITEM_N; ++j) {
#pragma unroll
    for (int i = 0; i < ITEM_M; ++i) sums[j][i] = zero();
  }
  Index left = depth.count;
#pragma unroll 1
  for (; left >= TILE_K; left -= TILE_K) multiply_step(TILE_K, &a, &b, sums);
#pragma unroll 1
  for (; left > 0; --left) multiply_step(1, &a, &b, sums);

  const Corner corner =
      corner_at(sizes, operands, partial_of(sizes, work, scratch), first_row, first_col);
  const enum StoreMode mode = store_mode_of(operands, sizes.order.splits.value > 1);
  const int least_row = team_row - first_row, least_col = team_col - first_col;
  if (mode == OVERWRITE) write_sums(sizes, corner, OVERWRITE, least_row, least_col, sums);
  if (mode == BLEND) write_sums(sizes, corner, BLEND, least_row, least_col, sums);
  if (mode == PARTIAL) write_sums(sizes, corner, PARTIAL, least_row, least_col, sums);
}
