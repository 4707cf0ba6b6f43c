// The factors of a product that decodes them. Along k, a is read in runs of 32 values, each of
// which is scale * code - minimum. The kernel defines Bits and Floats, as scalars or as vectors,
// with
// as_floats and from_f16.

#define RUN 32
#define SCALE_BLOCK 128
// Then byte j has value j in its lower half, and value j + 16 in its upper.
#define PAIRS_VALUES (A_TYPE == Q4_0 || A_TYPE == MXFP4)
#define CODE_BYTES (PAIRS_VALUES ? RUN / 2 : RUN)

typedef struct {
  GLOBAL const uchar* codes;
  uint shift;  // To the codes' bits within their bytes.
  float scale, minimum;
} Run;

FUNCTION float f16_at(GLOBAL const uchar* bytes) { return from_f16(*(GLOBAL const ushort*)bytes); }

// Eight parts of a block of q4_k each have six bits of a scale, and six of a minimum.
FUNCTION float six_bits_of(GLOBAL const uchar* block, uint part, uint of_minimum) {
  const uint low = block[4 + part % 4 + 4 * of_minimum];
  return part < 4 ? low & 63 : (block[8 + part] >> 4 * of_minimum & 15) | low >> 6 << 4;
}

FUNCTION Run run_at(const Sizes sizes, const Operands operands, Index row, Index index) {
  GLOBAL const uchar* line = (GLOBAL const uchar*)operands.a + row * (Index)sizes.a.row_stride;
  Run run;
  run.shift = 0;
  run.scale = 1;
  run.minimum = 0;
#if A_TYPE == Q8_0 || A_TYPE == Q4_0
  run.codes = line + index * (2 + CODE_BYTES) + 2;
  run.scale = f16_at(run.codes - 2);
#elif A_TYPE == MXFP4
  run.codes = line + index * (1 + CODE_BYTES) + 1;
  // Half of the power, which can be 2^128. The codes are doubled.
  const uint exponent = run.codes[-1];
  run.scale = float_from_bits(exponent < 2 ? 0x200000u << exponent : (exponent - 1) << 23);
#elif A_TYPE == Q4_K
  GLOBAL const uchar* block = line + index / 8 * 144;
  const uint part = index % 8;
  run.codes = block + 16 + part / 2 * CODE_BYTES;
  run.shift = part % 2 * 4;
  run.scale = f16_at(block) * six_bits_of(block, part, 0);
  run.minimum = f16_at(block + 2) * six_bits_of(block, part, 1);
#else
  run.codes = line + index * RUN * (A_ACCESS_BYTES > 0 ? 1 : (Index)sizes.a.col_stride);
#endif
#if HAS_A_SCALES
  run.scale = operands.a_scales[(row >> sizes.a_line_shift) * sizes.a_scales.row_stride +
                                index / (SCALE_BLOCK / RUN) * sizes.a_scales.col_stride];
#endif
  return run;
}

// For fp8 or i8 that is strided, or whose last run may be short. Codes past k are 0.
FUNCTION uint gathered_code(const Sizes sizes, const Run run, Index index, int i) {
  return index * RUN + i < sizes.k ? run.codes[i * (Index)sizes.a.col_stride] : 0;
}

DEFINE_WIDENING(widen_codes, Bits, Floats, as_floats)

// Of the lowest bits of each word. An integer in the lowest bits of 2^23 is converted by
// subtracting that, which is quicker on a GPU than the instruction for it.
FUNCTION Floats codes_in(Bits bits) {
  const uint two_to_23 = 0x4b000000;
  if (A_TYPE == Q8_0 || A_TYPE == I8)
    return as_floats((bits & 255u) ^ (two_to_23 + 128)) - (0x1p23f + 128);
  if (A_TYPE == Q4_0 || A_TYPE == Q4_K)
    return as_floats((bits & 15u) | two_to_23) - (0x1p23f + (A_TYPE == Q4_0 ? 8 : 0));
  return (A_TYPE == MXFP4 ? 2 : 1) * widen_codes(A_TYPE, bits);
}

FUNCTION Floats values_in(const Run run, Bits bits) {
  return A_TYPE == Q4_K ? run.scale * codes_in(bits) - run.minimum : run.scale * codes_in(bits);
}

// With its scale. Both indices lie within b.
FUNCTION float element_of_b(const Sizes sizes, const Operands operands, Index k, Index col) {
  const float value =
      load_value(B_TYPE, operands.b,
                 k * (B_ALONG_K ? 1 : (Index)sizes.b.row_stride) + col * (Index)sizes.b.col_stride);
#if HAS_B_SCALES
  return value * operands.b_scales[k / SCALE_BLOCK * sizes.b_scales.row_stride +
                                   (col >> sizes.b_line_shift) * sizes.b_scales.col_stride];
#else
  return value;
#endif
}

// The part of c that a group computes. Neighbouring groups share their rows of a.
typedef struct {
  long matrix;
  Index row, col;
} Tile;

FUNCTION Tile tile_of(const Sizes sizes, uint group) {
  const uint tiles_m = sizes.tiles_m, tiles_n = sizes.tiles_n;
  Tile tile;
  tile.matrix = group / tiles_n / tiles_m;
  tile.row = (Index)(group / tiles_n % tiles_m) * TILE_M;
  tile.col = (Index)(group % tiles_n) * TILE_N;
  return tile;
}
