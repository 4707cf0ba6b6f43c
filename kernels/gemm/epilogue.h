// Takes the group's sums from registers to global memory.
//
// They go through local memory, in PASSES parts. There the slices are added up, and items trade
// their scattered elements for whole runs of a column, whichever atom made them.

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

// Writes to c or, if k is split, to `partial`: an m x n matrix of unscaled sums.
FUNCTION void write_stash(const Product product, const MatMulSizes sizes, Index first_row,
                          Index first_col, int pass, LOCAL const Value* stash, bool is_split,
                          GLOBAL Value* partial) {
  const uint chunks_per_column = TILE_M / C_VECTOR;
#pragma unroll 4
  for (uint first = 0; first < PASS_COLUMNS * chunks_per_column; first += GROUP_SIZE) {
    const uint chunk = first + item_index();
    const uint stash_row = chunk % chunks_per_column * C_VECTOR;
    const uint stash_col = chunk / chunks_per_column;
    const Index row = first_row + stash_row;
    const Index col = first_col + row_of(side_b(), stash_col % THREADS_N,
                                         pass * PASS_ITEM_N + stash_col / THREADS_N);
    if (stash_col >= PASS_COLUMNS || row >= (Index)sizes.m || col >= (Index)sizes.n) continue;

    LOCAL const Value* from = stash + stash_col * C_PITCH + stash_row;
    Chunk sums = load_local(from, C_VALUE_BYTES);
#pragma unroll
    for (int slice = 1; slice < SLICES; ++slice) {
      sums = add_sums(sums, load_local(from + slice * PASS_COLUMNS * C_PITCH, C_VALUE_BYTES));
    }
    if (is_split) {
      store_global(partial + (col * (Index)sizes.m + row), sums, C_VALUE_BYTES);
    } else {
      write_result(product, sizes, row, col, sums);
    }
  }
}
