// The atom of matrix instructions whose lanes each load their own elements, by the lane maps of
// src/families/matmul/instructions.hpp. Each k-step is ATOM_K values of k.
//
// A warp is LANES_M x LANES_N of the grid of work-items. An item's rows come in runs of A_RUN and
// its columns singly, so each run lies in one block of the warp's: what one instruction takes of a
// or b. A complex product is four real ones.

#define WARP (LANES_M * LANES_N)
#define PARTS (IS_COMPLEX ? 2 : 1)

typedef Value Sum;

// A Word packs WORD_K neighbours along k, or as many as a lane has.
#define PACKS ((IS_NARROW(INPUT_TYPE) || INPUT_TYPE == I8) && !WIDENS)
#if PACKS
typedef uint Word;
#define WORD_K (4 / (int)sizeof(Input))
#else
typedef Real Word;
#define WORD_K 1
#endif
#define MAX_WORDS 8

// What a lane has of one block: for each of its lines in turn, the words of its run.
typedef struct {
  Word words[PARTS][MAX_WORDS];
} Block;

FUNCTION int line_lanes_of(const Side side) { return side.is_a ? A_LINE_LANES : B_LINE_LANES; }
FUNCTION int k_run_of(const Side side) { return side.is_a ? A_K_RUN : B_K_RUN; }
FUNCTION int block_lines_of(const Side side) { return side.is_a ? LANES_M * A_RUN : LANES_N; }
FUNCTION int words_per_line(const Side side) { return LARGER(k_run_of(side) / WORD_K, 1); }
FUNCTION int first_k_of(const Side side, int lane) {
  return lane / line_lanes_of(side) * k_run_of(side) % ATOM_K;
}

FUNCTION uint own_lane(void) { return item_index() % WARP; }

FUNCTION ThreadPosition thread_position_of_item(void) {
  const uint warp = subtile_group_index() % SLICE_SIZE / WARP;
  ThreadPosition thread_position;
  thread_position.slice = SLICES > 1 ? subtile_group_index() / SLICE_SIZE : 0;
  thread_position.m = warp % (THREADS_M / LANES_M) * LANES_M + own_lane() / LANES_N;
  thread_position.n = warp / (THREADS_M / LANES_M) * LANES_N + own_lane() % LANES_N;
  return thread_position;
}

// Which of the block's rows to give the instruction as a line, so that each lane sums adjacent
// ones.
FUNCTION int row_for_line(const Side side, int line) {
  return side.is_a && INTERLEAVES_ROWS ? line % LANES_M * A_RUN + line / LANES_M : line;
}

FUNCTION void put_input(const Side side, int word, int k, Input input, Block* block) {
#if PACKS
  block->words[0][word] = with_packed_input(k == 0 ? 0 : block->words[0][word], k, input);
#else
  const Value value = conjugate_if(side.conjugated, from_input(input));
  block->words[0][word] = real_part(value);
  if (IS_COMPLEX) block->words[PARTS - 1][word] = imaginary_part(value);
#endif
}

// `corner` is the block's first row, at the k-step's first k.
FUNCTION void load_block(const Side side, LOCAL const Input* corner, int lane, Block* block) {
  const int lines = block_lines_of(side) / line_lanes_of(side), run = k_run_of(side);
  LOCAL const Input* own =
      corner +
      local_index(side, row_for_line(side, lane % line_lanes_of(side)), first_k_of(side, lane));
#pragma unroll
  for (int word = 0; word < MAX_WORDS; ++word) {
    const int line = word / words_per_line(side), first_k = word % words_per_line(side) * WORD_K;
    if (line >= lines) continue;
      // Words that lie together ask for the same chunks, which the compiler loads once.
#if PACKS
    if (side.local_along_k) {
      const int count = SMALLER(run, MAX_CHUNK_INPUTS);
      const Chunk chunk =
          load_local(own + local_index(side, line, first_k / count * count), count * sizeof(Input));
      block->words[0][word] = word_in(chunk, first_k % count / WORD_K);
      continue;
    }
#endif
#pragma unroll
    for (int k = 0; k < WORD_K; ++k) {
      if (k >= run) continue;
      const Chunk chunk =
          load_local(own + local_index(side, 0, first_k + k), lines * sizeof(Input));
      put_input(side, word, k, input_in(chunk, line), block);
    }
  }
}

// Of the warp's block for the item's run from i.
FUNCTION LOCAL const Input* corner_of(const Side side, LOCAL const Input* stage, int thread, int i,
                                      int k) {
  const int lanes = side.is_a ? LANES_M : LANES_N;
  return stage + local_index(side, row_of(side, thread / lanes * lanes, i), k);
}

#if EMULATES
#include "matmul/tiled/lane_emulation.h"
#else
#include "matmul/tiled/lane_instructions.h"

typedef struct {
  Block blocks[LARGER(ITEM_M / A_RUN, ITEM_N)];
} Fragment;

FUNCTION void load_fragment(const Side side, LOCAL const Input* stage, int thread, int slice,
                            int k_step, Fragment* fragment) {
#pragma unroll
  for (int block = 0; block < LARGER(ITEM_M / A_RUN, ITEM_N); ++block) {
    if (block * side.run >= side.item) continue;
    const int k = slice * SLICE_K + k_step * ATOM_K;
    load_block(side, corner_of(side, stage, thread, block * side.run, k), own_lane(),
               &fragment->blocks[block]);
  }
}

// Adds one pair of blocks' product to the run of sums from i.
FUNCTION void accumulate_run(const Block* a, const Block* b, int i, Sum column[ITEM_M]) {
  Sums re, im;
#pragma unroll
  for (int r = 0; r < A_RUN; ++r) {
    re[r] = real_part(column[i + r]);
    im[r] = imaginary_part(column[i + r]);
  }
  re = MULTIPLY_ADD(a->words[0], b->words[0], re);
#if IS_COMPLEX
  const Word minus_b_im[1] = {-b->words[1][0]};
  im = MULTIPLY_ADD(a->words[0], b->words[1], im);
  re = MULTIPLY_ADD(a->words[1], minus_b_im, re);
  im = MULTIPLY_ADD(a->words[1], b->words[0], im);
#endif
#pragma unroll
  for (int r = 0; r < A_RUN; ++r) column[i + r] = from_parts(re[r], im[r]);
}

FUNCTION void accumulate(const Fragment* a, const Fragment* b, int k_step,
                         Sum sums[ITEM_N][ITEM_M]) {
#pragma unroll
  for (int j = 0; j < ITEM_N; ++j) {
#pragma unroll
    for (int i = 0; i < ITEM_M; i += A_RUN) {
      accumulate_run(&a->blocks[i / A_RUN], &b->blocks[j], i, sums[j]);
    }
  }
}

#endif
