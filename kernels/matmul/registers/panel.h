// Loads a work-item's rows of one input from global memory. Both inputs are seen as "rows" by k,
// where b's rows are its columns.

// Every member is a constant once this code is inlined.
typedef struct {
  int rows;         // That the item loads.
  int along_k;      // Lines run along k rather than along the rows.
  int vector;       // Elements in one load.
  int block_reads;  // A sub-group's loads interleave by words, and start where its first does.
} Side;

#define MAX_ROWS LARGER(ITEM_M, B_ROWS)
#define K_STEPS (TILE_K / ATOM_K)

// The pointers stay where they are. Intel's compiler then knows their buffer, and needs no 64-bit
// arithmetic.
typedef struct {
  GLOBAL const Input* rows[MAX_ROWS];  // At k = 0. Only those at which a load starts are used.
  Index k_stride;
  Index at;  // From there to the next load.
} Panel;

typedef struct {
  Factor factors[MAX_ROWS][K_STEPS];
} Fragment;

FUNCTION int rows_in_a_load(const Side side) { return side.along_k ? 1 : side.vector; }

// Rows past the edge repeat the last ones. Their sums are never written.
FUNCTION Index offset_of(const Side side, Index row, Index rows, Index row_stride) {
  if (side.block_reads) return row;
  return min(row, rows - rows_in_a_load(side)) * (rows_in_a_load(side) > 1 ? 1 : row_stride);
}

#if A_BLOCK_READS || B_BLOCK_READS
FUNCTION uint8 read_block(const Side side, GLOBAL const Input* from) {
  GLOBAL const uint* words = (GLOBAL const uint*)from;
  const int count = side.rows * sizeof(Input) / 4;
  uint8 block = 0;
  if (count == 8) block = intel_sub_group_block_read8(words);
  if (count == 4) block.lo = intel_sub_group_block_read4(words);
  if (count == 2) block.s01 = intel_sub_group_block_read2(words);
  if (count == 1) block.s0 = intel_sub_group_block_read(words);
  return block;
}
#endif

// One load along k serves several k-steps.
FUNCTION void load_along_k(const Side side, Panel* panel, int k_step, Fragment* fragment) {
  const int k_steps = side.vector / ATOM_K;
#pragma unroll
  for (int i = 0; i < MAX_ROWS; ++i) {
    if (i >= side.rows || k_step % k_steps != 0) continue;
    const Chunk chunk =
        load_global(panel->rows[i] + panel->at + k_step * ATOM_K, side.vector * sizeof(Input));
#pragma unroll
    for (int s = 0; s < K_STEPS; ++s) {
      if (s < k_steps) fragment->factors[i][k_step + s] = factor_in(chunk, s);
    }
  }
  if (k_step == K_STEPS - 1) panel->at += TILE_K;
}

// One value of k, which is the factors' k-th. A load may serve several rows.
FUNCTION void load_across_k(const Side side, Panel* panel, int k_step, int k, Fragment* fragment) {
  const int count = SMALLER(rows_in_a_load(side), MAX_CHUNK_INPUTS);
  Chunk chunk = zero_chunk();
#if A_BLOCK_READS || B_BLOCK_READS
  const uint8 block = side.block_reads ? read_block(side, panel->rows[0] + panel->at) : 0;
#endif
#pragma unroll
  for (int i = 0; i < MAX_ROWS; ++i) {
    if (i >= side.rows) continue;
#if A_BLOCK_READS || B_BLOCK_READS
    if (side.block_reads) VECTOR_OF(chunk) = i < count ? block.lo : block.hi;
#endif
    if (!side.block_reads && i % count == 0) {
      chunk = load_global(panel->rows[i] + panel->at, count * sizeof(Input));
    }
    const Factor others = k == 0 ? zero_factor() : fragment->factors[i][k_step];
    fragment->factors[i][k_step] = with_input(others, k, input_in(chunk, i % count));
  }
  panel->at += panel->k_stride;
}

// Brings `fragment` up to a k-step of a step that has `depth` values of k. K-steps come in order.
FUNCTION void load_fragment(const Side side, Panel* panel, int k_step, int depth,
                            Fragment* fragment) {
  if (side.along_k && side.vector >= LARGER(ATOM_K, 2) && depth == TILE_K) {
    load_along_k(side, panel, k_step, fragment);
    return;
  }
#pragma unroll
  for (int k = 0; k < ATOM_K; ++k) {
    if (k < depth) load_across_k(side, panel, k_step, k, fragment);
  }
}
