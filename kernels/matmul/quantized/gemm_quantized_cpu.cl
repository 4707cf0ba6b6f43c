// The same product as gemm_quantized.cl, for one item on a CPU. A part of b stays in the first
// cache while rows of a pass it, and vectors lie along k.

#include "common/prelude.h"
#include "common/cpu_hints.h"
#include "matmul/epilogue.h"

typedef uint8 Bits;
typedef float8 Floats;
#define as_floats as_float8

// PoCL uses an instruction only for a vector of f16.
FUNCTION Floats from_f16(ushort bits) {
  const ushort8 all = bits;
  return vload_half8(0, (const half*)&all);
}

#include "matmul/quantized/factors.h"
#include "matmul/quantized/tile.h"

#define PARTS (RUN / 8)
#define ROWS_AHEAD (TILE_N > 2 ? 4 : 1)  // A step's part of each is shorter with more columns.

// Of values 8 * part to 8 * part + 7.
FUNCTION Bits bits_of_part(const Sizes sizes, const Run run, Index index, int part) {
#if A_ACCESS_BYTES > 0
  const int each = CODE_BYTES / 8;
  return convert_uint8(vload8(part % each, run.codes)) >> (run.shift + part / each * 4);
#else
  uint codes[8];
  for (int i = 0; i < 8; ++i) codes[i] = gathered_code(sizes, run, index, 8 * part + i);
  return vload8(0, codes);
#endif
}

// q4_0 takes fewer instructions in another order: a part has one nibble of each 16 bits.
FUNCTION int staged_index(int k) {
  return CODE_TYPE != Q4_0 ? k : k / RUN * RUN + k % 2 * 16 + k / 16 % 2 * 8 + k % 16 / 2;
}

// As in codes_in, the codes go into the lowest bits of 2^23, here four at once.
FUNCTION Floats q4_0_codes(const Sizes sizes, const Run run, int part) {
  // Were it a constant, the compiler would add it to each part anew.
  const uint two_to_23 = 0x4b000000 | (uint)(sizes.batch >> 63);
  const Bits bits = convert_uint8(vload8(0, (GLOBAL const ushort*)run.codes)) | two_to_23;
  const float unit = 1.0f / (1 << 4 * part);
  return as_floats(bits & (0xffff0000u | 15u << 4 * part)) * unit - (0x1p23f * unit + 8);
}

FUNCTION float sum_of(Floats x) {
  const float4 halves = x.lo + x.hi;
  return (halves.x + halves.z) + (halves.y + halves.w);
}

// Zeros stand past its edges.
FUNCTION void stage_b(const Sizes sizes, const Operands operands, Index first_k, Index first_col,
                      LOCAL float* staged) {
  const int depth = min((Index)sizes.k - first_k, (Index)STEP);
  for (int col = 0; col < TILE_N; ++col) {
    const int count = first_col + col < sizes.n ? depth : 0;
    for (int k = 0; k < count; ++k)
      staged[col * STEP + staged_index(k)] =
          element_of_b(sizes, operands, first_k + k, first_col + col);
    for (int k = count; k < (depth + RUN - 1) / RUN * RUN; ++k) staged[col * STEP + k] = 0;
  }
}

FUNCTION void multiply_run(const Sizes sizes, const Run run, Index index, LOCAL const float* staged,
                           Floats sums[TILE_N]) {
  // With one column it takes less to scale the run's sum than its values.
  const bool scales_sum = TILE_N == 1 && CODE_TYPE != Q4_K && CODE_TYPE != MXFP4;
  fetch_soon(run.codes + ROWS_AHEAD * sizes.a.row_stride);
  Floats of_run = 0;
#pragma unroll
  for (int part = 0; part < PARTS; ++part) {
    const Floats codes = CODE_TYPE == Q4_0 ? q4_0_codes(sizes, run, part)
                                           : codes_in(bits_of_part(sizes, run, index, part));
    const Floats values = scales_sum ? codes : values_of(run, codes);
#pragma unroll
    for (int col = 0; col < TILE_N; ++col) {
      const Floats b = ((LOCAL const Floats*)(staged + col * STEP))[part];
      if (TILE_N > 1) sums[col] = values * b + sums[col];
      if (TILE_N == 1) of_run = part == 0 ? values * b : values * b + of_run;
    }
  }
  if (TILE_N == 1) sums[0] = scales_sum ? run.scale * of_run + sums[0] : of_run + sums[0];
}

KERNEL gemm_quantized_cpu(KERNEL_PARAMETERS) {
  LOCAL Floats memory[LOCAL_BYTES / sizeof(Floats)];
  LOCAL float* staged = (LOCAL float*)memory;
  LOCAL float* totals = staged + TILE_N * STEP;
  const Tile tile = tile_of(sizes, group_index());
  const Operands operands = OPERANDS_AT(tile.matrix);
  const int rows = min((Index)sizes.m - tile.row, (Index)TILE_M);
  const Index run_count = (depth_of_sums(sizes, operands) + RUN - 1) / RUN;

  for (int at = 0; at < rows * TILE_N; ++at) totals[at] = 0;
  for (Index first = 0; first < run_count; first += STEP / RUN) {
    stage_b(sizes, operands, first * RUN, tile.col, staged);
    const int count = min(run_count - first, (Index)(STEP / RUN));
    for (int row = 0; row < rows; ++row) {
      Floats sums[TILE_N];
#pragma unroll
      for (int col = 0; col < TILE_N; ++col) sums[col] = 0;
      for (int i = 0; i < count; ++i) {
        multiply_run(sizes, run_at(sizes, operands, tile.row + row, first + i), first + i,
                     staged + i * RUN, sums);
      }
#pragma unroll
      for (int col = 0; col < TILE_N; ++col) totals[row * TILE_N + col] += sum_of(sums[col]);
    }
  }
  for (int col = 0; col < TILE_N && tile.col + col < sizes.n; ++col) {
    for (int row = 0; row < rows; ++row)
      store_result(sizes, operands, totals[row * TILE_N + col], tile.row + row, tile.col + col);
  }
}
