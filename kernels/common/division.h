// Division in two halves. The slow half needs only the divisor, so a solve can do it ahead of its
// chain of dependent steps. The quick half rounds as a division does.

// x / y is x * turn / size.
typedef struct {
  Value turn;
  Real size, inverse;
} Divisor;

#if IS_COMPLEX

// OpenCL lets an f32 division miss by 2.5 units in the last place.
FUNCTION Real rounded_ratio(Real x, Real y) {
  const Real guess = x / y, corrected = guess + fma(-y, guess, x) / y;
  return corrected == corrected ? corrected : guess;
}

// Smith's method. A power of two first brings y's larger part to between 1/4 and 1/2, as far as
// 2^100 can. Then x * turn is near the quotient, and leaves the range only if that does.
FUNCTION Divisor divisor_of(Value y) {
  const bool is_flat = fabs(y.re) >= fabs(y.im);
  const float larger = fmin(fmax(fabs(is_flat ? y.re : y.im), (Real)0x1p-100f), (Real)0x1p100f);
  const Real scale = float_from_bits((252u << 23) - (bits_of_float(larger) & 0x7f800000));
  y = times_real(scale, y);
  const Real ratio = rounded_ratio(is_flat ? y.im : y.re, is_flat ? y.re : y.im);
  const Value turn = is_flat ? complex_value(1, -ratio) : complex_value(ratio, -1);
  const Real size = is_flat ? y.re + y.im * ratio : y.re * ratio + y.im;
  const Divisor divisor = {times_real(scale, turn), size, 1 / size};
  return divisor;
}

// Both halves at once.
FUNCTION Value quotient(Value x, Value y) {
  const Divisor divisor = divisor_of(y);
  const Value turned = multiply(divisor.turn, x);
  return complex_value(turned.re / divisor.size, turned.im / divisor.size);
}

#else

// Scaled, so that the inverse is a normal number.
FUNCTION Divisor divisor_of(Value y) {
  const Real far = 0x1p100f, near = 0x1p-100f;
  const Real scale = fabs(y) < near ? far : (fabs(y) > far ? near : 1);
  const Divisor divisor = {scale, scale * y, 1 / (scale * y)};
  return divisor;
}

FUNCTION Value quotient(Value x, Value y) { return x / y; }

#endif
