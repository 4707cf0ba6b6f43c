// A consumer warpgroup's work on a product whose b it decodes in registers. The matrix units sum
// the codes of one run at a time, which is then scaled and added in f32. While they work on a run,
// the warpgroup decodes the next one, and loads the one after that. With SUMS_VALUES, the units get
// a block's scale within its values, and sum all of k.
//
// Lane 4 * g + t of a warp has values 2 * t and 2 * t + 1 of every eight, in its columns g and g
// + 8.

#define CODES LOCAL
#include "matmul/quantized/runs.h"
#include "matmul/quantized/pairs.h"
#include "matmul/sm90/scaling.h"

#define RUNS (TILE_K / RUN)
// fp8 and i8 have no scales of their own, so the units sum a whole step.
#define HAS_BLOCKS (LOADED_BYTES != LOADED_K)
#define SUMMED_RUNS (HAS_BLOCKS ? 1 : RUNS)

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
  LOCAL const uchar* blocks;
  int first_run;  // A step may start within a block of q4_k.
} Line;

FUNCTION Line line_in(const SharedLayout layout, uint stage, uint warp, uint k) {
  Line line;
  line.blocks = pointer_to(layout, layout.stages + stage * STAGE_BYTES + B_IN_STAGE +
                                       code_offset_of(k) % 16) +
                (16 * warp + item_index() % 32 / 4) * B_LINE_BYTES;
  line.first_run = k / TILE_K % (LOADED_K / TILE_K) * RUNS;
  return line;
}

// Each `run` is a constant.
FUNCTION Loaded load_run(const Line line, int run) {
  Loaded loaded;
#pragma unroll
  for (int own = 0; own < 2; ++own) {
    const Run found = run_in(line.blocks + 8 * own * B_LINE_BYTES, line.first_run + run);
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
  if (!SUMS_VALUES || !HAS_BLOCKS) return pair_in(word, nibble);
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
    const uint word = interleaved(loaded.codes[own][first], loaded.codes[own][first + 1]);
    const int nibble = PAIRS_VALUES ? k_step : (CODE_TYPE == Q4_K ? run % 2 : 0);
    decoded.words[k_step][i % 4] =
        decoded_pair(word >> i / 2 % 2 * 8, nibble, loaded.scales[own], loaded.minima[own]);
    decoded.scales[own] = loaded.scales[own];
    decoded.minima[own] = loaded.minima[own];
  }
  return decoded;
}

// The assembler takes the wait for the units to be short, and would move the decoding behind it. So
// a loop that is never entered uses the words.
FUNCTION void finish_decoding(const Sizes sizes, const Decoded decoded) {
#pragma unroll 1
  for (int never = sizes.k; never < 0; ++never) {
#pragma unroll
    for (int i = 0; i < 8; ++i)
      asm volatile("nanosleep.u32 %0;" ::"r"(decoded.words[i / 4][i % 4]));
  }
}

FUNCTION void start_run(const uint b[2][4], uint a_boxes, int run, bool adds,
                        Value part[SUM_COUNT]) {
  open_products();
#pragma unroll
  for (int i = 0; i < 2; ++i) {
    start_product(b[i], descriptor_of(a_boxes + run / 2 * A_BYTES, true, run % 2 * 2 + i),
                  adds || i > 0, part);
  }
  close_products();
}

FUNCTION void add_part(const Scales* scales, float first, float second, Value part[SUM_COUNT],
                       Value sums[SUM_COUNT]) {
  pin_sums(part);
#pragma unroll
  for (int i = 0; i < SUM_COUNT; ++i)
    sums[i] += (i / 2 % 2 == 0 ? first : second) * scale_of_sum(scales, i) * part[i];
}

FUNCTION void consume(const Sizes sizes, const Operands operands, const SharedLayout layout,
                      const Piece piece, uint warp, const Depth depth, RingPosition* position,
                      Value sums[SUM_COUNT]) {
#pragma unroll
  for (int i = 0; i < SUM_COUNT; ++i) sums[i] = 0;
  if (depth.count <= 0) return;
  pin_sums(sums);
  await_barrier(layout.filled + 8 * position->stage, position->lap);
  Line line = line_in(layout, position->stage, warp, depth.first);
  Decoded now = decode_run(load_run(line, 0), 0);
  Loaded loaded = load_run(line, 1);

#pragma unroll 1
  for (Index k = depth.first; k < depth.first + depth.count; k += TILE_K) {
    const Scales scales = scales_at(sizes, operands, piece, warp, OF_BLOCKS, k);
    const uint stage = position->stage, a_boxes = layout.stages + stage * STAGE_BYTES;
    Value part[SUM_COUNT];
#pragma unroll
    for (int run = 0; run < RUNS; ++run) {
      if (SUMS_VALUES) start_run(now.words, a_boxes, run, true, sums);
      if (!SUMS_VALUES) start_run(now.words, a_boxes, run, run % SUMMED_RUNS > 0, part);
      // After the last step this loads its first runs again, which nothing uses.
      if (run == RUNS - 2) {
        advance(position);
        if (k + TILE_K < depth.first + depth.count) {
          await_barrier(layout.filled + 8 * position->stage, position->lap);
          line = line_in(layout, position->stage, warp, k + TILE_K);
        }
      }
      const Loaded later = load_run(line, (run + 2) % RUNS);
      const Decoded next = decode_run(loaded, (run + 1) % RUNS);
      finish_decoding(sizes, next);
      await_all_products();
      if (!SUMS_VALUES && (run + 1) % SUMMED_RUNS == 0)
        add_part(&scales, now.scales[0], now.scales[1], part, sums);
      if (!SUMS_VALUES && CODE_TYPE == Q4_K) {
        // A minimum multiplies the run's sum of a.
        const uint ones[2][4] = {{ONES, ONES, ONES, ONES}, {ONES, ONES, ONES, ONES}};
        start_run(ones, a_boxes, run, false, part);
        await_all_products();
        add_part(&scales, -now.minima[0], -now.minima[1], part, sums);
      }
      now = next;
      loaded = later;
    }
    release_stage(layout, stage);
  }
  pin_sums(sums);
  scale_lines(sizes, operands, piece, warp, CODE_UNIT, sums);
}
