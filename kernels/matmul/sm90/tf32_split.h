// An f32 value as the sum of two tf32 ones, to within 2^-22 of it. Needs compute capability 9.0.

FUNCTION void split_to_tf32(float value, uint* high, uint* low) {
  // A finite high part leaves an infinity to the low one, instead of making that NaN.
  const float largest = float_from_bits(0x7f7fe000);
  asm("cvt.rn.tf32.f32 %0, %1;" : "=r"(*high) : "f"(fmin(fmax(value, -largest), largest)));
  asm("cvt.rn.tf32.f32 %0, %1;" : "=r"(*low) : "f"(value - float_from_bits(*high)));
}
