// Floating-point numbers of 8 bits or fewer, without an instruction for them.

// Defines a function from the lowest bits of each word. It forms no subnormal f32, which some
// devices flush and others are slow at.
#define DEFINE_WIDENING(name, Bits, Floats, as_floats)                                         \
  FUNCTION Floats name(int type, Bits bits) {                                                  \
    const uint fraction = type == E4M3 ? 3 : (type == E5M2 ? 2 : 1);                           \
    const uint width = type == MXFP4 ? 3 : 7, bias = (1u << (width - fraction - 1)) - 1;       \
    const Bits size = bits & ((1u << width) - 1);                                              \
    const Floats normal = as_floats((size << (23 - fraction)) + ((127 - bias) << 23));         \
    const Floats subnormal = 2 * normal - float_from_bits((128 - bias) << 23);                 \
    Floats value = size < (Bits)(1u << fraction) ? subnormal : normal;                         \
    const Floats special = as_floats((size << 21) | 0x7f800000u);                              \
    if (type != MXFP4) value = size >= (Bits)(type == E4M3 ? 0x7fu : 0x7cu) ? special : value; \
    return value * as_floats((bits >> width << 31) | 0x3f800000u);                             \
  }
DEFINE_WIDENING(widen_small, uint, float, float_from_bits)

// To the nearest, ties to even. What overflows e4m3 becomes NaN, as it has no infinity.
FUNCTION uchar narrow_to_fp8(int type, float value) {
  const uint fraction = type == E4M3 ? 3 : 2, bias = type == E4M3 ? 7 : 15, cut = 23 - fraction;
  const uint sign = bits_of_float(value) >> 31 << 7, bits = bits_of_float(value) & 0x7fffffff;
  if (value != value) return sign | 0x7f;
  if (bits < (128 - bias) << 23) {
    // A unit in this number's last place is a subnormal step, so the sum rounds.
    const uint rounder = (128 - bias + cut) << 23;
    return sign | (bits_of_float(float_from_bits(bits) + float_from_bits(rounder)) - rounder);
  }
  const uint rounded = (bits + (1u << (cut - 1)) - 1 + (bits >> cut & 1)) >> cut;
  return sign | min(rounded - ((127 - bias) << fraction), type == E4M3 ? 0x7fu : 0x7cu);
}
