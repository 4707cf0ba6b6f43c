// Stands in for the instructions of lane_instructions.h. Each item loads what every lane of its
// warp would, and keeps the elements that the lane maps give to its own sums. So it needs no
// barrier.

typedef struct {
  Value values[LARGER(ITEM_M, ITEM_N)][ATOM_K];
} Fragment;

// The instruction's line that the item's r-th sum of a run belongs to.
FUNCTION int own_line(const Side side, int r) {
  if (!side.is_a) return own_lane() % LANES_N;
  return INTERLEAVES_ROWS ? r * LANES_M + own_lane() / LANES_N : own_lane() / LANES_N * A_RUN + r;
}

FUNCTION Value element_in(const Side side, const Block* block, int line, int k) {
  const int word = line * words_per_line(side) + k / WORD_K;
#if PACKS
  return from_input(packed_input_in(block->words[0][word], k % WORD_K));
#else
  return from_parts(block->words[0][word], block->words[PARTS - 1][word]);
#endif
}

// Real calls, since inlining them at every use makes builds slow.

static __attribute__((noinline)) void gather_run(bool is_a, int pitch, LOCAL const Input* corner,
                                                 int line, Value values[ATOM_K]) {
  Side side = is_a ? side_a() : side_b();
  side.pitch = pitch;
  for (int lane = line % line_lanes_of(side); lane < WARP; lane += line_lanes_of(side)) {
    Block block;
    load_block(side, corner, lane, &block);
    for (int k = 0; k < k_run_of(side); ++k) {
      values[first_k_of(side, lane) + k] = element_in(side, &block, line / line_lanes_of(side), k);
    }
  }
}

FUNCTION void load_fragment(const Side side, LOCAL const Input* stage, int thread, int slice,
                            int k_step, Fragment* fragment) {
  const int k = slice * SLICE_K + k_step * ATOM_K;
#pragma unroll 1
  for (int i = 0; i < side.item; ++i) {
    gather_run(side.is_a, side.pitch, corner_of(side, stage, thread, i - i % side.run, k),
               own_line(side, i % side.run), fragment->values[i]);
  }
}

static __attribute__((noinline)) void accumulate(const Fragment* a, const Fragment* b, int k_step,
                                                 Sum sums[ITEM_N][ITEM_M]) {
  for (int index = 0; index < ITEM_M * ITEM_N * ATOM_K; ++index) {
    const int k = index % ATOM_K, i = index / ATOM_K % ITEM_M, j = index / ATOM_K / ITEM_M;
    sums[j][i] = multiply_add(a->values[i][k], b->values[j][k], sums[j][i]);
  }
}
