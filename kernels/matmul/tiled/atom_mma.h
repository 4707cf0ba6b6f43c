// The atom of NVIDIA's matrix instructions: each k-step is ATOM_K values of k.
//
// A warp is 8 x 4 of the grid of work-items. An item's rows of c are single and its columns come
// in pairs (A_RUN is 1, B_RUN is 2), so each of its runs lies in one 8-row block of the warp's.
// A complex product is four real ones. With WIDENS, f32 numbers are multiplied and summed as f64.

#include "matmul/tiled/mma.h"

#define PARTS (IS_COMPLEX ? 2 : 1)
#define MAX_BLOCKS (2 * LARGER(ITEM_M, ITEM_N / 2))

#if IS_COMPLEX
typedef struct {
  Total re, im;
} Sum;
#else
typedef Total Sum;
#endif

// Blocks in the order that the instruction takes them: see place_of.
typedef struct {
  Block blocks[PARTS][MAX_BLOCKS + 2];
} Fragment;

FUNCTION ThreadPosition thread_position_of_item(void) {
  const uint warp = subtile_group_index() % SLICE_SIZE / 32;
  ThreadPosition thread_position;
  thread_position.slice = SLICES > 1 ? subtile_group_index() / SLICE_SIZE : 0;
  thread_position.m = warp % (THREADS_M / 8) * 8 + own_lane() / 4;
  thread_position.n = warp / (THREADS_M / 8) * 4 + own_lane() % 4;
  return thread_position;
}

// Where a fragment's block starts, from the warp's first row and the k-step's first k.
FUNCTION int place_of(const Side side, int block) {
  const int run = side.run == 1 ? block / 4 * 2 + block % 2 : block / 2;
  const int half_of_k = side.run == 1 ? block / 2 % 2 : block % 2;
  return local_index(side, run * side.threads * side.run, half_of_k * (ATOM_K / 2));
}

// Whether ldmatrix can fetch the blocks. It transposes only 16-bit elements.
FUNCTION bool loads_whole_blocks(const Side side) {
  return side.local_along_k ? WORD_BYTES == 4 : sizeof(Input) == 2;
}

// What a lane adds to a block's place: to reach its line for ldmatrix, or else its own word.
FUNCTION int lane_offset(const Side side, int lane) {
  if (!loads_whole_blocks(side)) return local_index(side, lane / 4, lane % 4 * WORD_K);
  // Lanes beyond the blocks that a load takes are ignored.
  return swizzled(side, lane % 8, place_of(side, lane / 8) + lane % 8 * side.pitch);
}

#if WORD_BYTES == 8
// Loads one real number where it is asked for. NVIDIA's OpenCL compiler would move a plain load
// down to its use, which undoes all prefetching. Both compilers would join the two halves of a c64
// into one load, whose registers the instruction cannot take without a move for each.
FUNCTION double load_part(LOCAL const Input* from, int part) {
  LOCAL const Real* at = (LOCAL const Real*)from + part;
#if PTX_ARCHITECTURE && (INPUT_TYPE == C64 || (INPUT_TYPE == F64 && defined(__OPENCL_VERSION__)))
  double value;
  asm volatile("ld.volatile.shared.f64 %0, [%1];" : "=d"(value) : "r"(shared_address(at)));
  return value;
#elif PTX_ARCHITECTURE && defined(__OPENCL_VERSION__)
  float value;
  asm volatile("ld.shared.f32 %0, [%1];" : "=f"(value) : "r"(shared_address(at)));
  return value;
#else
  return *at;
#endif
}
#endif

FUNCTION void gather_block(const Side side, LOCAL const Input* const* words, int block,
                           Fragment* fragment) {
  for (int held = 0; held < LANES_HELD; ++held) {
    LOCAL const Input* from = words[held];
#if WORD_BYTES == 8
#pragma unroll
    for (int part = 0; part < PARTS; ++part) {
      const double value = load_part(from, part);
      fragment->blocks[part][block].of_lane[held] = part == 1 && side.conjugated ? -value : value;
    }
#elif INPUT_TYPE == F32
    fragment->blocks[0][block].of_lane[held] = word_in(load_local(from, sizeof(Input)), 0);
#elif INPUT_TYPE == I8
    uint word = 0;
#pragma unroll
    for (int k = 0; k < WORD_K; ++k) word |= (uint)(uchar)from[local_index(side, 0, k)] << 8 * k;
    fragment->blocks[0][block].of_lane[held] = word;
#endif
  }
}

FUNCTION void load_fragment(const Side side, LOCAL const Input* stage, int thread, int slice,
                            int k_step, Fragment* fragment) {
  const int warp_start = local_index(side, thread * side.run / 8 * 8, slice * SLICE_K);
  const int blocks = 2 * side.item / side.run;
#pragma unroll
  for (int block = 0; block < MAX_BLOCKS; ++block) {
    if (block >= blocks || (loads_whole_blocks(side) && block % 4 != 0)) continue;
    LOCAL const Input* from[LANES_HELD];
    for (int held = 0; held < LANES_HELD; ++held) {
      from[held] = stage + opaque(warp_start + lane_offset(side, held_lane(held))) +
                   (place_of(side, block) + local_index(side, 0, k_step * ATOM_K));
    }
    if (loads_whole_blocks(side)) {
      load_blocks(from, SMALLER(blocks - block, 4), !side.local_along_k,
                  &fragment->blocks[0][block]);
    } else {
      gather_block(side, from, block, fragment);
    }
  }
#if INPUT_TYPE == F32 && !WIDENS
#pragma unroll
  for (int block = 0; block < MAX_BLOCKS; ++block) {
    Word* words = fragment->blocks[0][block].of_lane;
    for (int held = 0; held < LANES_HELD && block < blocks; ++held) {
      words[held] = round_to_tf32(float_from_bits(words[held]));
    }
  }
#endif
}

// Adds one instruction's product to the 2 x 2 sums from (i, j).
FUNCTION void accumulate_square(const Fragment* a, const Fragment* b, int i, int j,
                                Sum sums[ITEM_N][ITEM_M]) {
#if IS_COMPLEX
  Total re[4], im[4];
#pragma unroll
  for (int q = 0; q < 4; ++q) {
    re[q] = sums[j + q % 2][i + q / 2].re;
    im[q] = sums[j + q % 2][i + q / 2].im;
  }
  Block minus_b_im[2];
  for (int held = 0; held < LANES_HELD; ++held) {
    minus_b_im[0].of_lane[held] = -b->blocks[1][j].of_lane[held];
    minus_b_im[1].of_lane[held] = -b->blocks[1][j + 1].of_lane[held];
  }
  matrix_multiply_add(&a->blocks[0][2 * i], &b->blocks[0][j], re);
  matrix_multiply_add(&a->blocks[0][2 * i], &b->blocks[1][j], im);
  matrix_multiply_add(&a->blocks[1][2 * i], minus_b_im, re);
  matrix_multiply_add(&a->blocks[1][2 * i], &b->blocks[0][j], im);
#pragma unroll
  for (int q = 0; q < 4; ++q) {
    sums[j + q % 2][i + q / 2].re = re[q];
    sums[j + q % 2][i + q / 2].im = im[q];
  }
#else
  Total square[4];
#pragma unroll
  for (int q = 0; q < 4; ++q) square[q] = sums[j + q % 2][i + q / 2];
  matrix_multiply_add(&a->blocks[0][2 * i], &b->blocks[0][j], square);
#pragma unroll
  for (int q = 0; q < 4; ++q) sums[j + q % 2][i + q / 2] = square[q];
#endif
}

FUNCTION void accumulate(const Fragment* a, const Fragment* b, int k_step,
                         Sum sums[ITEM_N][ITEM_M]) {
#pragma unroll
  for (int i = 0; i < ITEM_M; i += 2) {
#pragma unroll
    for (int j = 0; j < ITEM_N; j += 2) accumulate_square(a, b, i, j, sums);
  }
}
