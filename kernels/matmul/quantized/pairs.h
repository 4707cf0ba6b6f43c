// Codes as the 16-bit inputs of a matrix instruction, two to a word. Every code is exact in f16 and
// in bf16. Its product with a scale would not be, so scales are applied to the sums of each run.

#define PAIR_OF(bits) ((bits)*0x10001u)
#define ONES PAIR_OF(INPUT_TYPE == F16 ? 0x3c00 : 0x3f80)

// The lower two bytes of each word, as x0, y0, x1, y1.
FUNCTION uint interleaved(uint x, uint y) {
#if PTX_ARCHITECTURE
  uint word;
  asm("prmt.b32 %0, %1, %2, 0x5140;" : "=r"(word) : "r"(x), "r"(y));
  return word;
#else
  return (x & 255) | (y & 255) << 8 | (x & 0xff00) << 8 | (y & 0xff00) << 16;
#endif
}

// For values that the type holds exactly.
FUNCTION uint exact_pair(float low, float high) {
  if (INPUT_TYPE == F16) return narrow(F16, low) | (uint)narrow(F16, high) << 16;
  return bits_of_float(low) >> 16 | (bits_of_float(high) & 0xffff0000);
}

#if PTX_ARCHITECTURE >= 80

FUNCTION uint multiply_add_pairs(uint x, uint y, uint z) {
  uint pair;
#if INPUT_TYPE == F16
  asm("fma.rn.f16x2 %0, %1, %2, %3;" : "=r"(pair) : "r"(x), "r"(y), "r"(z));
#else
  asm("fma.rn.bf16x2 %0, %1, %2, %3;" : "=r"(pair) : "r"(x), "r"(y), "r"(z));
#endif
  return pair;
}

// (word & mask) ^ base. With two constants, the compiler would take two instructions.
FUNCTION uint masked_into(uint word, uint mask, uint base) {
  uint pair;
  asm("lop3.b32 %0, %1, %2, %3, 0x6a;" : "=r"(pair) : "r"(word), "r"(mask), "r"(base));
  return pair;
}

// Of the lowest bits of each half. As in codes_in, an integer goes into the lowest bits of a power
// of two, which is then subtracted.
FUNCTION uint pair_in(uint word) {
  const uint power = PAIR_OF(INPUT_TYPE == F16 ? 0x6400 : 0x4300), minus = PAIR_OF(0x8000);
  if (CODE_TYPE == Q4_0 || CODE_TYPE == Q4_K) {
    const uint offset = power + PAIR_OF(CODE_TYPE == Q4_0 ? 8 : 0);
    return multiply_add_pairs(masked_into(word, PAIR_OF(15), power), ONES, minus | offset);
  }
  if ((CODE_TYPE == Q8_0 || CODE_TYPE == I8) && INPUT_TYPE == F16) {
    const uint offset = power + PAIR_OF(128);
    return multiply_add_pairs(masked_into(word, PAIR_OF(255), offset), ONES, minus | offset);
  }
  if (CODE_TYPE == Q8_0 || CODE_TYPE == I8) {
    // bf16 has room for seven bits. The eighth doubles what is subtracted.
    return multiply_add_pairs(masked_into(word, PAIR_OF(127), power), ONES,
                              masked_into(word, PAIR_OF(128), minus | power));
  }
  if (CODE_TYPE == MXFP4) {
    // As the type's lowest exponents, which the largest power of two then raises.
    const uint signs = word << 12 & minus;
    const uint small = (word & PAIR_OF(7)) << (INPUT_TYPE == F16 ? 9 : 6) | signs;
    return multiply_add_pairs(small, PAIR_OF(INPUT_TYPE == F16 ? 0x7800 : 0x7f00), 0);
  }
  uint halves = word << 8 & PAIR_OF(0xff00);  // e5m2 is the upper byte of f16.
#if CODE_TYPE == E4M3 && PTX_ARCHITECTURE >= 89
  asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(halves) : "h"((ushort)interleaved(word, word >> 16)));
#elif CODE_TYPE == E4M3
  return exact_pair(codes_in(word), codes_in(word >> 16));
#endif
  return INPUT_TYPE == F16 ? halves : exact_pair(widen(F16, halves), widen(F16, halves >> 16));
}

#else

FUNCTION uint pair_in(uint word) { return exact_pair(codes_in(word), codes_in(word >> 16)); }

#endif
