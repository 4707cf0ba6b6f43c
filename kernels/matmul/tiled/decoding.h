// The sums of a quantised product. Its a is decoded on the way into local memory, which holds one
// step.
//
// In f32, that gives a's values. In 16 bits it gives its codes, so each run is summed apart and
// then scaled. A b of fp8 is widened to f16.

#include "matmul/quantized/codes.h"
#include "matmul/quantized/pairs.h"

#define SCALES_RUNS IS_NARROW(INPUT_TYPE)
#define RUNS (TILE_K / RUN)
// A work-item takes half of a run at a time.
#define HALVES (2 * RUNS * TILE_M)
#define OWN_HALVES ((HALVES + GROUP_SIZE - 1) / GROUP_SIZE)

typedef struct {
  uint words[4];
  float scale, minimum;
} HalfRun;

// The parts of local memory.
typedef struct {
  LOCAL Input *a, *b, *ones;
  LOCAL float *scales, *minima, *b_scales;  // For each run, of each row or column.
} Staging;

FUNCTION Staging staging_in(LOCAL Input* memory) {
  Staging staging;
  staging.a = memory;
  staging.b = staging.a + A_STAGE_SIZE;
  staging.ones = staging.b + B_STAGE_SIZE;
  staging.scales = (LOCAL float*)(staging.ones + ONES_SIZE);
  staging.minima = staging.scales + RUNS * TILE_M;
  staging.b_scales = staging.minima + RUNS * TILE_M;
  return staging;
}

// Past a's edges, its last row and run repeat.
FUNCTION void load_a(const Sizes sizes, const Operands operands, Index first_row, Index k,
                     HalfRun halves[OWN_HALVES]) {
#pragma unroll
  for (int i = 0; i < OWN_HALVES; ++i) {
    const uint at = item_index() + i * GROUP_SIZE;
    const Index row = min(first_row + (Index)(at / (2 * RUNS) % TILE_M), (Index)sizes.m - 1);
    const Index index = min(k + (Index)(at / 2 % RUNS * RUN), (Index)sizes.k - 1) / RUN;
    const Run run = run_at(sizes, operands, row, index);
    load_half_run(sizes, run, index, at % 2, halves[i].words);
    halves[i].scale = run.scale;
    halves[i].minimum = run.minimum;
  }
}

// The values whose codes are in the words from `first` on.
FUNCTION Chunk decoded_chunk(const HalfRun* codes, int first) {
  Run run;
  run.scale = codes->scale;
  run.minimum = codes->minimum;
  Chunk chunk = zero_chunk();
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const uint word = codes->words[first + (SCALES_RUNS ? i / 2 : 0)];
    chunk = with_word(chunk, i,
                      SCALES_RUNS ? pair_in(interleaved(word, word >> 16) >> i % 2 * 8, 0)
                                  : bits_of_float(values_in(run, word >> 8 * i)));
  }
  return chunk;
}

FUNCTION void store_a(const Staging staging, const HalfRun halves[OWN_HALVES]) {
  const Side side = side_a();
#pragma unroll
  for (int i = 0; i < OWN_HALVES; ++i) {
    const uint at = item_index() + i * GROUP_SIZE, row = at / (2 * RUNS) % TILE_M;
    if (HALVES % GROUP_SIZE != 0 && at >= HALVES) continue;
#pragma unroll
    for (int done = 0; done < 16; done += MAX_CHUNK_INPUTS) {
      const int index = local_index(side, row, at % (2 * RUNS) * 16 + done);
      store_chunk(side, staging.a + swizzled(side, row, index),
                  decoded_chunk(&halves[i], done / 4));
    }
    if (!SCALES_RUNS || at % 2 != 0) continue;
    staging.scales[at / 2 % RUNS * TILE_M + row] = halves[i].scale;
    if (CODE_TYPE == Q4_K) staging.minima[at / 2 % RUNS * TILE_M + row] = halves[i].minimum;
  }
}

// Zeros stand past k.
FUNCTION void widen_b(const Sizes sizes, const Operands operands, Index first_col, Index first_k,
                      const Staging staging) {
#pragma unroll 4
  for (uint at = item_index(); at < TILE_N * TILE_K; at += GROUP_SIZE) {
    const uint k = B_ALONG_K ? at % TILE_K : at / TILE_N,
               own = B_ALONG_K ? at / TILE_K : at % TILE_N;
    const Index col = min(first_col + (Index)own, (Index)sizes.n - 1);
    const Index inside = min(first_k + (Index)k, (Index)sizes.k - 1);
    const float value = unscaled_b(sizes, operands, inside, col);
    staging.b[swizzled(side_b(), own, local_index(side_b(), own, k))] =
        narrow(F16, inside == first_k + (Index)k ? value : 0);
    if (B_SCALES && k % RUN == 0)
      staging.b_scales[k / RUN * TILE_N + own] = scale_of_b(sizes, operands, col, inside);
  }
}

FUNCTION void multiply_run(const Side side, LOCAL const Input* a, LOCAL const Input* b, int run,
                           const ThreadPosition thread_position, Sum sums[ITEM_N][ITEM_M]) {
  Fragment fragment_a, fragment_b;
#define RUN_STEP(i)                                                        \
  if (i < RUN / ATOM_K) {                                                  \
    const int k_step = run * (RUN / ATOM_K) + i;                           \
    load_fragment(side, a, thread_position.m, 0, k_step, &fragment_a);     \
    load_fragment(side_b(), b, thread_position.n, 0, k_step, &fragment_b); \
    accumulate(&fragment_a, &fragment_b, i, sums);                         \
    end_k_step(sums);                                                      \
  }
  UNROLL_16(RUN_STEP)
  UNROLL_16_FROM(RUN_STEP, 16)
}

// A minimum multiplies the run's sum of b, which is its product with rows of ones.
FUNCTION void add_run(const Staging staging, int run, bool of_minima,
                      const ThreadPosition thread_position, Sum sums[ITEM_N][ITEM_M]) {
  Side side = side_a();
  if (of_minima) side.pitch = 0;
  Sum part[ITEM_N][ITEM_M];
#pragma unroll
  for (int i = 0; i < ITEM_M * ITEM_N; ++i) part[i / ITEM_M][i % ITEM_M] = 0;
  multiply_run(side, of_minima ? staging.ones : staging.a, staging.b, run, thread_position, part);
#pragma unroll
  for (int i = 0; i < ITEM_M; ++i) {
    const int at = run * TILE_M + row_of(side, thread_position.m, i);
    const float scale = of_minima ? -staging.minima[at] : staging.scales[at];
#pragma unroll
    for (int j = 0; j < ITEM_N; ++j) {
      const int col = row_of(side_b(), thread_position.n, j);
      sums[j][i] += (B_SCALES ? scale * staging.b_scales[run * TILE_N + col] : scale) * part[j][i];
    }
  }
}

FUNCTION void sum_products(const Sizes sizes, const Operands operands, Index first_row,
                           Index first_col, const Depth depth, const ThreadPosition thread_position,
                           LOCAL Input* memory, Sum sums[ITEM_N][ITEM_M]) {
  const Staging staging = staging_in(memory);
  const Panel b = panel_of(side_b(), (GLOBAL const Input*)operands.b, sizes.n, sizes.b.col_stride,
                           sizes.b.row_stride, first_col);
  for (int i = item_index(); SCALES_RUNS && CODE_TYPE == Q4_K && i < ONES_SIZE; i += GROUP_SIZE)
    staging.ones[i] = (ushort)ONES;

  // Each round starts the loads of one step, and multiplies the step before.
  const Index end = depth.first + depth.count;
  HalfRun halves[OWN_HALVES];
  InFlight in_flight;
#pragma unroll 1
  for (Index k = depth.first; k < end + TILE_K; k += TILE_K) {
    if (k > depth.first) {
      store_a(staging, halves);
      if (IS_FP8(B_TYPE)) widen_b(sizes, operands, first_col, k - TILE_K, staging);
      if (!IS_FP8(B_TYPE)) finish_copy(side_b(), &b, staging.b, &in_flight);
    }
    if (k < end) {
      const KTile step = {k, true, true, (int)min(end - k, (Index)TILE_K), 0};
      load_a(sizes, operands, first_row, k, halves);
      if (!IS_FP8(B_TYPE)) start_copy(side_b(), &b, step, 0, 1, staging.b, &in_flight);
    }
    group_barrier();
#pragma unroll 1
    for (int run = 0; run < RUNS && k > depth.first && k - TILE_K + run * RUN < end; ++run) {
      if (!SCALES_RUNS) multiply_run(side_a(), staging.a, staging.b, run, thread_position, sums);
      if (SCALES_RUNS) add_run(staging, run, false, thread_position, sums);
      if (SCALES_RUNS && CODE_TYPE == Q4_K) add_run(staging, run, true, thread_position, sums);
    }
    group_barrier();
  }
#pragma unroll
  for (int i = 0; i < ITEM_M * ITEM_N; ++i) sums[i / ITEM_M][i % ITEM_M] *= CODE_UNIT;
}
