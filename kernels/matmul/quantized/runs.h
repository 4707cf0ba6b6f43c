// A quantised factor is read along k in runs of 32 values, each of which is scale * code - minimum.
//
// The kernel defines CODES as their address space. To work in vectors, it also defines these four.
#ifndef as_floats
typedef uint Bits;
typedef float Floats;
#define as_floats float_from_bits
#define from_f16(bits) widen(F16, bits)
#endif

#define RUN 32
// Then byte j has value j in its lower half, and value j + 16 in its upper.
#define PAIRS_VALUES (CODE_TYPE == Q4_0 || CODE_TYPE == MXFP4)
#define CODE_BYTES (PAIRS_VALUES ? RUN / 2 : RUN)

typedef struct {
  CODES const uchar* codes;
  uint shift;  // To the codes' bits within their bytes.
  Floats scale, minimum;
} Run;

FUNCTION Floats f16_at(CODES const uchar* bytes) { return from_f16(*(CODES const ushort*)bytes); }

// Eight parts of a block of q4_k each have six bits of a scale, and six of a minimum.
FUNCTION float six_bits_of(CODES const uchar* block, uint part, uint of_minimum) {
  const uint low = block[4 + part % 4 + 4 * of_minimum];
  return part < 4 ? low & 63 : (block[8 + part] >> 4 * of_minimum & 15) | low >> 6 << 4;
}

// Of a line whose bytes are adjacent.
FUNCTION Run run_in(CODES const uchar* line, Index index) {
  Run run;
  run.shift = 0;
  run.scale = 1;
  run.minimum = 0;
#if CODE_TYPE == Q8_0 || CODE_TYPE == Q4_0
  run.codes = line + index * (2 + CODE_BYTES) + 2;
  run.scale = f16_at(run.codes - 2);
#elif CODE_TYPE == MXFP4
  run.codes = line + index * (1 + CODE_BYTES) + 1;
  // Half of the power, which can be 2^128. The codes are doubled.
  const uint exponent = run.codes[-1];
  run.scale = float_from_bits(exponent < 2 ? 0x200000u << exponent : (exponent - 1) << 23);
#elif CODE_TYPE == Q4_K
  CODES const uchar* block = line + index / 8 * 144;
  const uint part = index % 8;
  run.codes = block + 16 + part / 2 * CODE_BYTES;
  run.shift = part % 2 * 4;
  run.scale = f16_at(block) * six_bits_of(block, part, 0);
  run.minimum = f16_at(block + 2) * six_bits_of(block, part, 1);
#else
  run.codes = line + index * RUN;
#endif
  return run;
}

DEFINE_WIDENING(widen_codes, Bits, Floats, as_floats)

// Of the lowest bits of each word. An integer in the lowest bits of 2^23 is converted by
// subtracting that, which is quicker on a GPU than the instruction for it.
FUNCTION Floats codes_in(Bits bits) {
  const uint two_to_23 = 0x4b000000;
  if (CODE_TYPE == Q8_0 || CODE_TYPE == I8)
    return as_floats((bits & 255u) ^ (two_to_23 + 128)) - (0x1p23f + 128);
  if (CODE_TYPE == Q4_0 || CODE_TYPE == Q4_K)
    return as_floats((bits & 15u) | two_to_23) - (0x1p23f + (CODE_TYPE == Q4_0 ? 8 : 0));
  return (CODE_TYPE == MXFP4 ? 2 : 1) * widen_codes(CODE_TYPE, bits);
}

FUNCTION Floats values_of(const Run run, Floats codes) {
  return CODE_TYPE == Q4_K ? run.scale * codes - run.minimum : run.scale * codes;
}

FUNCTION Floats values_in(const Run run, Bits bits) { return values_of(run, codes_in(bits)); }
