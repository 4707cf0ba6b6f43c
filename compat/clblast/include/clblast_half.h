/* Conversions between float and the 16-bit numbers that the H routines take. */
#ifndef CLBLAST_HALF_H_
#define CLBLAST_HALF_H_

/* The bits of an IEEE binary16 number, as in cl_half. */
typedef unsigned short half;

typedef union ConversionBits_ {
  unsigned int i32;
  float f32;
} ConversionBits;

/* Rounds towards zero, as CLBlast does. Magnitudes from 65536 on become infinite. */
static inline half FloatToHalf(float value) {
  ConversionBits bits;
  unsigned int sign, exponent, fraction;
  bits.f32 = value;
  sign = bits.i32 >> 16 & 0x8000u;
  exponent = bits.i32 >> 23 & 0xffu;
  fraction = bits.i32 & 0x7fffffu;
  if (exponent == 0xffu && fraction != 0) return (half)(sign | 0x7e00u | fraction >> 13);
  if (exponent >= 127 + 16) return (half)(sign | 0x7c00u);
  if (exponent >= 127 - 14) return (half)(sign | (exponent - (127 - 15)) << 10 | fraction >> 13);
  if (exponent >= 127 - 24) return (half)(sign | (0x800000u | fraction) >> (126 - exponent));
  return (half)sign;
}

static inline float HalfToFloat(half value) {
  const unsigned int exponent = value >> 10 & 0x1fu;
  const unsigned int fraction = value & 0x3ffu;
  ConversionBits bits;
  if (exponent == 0) {
    bits.f32 = (float)fraction / 16777216.0f; /* A subnormal number counts units of 2^-24. */
  } else {
    bits.i32 = (exponent == 0x1fu ? 0xffu : exponent + (127 - 15)) << 23 | fraction << 13;
  }
  bits.i32 |= (value & 0x8000u) << 16;
  return bits.f32;
}

#endif
