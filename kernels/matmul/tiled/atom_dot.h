// The atom of packed dot products: each k-step is an outer product for ATOM_K values of k.

#include "matmul/dot.h"
#include "matmul/tiled/thread_grid.h"

typedef Value Sum;

// Where local memory runs along k, one load serves this many k-steps.
#define K_RUN SMALLER(SLICE_K / ATOM_K, 2)

typedef struct {
  Factor factors[LARGER(ITEM_M, ITEM_N)][K_RUN];
} Fragment;

// Brings `fragment` up to a k-step. K-steps come in order.
FUNCTION void load_fragment(const Side side, LOCAL const Input* stage, int thread, int slice,
                            int k_step, Fragment* fragment) {
  LOCAL const Input* own = stage + local_index(side, row_of(side, thread, 0), slice * SLICE_K);
#pragma unroll
  for (int i = 0; i < LARGER(ITEM_M, ITEM_N); ++i) {
    if (i >= side.item) continue;
    LOCAL const Input* from = own + local_index(side, row_of(side, 0, i), k_step * ATOM_K);
    if (side.local_along_k && k_step % K_RUN == 0) {
      const Chunk chunk = load_local(from, K_RUN * sizeof(Factor));
#pragma unroll
      for (int s = 0; s < K_RUN; ++s) fragment->factors[i][s] = factor_in(chunk, s);
    } else if (!side.local_along_k) {
      // The items of a run ask for the same chunks, which the compiler loads once.
      const int r = i % side.run;
      Factor factor = zero_factor();
#pragma unroll
      for (int k = 0; k < ATOM_K; ++k) {
        const Chunk chunk = load_local(from + (k * side.pitch - r), side.run * sizeof(Input));
        factor = with_input(factor, k, input_in(chunk, r));
      }
      fragment->factors[i][0] = factor;
    }
  }
}

FUNCTION void accumulate(const Fragment* a, const Fragment* b, int k_step,
                         Sum sums[ITEM_N][ITEM_M]) {
#pragma unroll
  for (int j = 0; j < ITEM_N; ++j) {
#pragma unroll
    for (int i = 0; i < ITEM_M; ++i) {
      sums[j][i] = add_product(a->factors[i][A_LOCAL_ALONG_K ? k_step % K_RUN : 0],
                               b->factors[j][B_LOCAL_ALONG_K ? k_step % K_RUN : 0], sums[j][i]);
    }
  }
}
