// Division in two halves. The slow half needs only the divisor, so a solve can do it ahead of its
// chain of dependent steps. The quick half rounds as a division does. Needs strip.h.

// x / y is x * turn / size.
typedef struct {
  Value turn;
  Real size, inverse;
} Divisor;

// OpenCL lets an f32 division miss by 2.5 units in the last place.
FUNCTION Real rounded_ratio(Real x, Real y) {
  const Real guess = x / y, corrected = guess + fma(-y, guess, x) / y;
  return corrected == corrected ? corrected : guess;
}

FUNCTION Divisor divisor_of(Value y) {
  // Scaled, so that the inverse is a normal number.
  const Real far = 0x1p100f, near = 0x1p-100f;
  const Real scale = magnitude(y) < near ? far : (magnitude(y) > far ? near : 1);
  y = times_real(scale, y);
#if IS_COMPLEX
  // Smith's method, as in quotient.
  const bool is_flat = fabs(y.re) >= fabs(y.im);
  const Real ratio = rounded_ratio(is_flat ? y.im : y.re, is_flat ? y.re : y.im);
  const Value turn = is_flat ? complex_value(1, -ratio) : complex_value(ratio, -1);
  const Real size = is_flat ? y.re + y.im * ratio : y.re * ratio + y.im;
#else
  const Value turn = 1;
  const Real size = y;
#endif
  const Divisor divisor = {times_real(scale, turn), size, 1 / size};
  return divisor;
}

#if STRIP_WIDTH > 1
typedef Strip Parts;
#else
typedef Real Parts;
#endif

// The remainder corrects the last bit, unless something is infinite.
FUNCTION Parts over_size(Parts x, const Divisor divisor) {
  const Parts guess = x * divisor.inverse;
  const Parts remainder = fma((Parts)(-divisor.size), guess, x);
  const Parts corrected = fma(remainder, (Parts)divisor.inverse, guess);
  return corrected == corrected ? corrected : guess;
}

FUNCTION Strip divided(Strip x, const Divisor divisor) {
  const Strip turned = strip_multiply(strip_of(divisor.turn), x);
#if IS_COMPLEX && STRIP_WIDTH == 1
  return complex_value(over_size(turned.re, divisor), over_size(turned.im, divisor));
#else
  return over_size(turned, divisor);
#endif
}
