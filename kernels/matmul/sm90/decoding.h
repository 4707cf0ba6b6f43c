// Takes a run of b from shared memory to the registers that the matrix units read. Lane 4 * g + t
// of a warp has values 2 * t and 2 * t + 1 of every eight, in its columns g and g + 8.

#define CODES LOCAL
#include "matmul/quantized/runs.h"
#include "matmul/quantized/pairs.h"

#define RUNS (TILE_K / RUN)
#define HAS_BLOCKS (LOADED_BYTES != LOADED_K)

// How a block's scale comes in, as SUMMING says.
#define IN_PARTS 0  // Each run of codes is summed apart, and then scaled and added.
#define RESCALED \
  1  // The sums count in the current run's scale, and are converted to the next one's.
#define OF_VALUES 2  // The units get the codes times their scale.

typedef struct {
  uint codes[2][CODE_BYTES / 8];
  float scales[2], minima[2];
} Loaded;

typedef struct {
  uint words[2][4];  // For each k-step.
  float scales[2], minima[2];
} Decoded;

// The codes of a lane's first column, for one step.
typedef struct {
  uint blocks;    // As a pointer that a loop changes, it would lose its address space.
  int first_run;  // A step may start within a block of q4_k.
} Line;

FUNCTION Line line_in(const SharedLayout layout, uint stage, uint warp, uint k) {
  Line line;
  line.blocks = layout.stages + stage * STAGE_BYTES + B_IN_STAGE + code_offset_of(k) % 16 +
                (16 * warp + item_index() % 32 / 4) * B_LINE_BYTES;
  line.first_run = k / TILE_K % (LOADED_K / TILE_K) * RUNS;
  return line;
}

// Each `run` is a constant.
FUNCTION Loaded load_run(const SharedLayout layout, const Line line, int run) {
  Loaded loaded;
#pragma unroll
  for (int own = 0; own < 2; ++own) {
    const Run found =
        run_in(pointer_to(layout, line.blocks) + 8 * own * B_LINE_BYTES, line.first_run + run);
    loaded.scales[own] = found.scale;
    loaded.minima[own] = found.minimum;
#pragma unroll
    for (int i = 0; i < CODE_BYTES / 8; ++i) {
      LOCAL const uchar* codes = found.codes + item_index() % 4 * 2 + 8 * i;
      const bool is_odd = CODE_TYPE == MXFP4 && run % 2 == 0;
      loaded.codes[own][i] = is_odd ? codes[0] | codes[1] << 8 : *(LOCAL const ushort*)codes;
    }
  }
  return loaded;
}

FUNCTION uint decoded_pair(uint word, int nibble, float scale, float minimum) {
  if (SUMMING != OF_VALUES || !HAS_BLOCKS) return pair_in(word, nibble);
  if (CODE_TYPE == Q4_K) {
    Run run;
    run.scale = scale / CODE_UNIT;
    run.minimum = minimum / CODE_UNIT;
    word >>= 4 * nibble;
    return narrow_pair(INPUT_TYPE, values_in(run, word), values_in(run, word >> 16));
  }
  // A scale of f16 takes two numbers of bf16.
  const uint high = narrow_pair(INPUT_TYPE, scale, scale);
  const float rest = scale - widen(INPUT_TYPE, high);
  const uint codes = pair_in(word, nibble);
  const bool has_rest = INPUT_TYPE == BF16 && CODE_TYPE != MXFP4;
  return multiply_add_pairs(codes, high,
                            has_rest ? multiply_add_pairs(codes, exact_pair(rest, rest), 0) : 0);
}

FUNCTION Decoded decode_run(const Loaded loaded, int run) {
  Decoded decoded;
#pragma unroll
  for (int i = 0; i < 8; ++i) {
    const int own = i % 2, k_step = i / 4, first = PAIRS_VALUES ? 0 : 2 * k_step;
    uint word = interleaved(loaded.codes[own][first], loaded.codes[own][first + 1]);
    // Sums cannot count in a scale of 0, so such a run gets the codes for 0 instead.
    if (SUMMING == RESCALED && loaded.scales[own] == 0) word = CODE_TYPE == Q4_0 ? 0x88888888 : 0;
    const int nibble = PAIRS_VALUES ? k_step : (CODE_TYPE == Q4_K ? run % 2 : 0);
    decoded.words[k_step][i % 4] =
        decoded_pair(word >> i / 2 % 2 * 8, nibble, loaded.scales[own], loaded.minima[own]);
    decoded.scales[own] = loaded.scales[own];
    decoded.minima[own] = loaded.minima[own];
  }
  return decoded;
}
