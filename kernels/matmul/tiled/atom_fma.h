// The atom of plain multiply-adds: each k-step is an outer product for one value of k.

#include "matmul/tiled/thread_grid.h"

#define ATOM_K 1

typedef Value Sum;

// Where local memory runs along k, one load serves this many k-steps.
#define K_RUN SMALLER(SMALLER(SLICE_K, 4), MAX_CHUNK_INPUTS)

typedef struct {
  Value values[LARGER(ITEM_M, ITEM_N)][K_RUN];
} Fragment;

FUNCTION Value operand_value(const Side side, Input input) {
  return side.conjugated ? conjugate(from_input(input)) : from_input(input);
}

// Brings `fragment` up to a k-step. K-steps come in order.
FUNCTION void load_fragment(const Side side, LOCAL const Input* stage, int thread, int slice,
                            int k_step, Fragment* fragment) {
  LOCAL const Input* own =
      stage + opaque(local_index(side, row_of(side, thread, 0), slice * SLICE_K));
#pragma unroll
  for (int i = 0; i < LARGER(ITEM_M, ITEM_N); ++i) {
    if (i >= side.item) continue;
    LOCAL const Input* from = own + local_index(side, row_of(side, 0, i), k_step);
    if (side.local_along_k && k_step % K_RUN == 0) {
      const Chunk chunk = load_local(from, K_RUN * sizeof(Input));
#pragma unroll
      for (int k = 0; k < K_RUN; ++k)
        fragment->values[i][k] = operand_value(side, input_in(chunk, k));
    } else if (!side.local_along_k && i % side.run == 0) {
      const Chunk chunk = load_local(from, side.run * sizeof(Input));
#pragma unroll
      for (int r = 0; r < LARGER(A_RUN, B_RUN); ++r) {
        if (r < side.run) fragment->values[i + r][0] = operand_value(side, input_in(chunk, r));
      }
    }
  }
}

FUNCTION void accumulate(const Fragment* a, const Fragment* b, int k_step,
                         Sum sums[ITEM_N][ITEM_M]) {
#pragma unroll
  for (int j = 0; j < ITEM_N; ++j) {
#pragma unroll
    for (int turn = 0; turn < ITEM_M; ++turn) {
      // Going back and forth, each multiply-add shares an operand with the one before.
      const int i = j % 2 == 0 ? turn : ITEM_M - 1 - turn;
      sums[j][i] = multiply_add(a->values[i][A_LOCAL_ALONG_K ? k_step % K_RUN : 0],
                                b->values[j][B_LOCAL_ALONG_K ? k_step % K_RUN : 0], sums[j][i]);
    }
  }
}
