// Codes as the 16-bit inputs of a matrix instruction, two to a word. Every code is exact in f16 and
// in bf16. Its product with a scale would not be, so scales are applied to the sums of each run.

#define PAIR_OF(bits) ((bits)*0x10001u)
#define HAS_INTEGER_CODES (!IS_FP8(CODE_TYPE) && CODE_TYPE != MXFP4)

// What a pair's 1 stands for, and so what the final sums must be multiplied by; see pair_in.
#define CODE_UNIT (PTX_ARCHITECTURE >= 80 && INPUT_TYPE == BF16 && HAS_INTEGER_CODES ? 64 : 1)
#define ONES PAIR_OF(INPUT_TYPE == F16 ? 0x3c00 : (CODE_UNIT == 1 ? 0x3f80 : 0x3c80))

// Each of the selector's four lowest digits, in base 16, picks one of the eight bytes.
FUNCTION uint permuted(uint low, uint high, uint selector) {
  uint word = 0;
#if PTX_ARCHITECTURE
  asm("prmt.b32 %0, %1, %2, %3;" : "=r"(word) : "r"(low), "r"(high), "r"(selector));
#else
#pragma unroll
  for (int i = 0; i < 4; ++i)
    word |= ((selector >> 4 * i & 4 ? high : low) >> (selector >> 4 * i & 3) * 8 & 255) << 8 * i;
#endif
  return word;
}

// The lower two bytes of each word, as x0, y0, x1, y1.
FUNCTION uint interleaved(uint x, uint y) { return permuted(x, y, 0x5140); }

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

// Of the lower byte of each half, or of its nibble 0 or 1, which is a constant.
FUNCTION uint pair_in(uint word, int nibble) {
  const uint minus = PAIR_OF(0x8000);
  if (HAS_INTEGER_CODES) {
    const bool is_byte = CODE_TYPE == Q8_0 || CODE_TYPE == I8;
    const uint mask = PAIR_OF(is_byte ? 255 : 15 << 4 * nibble), sign = PAIR_OF(is_byte ? 128 : 0);
    const uint offset = is_byte ? 128 : (CODE_TYPE == Q4_0 ? 8 : 0);
    if (INPUT_TYPE == F16) {
      // As in codes_in, an integer goes into the lowest bits of a power of two: 1024, or 64.
      const uint power = PAIR_OF(nibble == 0 ? 0x6400 : 0x5400);
      return multiply_add_pairs(masked_into(word, mask, power | sign), ONES,
                                minus | power | PAIR_OF(offset << 4 * nibble));
    }
    // bf16 has no room for that. But its lowest eight bits count in steps of 2^-133, which its
    // largest power of two raises to 1 / 64.
    return multiply_add_pairs(masked_into(word, mask, sign), PAIR_OF(0x7f00 - 0x200 * nibble),
                              exact_pair(offset / -64.0f, offset / -64.0f));
  }
  if (CODE_TYPE == MXFP4) {
    word >>= 4 * nibble;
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

FUNCTION uint pair_in(uint word, int nibble) {
  return exact_pair(codes_in(word >> 4 * nibble), codes_in(word >> (16 + 4 * nibble)));
}

#endif
