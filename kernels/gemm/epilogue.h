// Takes the group's sums from registers to global memory.

#if PASSES == 0

// Each item's runs are wide enough to write as they are.
FUNCTION void write_runs(const Corner corner, enum Way way, Value sums[ITEM_N][ITEM_M]) {
#pragma unroll
  for (int j = 0; j < ITEM_N; ++j) {
#pragma unroll
    for (int i = 0; i < ITEM_M; i += C_VECTOR) {
      Chunk run;
#pragma unroll
      for (int r = 0; r < C_VECTOR; ++r) run.values[r] = sums[j][i + r];
      write_chunk(corner, way, row_of(side_a(), 0, i), row_of(side_b(), 0, j), run);
    }
  }
}

FUNCTION void write_tile(const Product product, const MatMulSizes sizes, GLOBAL Value* partial,
                         enum Way way, Index first_row, Index first_col, const Seat seat,
                         Value sums[ITEM_N][ITEM_M], LOCAL Value* stash) {
  const Corner corner = corner_at(product, sizes, partial, first_row + row_of(side_a(), seat.m, 0),
                                  first_col + row_of(side_b(), seat.n, 0));
  if (way == OVERWRITE) write_runs(corner, OVERWRITE, sums);
  if (way == BLEND) write_runs(corner, BLEND, sums);
  if (way == PARTIAL) write_runs(corner, PARTIAL, sums);
}

#else

// The sums go through local memory, in PASSES parts. There the slices are added up, and items
// trade their scattered elements for whole runs of a column.

#define PASS_ITEM_N (ITEM_N / PASSES)
#define PASS_COLUMNS (PASS_ITEM_N * THREADS_N)
#define STASH_RUN SMALLER(A_RUN, MAX_CHUNK_VALUES)

FUNCTION void stash_sums(const Seat seat, int pass, Value sums[ITEM_N][ITEM_M],
                         LOCAL Value* stash) {
  LOCAL Value* own =
      stash + opaque((seat.slice * PASS_COLUMNS + seat.n) * C_PITCH + row_of(side_a(), seat.m, 0));
#pragma unroll
  for (int j = 0; j < PASS_ITEM_N; ++j) {
#pragma unroll
    for (int i = 0; i < ITEM_M; i += STASH_RUN) {
      Chunk run;
#pragma unroll
      for (int r = 0; r < STASH_RUN; ++r) run.values[r] = sums[pass * PASS_ITEM_N + j][i + r];
      store_local(own + j * THREADS_N * C_PITCH + row_of(side_a(), 0, i), run,
                  STASH_RUN * sizeof(Value));
    }
  }
}

FUNCTION void write_stash(const Corner corner, enum Way way, int pass, LOCAL const Value* stash) {
  const uint chunks_per_column = TILE_M / C_VECTOR;
#pragma unroll 4
  for (uint first = 0; first < PASS_COLUMNS * chunks_per_column; first += CREW_SIZE) {
    const uint chunk = first + crew_index();
    const uint row = chunk % chunks_per_column * C_VECTOR;
    const uint stash_col = chunk / chunks_per_column;
    if (PASS_COLUMNS * chunks_per_column % CREW_SIZE != 0 && stash_col >= PASS_COLUMNS) break;

    LOCAL const Value* from = stash + stash_col * C_PITCH + row;
    Chunk sums = load_local(from, C_VALUE_BYTES);
#pragma unroll
    for (int slice = 1; slice < SLICES; ++slice) {
      sums = add_sums(sums, load_local(from + slice * PASS_COLUMNS * C_PITCH, C_VALUE_BYTES));
    }
    const int j = pass * PASS_ITEM_N + stash_col / THREADS_N;
    write_chunk(corner, way, row, row_of(side_b(), stash_col % THREADS_N, j), sums);
  }
}

FUNCTION void write_tile(const Product product, const MatMulSizes sizes, GLOBAL Value* partial,
                         enum Way way, Index first_row, Index first_col, const Seat seat,
                         Value sums[ITEM_N][ITEM_M], LOCAL Value* stash) {
  const Corner corner = corner_at(product, sizes, partial, first_row, first_col);
#pragma unroll
  for (int pass = 0; pass < PASSES; ++pass) {
    group_barrier();
    stash_sums(seat, pass, sums, stash);
    group_barrier();
    if (way == OVERWRITE) write_stash(corner, OVERWRITE, pass, stash);
    if (way == BLEND) write_stash(corner, BLEND, pass, stash);
    if (way == PARTIAL) write_stash(corner, PARTIAL, pass, stash);
  }
}

#endif
