// Takes the group's sums from registers to global memory.

#if PASSES == 0

// Each item's runs are wide enough to write as they are.
FUNCTION void write_runs(const Sizes sizes, const Corner corner, enum StoreMode mode,
                         Value sums[ITEM_N][ITEM_M]) {
  const int runs_m = ITEM_M / C_VECTOR, runs = runs_m * ITEM_N;
#pragma unroll
  for (int first = 0; first < runs; first += CHUNKS_IN_FLIGHT) {
    Chunk old[CHUNKS_IN_FLIGHT];
#pragma unroll
    for (int turn = 0; turn < CHUNKS_IN_FLIGHT; ++turn) {
      const int i = (first + turn) % runs_m * C_VECTOR, j = (first + turn) / runs_m;
      if (j >= ITEM_N) continue;
      old[turn] = old_chunk(corner, mode, row_of(side_a(), 0, i), row_of(side_b(), 0, j));
    }
#pragma unroll
    for (int turn = 0; turn < CHUNKS_IN_FLIGHT; ++turn) {
      const int i = (first + turn) % runs_m * C_VECTOR, j = (first + turn) / runs_m;
      if (j >= ITEM_N) continue;
      Chunk run = zero_chunk();
#pragma unroll
      for (int r = 0; r < C_VECTOR; ++r) run = with_whole_value(run, r, sums[j][i + r]);
      replace_chunk(sizes, corner, mode, row_of(side_a(), 0, i), row_of(side_b(), 0, j), run,
                    old[turn]);
    }
  }
}

FUNCTION void write_tile(const Sizes sizes, const Operands operands, GLOBAL Value* partial,
                         enum StoreMode mode, Index first_row, Index first_col,
                         const ThreadPosition thread_position, Value sums[ITEM_N][ITEM_M],
                         LOCAL Value* staging) {
  const Corner corner =
      corner_at(sizes, operands, partial, first_row + row_of(side_a(), thread_position.m, 0),
                first_col + row_of(side_b(), thread_position.n, 0));
  if (mode == OVERWRITE) write_runs(sizes, corner, OVERWRITE, sums);
  if (mode == BLEND) write_runs(sizes, corner, BLEND, sums);
  if (mode == PARTIAL) write_runs(sizes, corner, PARTIAL, sums);
}

#else

// The sums go through local memory, in PASSES parts. There the slices are added up, and items
// trade their scattered elements for whole runs of a column.

#define PASS_ITEM_N (ITEM_N / PASSES)
#define PASS_COLUMNS (PASS_ITEM_N * THREADS_N)
#define STAGING_RUN SMALLER(A_RUN, MAX_CHUNK_VALUES)

FUNCTION void stage_sums(const ThreadPosition thread_position, int pass, Value sums[ITEM_N][ITEM_M],
                         LOCAL Value* staging) {
  LOCAL Value* own =
      staging + opaque((thread_position.slice * PASS_COLUMNS + thread_position.n) * C_PITCH +
                       row_of(side_a(), thread_position.m, 0));
#pragma unroll
  for (int j = 0; j < PASS_ITEM_N; ++j) {
#pragma unroll
    for (int i = 0; i < ITEM_M; i += STAGING_RUN) {
      Chunk run = zero_chunk();
#pragma unroll
      for (int r = 0; r < STAGING_RUN; ++r)
        run = with_whole_value(run, r, sums[pass * PASS_ITEM_N + j][i + r]);
      store_local(own + j * THREADS_N * C_PITCH + row_of(side_a(), 0, i), run,
                  STAGING_RUN * sizeof(Value));
    }
  }
}

#define COLUMN_CHUNKS (TILE_M / C_VECTOR)
#define PASS_CHUNKS (PASS_COLUMNS * COLUMN_CHUNKS)
#define PASS_TURNS ((PASS_CHUNKS + SUBTILE_GROUP_SIZE - 1) / SUBTILE_GROUP_SIZE)

// The chunk that an item writes in one of its turns.
typedef struct {
  uint row, col, staging_col;
  bool exists;
} StagedChunk;

FUNCTION StagedChunk staged_chunk(int pass, uint turn) {
  const uint index = turn * SUBTILE_GROUP_SIZE + subtile_group_index();
  StagedChunk chunk;
  chunk.row = index % COLUMN_CHUNKS * C_VECTOR;
  chunk.staging_col = index / COLUMN_CHUNKS;
  chunk.col = row_of(side_b(), chunk.staging_col % THREADS_N,
                     pass * PASS_ITEM_N + chunk.staging_col / THREADS_N);
  chunk.exists =
      turn < PASS_TURNS && (PASS_CHUNKS % SUBTILE_GROUP_SIZE == 0 || index < PASS_CHUNKS);
  return chunk;
}

FUNCTION void write_staged(const Sizes sizes, const Corner corner, enum StoreMode mode, int pass,
                           LOCAL const Value* staging) {
#pragma unroll 1
  for (uint first = 0; first < PASS_TURNS; first += CHUNKS_IN_FLIGHT) {
    Chunk old[CHUNKS_IN_FLIGHT];
#pragma unroll
    for (uint turn = 0; turn < CHUNKS_IN_FLIGHT; ++turn) {
      const StagedChunk chunk = staged_chunk(pass, first + turn);
      old[turn] = chunk.exists ? old_chunk(corner, mode, chunk.row, chunk.col) : zero_chunk();
    }
#pragma unroll
    for (uint turn = 0; turn < CHUNKS_IN_FLIGHT; ++turn) {
      const StagedChunk chunk = staged_chunk(pass, first + turn);
      if (!chunk.exists) continue;
      LOCAL const Value* from = staging + chunk.staging_col * C_PITCH + chunk.row;
      Chunk sums = load_local(from, C_VALUE_BYTES);
#pragma unroll
      for (int slice = 1; slice < SLICES; ++slice) {
        sums = add_sums(sums, load_local(from + slice * PASS_COLUMNS * C_PITCH, C_VALUE_BYTES));
      }
      replace_chunk(sizes, corner, mode, chunk.row, chunk.col, sums, old[turn]);
    }
  }
}

FUNCTION void write_tile(const Sizes sizes, const Operands operands, GLOBAL Value* partial,
                         enum StoreMode mode, Index first_row, Index first_col,
                         const ThreadPosition thread_position, Value sums[ITEM_N][ITEM_M],
                         LOCAL Value* staging) {
  const Corner corner = corner_at(sizes, operands, partial, first_row, first_col);
#pragma unroll
  for (int pass = 0; pass < PASSES; ++pass) {
    group_barrier();
    stage_sums(thread_position, pass, sums, staging);
    group_barrier();
    if (mode == OVERWRITE) write_staged(sizes, corner, OVERWRITE, pass, staging);
    if (mode == BLEND) write_staged(sizes, corner, BLEND, pass, staging);
    if (mode == PARTIAL) write_staged(sizes, corner, PARTIAL, pass, staging);
  }
}

#endif
