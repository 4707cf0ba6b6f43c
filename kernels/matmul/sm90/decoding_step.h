// A consumer warpgroup's work on a product whose b it decodes. While the matrix units work on a
// run, it decodes the next one, and loads the one after that.

#include "matmul/sm90/decoding.h"
#include "matmul/sm90/scaling.h"

// fp8 and i8 have no scales of their own, so a part is a whole step.
#define PART_RUNS (HAS_BLOCKS ? 1 : RUNS)
#define HAS_MINIMA (CODE_TYPE == Q4_K && SUMMING != OF_VALUES)

// A number for each of a lane's two columns.
typedef struct {
  float of[2];
} Factors;

// Makes `units` the scales, but for those that are 0. Returns what that multiplies the sums by.
FUNCTION Factors change_units(Factors* units, float first, float second) {
  Factors ratios;
#pragma unroll
  for (int own = 0; own < 2; ++own) {
    const float scale = own == 0 ? first : second, unit = scale != 0 ? scale : units->of[own];
    float inverse;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(unit));
    ratios.of[own] = units->of[own] * inverse;
    units->of[own] = unit;
  }
  return ratios;
}

// The assembler takes the wait for the units to be short, and would move the decoding behind it. So
// a loop that is never entered uses what was decoded.
FUNCTION void finish_decoding(const Sizes sizes, const Decoded decoded, const Factors factors) {
#pragma unroll 1
  for (int never = sizes.k; never < 0; ++never) {
#pragma unroll
    for (int i = 0; i < 10; ++i) {
      const uint word = i < 8 ? decoded.words[i / 4 % 2][i % 4] : bits_of_float(factors.of[i % 2]);
      asm volatile("nanosleep.u32 %0;" ::"r"(word));
    }
  }
}

// `into` is a part, which is replaced unless it `continues`, or else the sums.
FUNCTION void start_run(const uint b[2][4], uint a_boxes, int run, bool continues,
                        Value into[SUM_COUNT]) {
  open_products();
#pragma unroll
  for (int i = 0; i < 2; ++i) {
    start_product(b[i], descriptor_of(a_boxes + run / 2 * A_BYTES, true, run % 2 * 2 + i),
                  SUMMING != IN_PARTS || continues || i > 0, into);
  }
  close_products();
}

// A minimum multiplies the run's sum of a, which is its product with ones.
FUNCTION void start_minima(const float minima[2], uint a_boxes, int run, Value into[SUM_COUNT]) {
  uint ones[2][4];
#pragma unroll
  for (int i = 0; i < 8; ++i)
    ones[i / 4][i % 4] = SUMMING == RESCALED && minima[i % 2] == 0 ? 0 : ONES;
  start_run(ones, a_boxes, run, false, into);
}

// Once the units have finished. `part` counts only IN_PARTS.
FUNCTION void apply(const Factors factors, const Scales* scales, Value part[SUM_COUNT],
                    Value sums[SUM_COUNT]) {
  pin_sums(SUMMING == IN_PARTS ? part : sums);
#pragma unroll
  for (int i = 0; i < SUM_COUNT; ++i) {
    if (SUMMING == IN_PARTS) sums[i] += factors.of[i / 2 % 2] * scale_of_sum(scales, i) * part[i];
    if (SUMMING == RESCALED) sums[i] *= factors.of[i / 2 % 2];
  }
  if (SUMMING == RESCALED) pin_sums(sums);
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
  Decoded now = decode_run(load_run(layout, line, 0), 0);
  Loaded loaded = load_run(layout, line, 1);
  Factors units = {{1, 1}};
  if (SUMMING == RESCALED) change_units(&units, now.scales[0], now.scales[1]);

#pragma unroll 1
  for (Index k = depth.first; k < depth.first + depth.count; k += TILE_K) {
    const Scales scales = scales_at(sizes, operands, piece, warp, OF_BLOCKS, k);
    const uint stage = position->stage, a_boxes = layout.stages + stage * STAGE_BYTES;
    Value part[SUM_COUNT];
#pragma unroll
    for (int run = 0; run < RUNS; ++run) {
      start_run(now.words, a_boxes, run, run % PART_RUNS > 0, SUMMING == IN_PARTS ? part : sums);
      // After the last step this loads its first runs again, which are not multiplied.
      if (run == RUNS - 2) {
        advance(position);
        if (k + TILE_K < depth.first + depth.count) {
          await_barrier(layout.filled + 8 * position->stage, position->lap);
          line = line_in(layout, position->stage, warp, k + TILE_K);
        }
      }
      const Loaded later = load_run(layout, line, (run + 2) % RUNS);
      const Decoded next = decode_run(loaded, (run + 1) % RUNS);
      Factors factors = {{now.scales[0], now.scales[1]}};
      if (SUMMING == RESCALED && !HAS_MINIMA)
        factors = change_units(&units, next.scales[0], next.scales[1]);
      if (SUMMING == RESCALED && HAS_MINIMA)
        factors = change_units(&units, -now.minima[0], -now.minima[1]);
      finish_decoding(sizes, next, factors);
      await_all_products();
      if ((run + 1) % PART_RUNS == 0) apply(factors, &scales, part, sums);
      if (HAS_MINIMA) {
        start_minima(now.minima, a_boxes, run, SUMMING == IN_PARTS ? part : sums);
        factors.of[0] = -now.minima[0];
        factors.of[1] = -now.minima[1];
        if (SUMMING == RESCALED) factors = change_units(&units, next.scales[0], next.scales[1]);
        await_all_products();
        apply(factors, &scales, part, sums);
      }
      now = next;
      loaded = later;
    }
    release_stage(layout, stage);
  }
  pin_sums(sums);
#pragma unroll
  for (int i = 0; i < SUM_COUNT; ++i) sums[i] *= CODE_UNIT * units.of[i / 2 % 2];
  scale_lines(sizes, operands, piece, warp, sums);
}
