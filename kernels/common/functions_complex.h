// Functions of complex Values. An infinite argument gives a result that is not finite, or the
// limit, but not always the one that C's annex G names.

FUNCTION Value complex_negative(Value x) { return negative(x); }
FUNCTION Value complex_abs(Value x) { return from_real(hypot(x.re, x.im)); }
FUNCTION Value complex_conj(Value x) { return conjugate(x); }
FUNCTION Value complex_real(Value x) { return from_real(x.re); }
FUNCTION Value complex_imag(Value x) { return from_real(x.im); }
FUNCTION Value complex_add(Value x, Value y) { return add(x, y); }
FUNCTION Value complex_subtract(Value x, Value y) { return add(x, negative(y)); }
FUNCTION Value complex_multiply(Value x, Value y) { return multiply(x, y); }
FUNCTION Value complex_divide(Value x, Value y) { return quotient(x, y); }
FUNCTION Value complex_from_parts(Value x, Value y) { return complex_value(x.re, y.re); }
FUNCTION Value complex_round_to_f32(Value x) { return complex_value((float)x.re, (float)x.im); }

FUNCTION Value complex_is_nan(Value x) { return from_real(x.re != x.re || x.im != x.im); }
FUNCTION Value complex_equal(Value x, Value y) { return from_real(x.re == y.re && x.im == y.im); }
FUNCTION Value complex_not_equal(Value x, Value y) {
  return from_real(x.re != y.re || x.im != y.im);
}
FUNCTION Value complex_where(Value x, Value y, Value z) {
  return complex_value(is_zero(x) ? z.re : y.re, is_zero(x) ? z.im : y.im);
}

// Zero stays zero beside a factor that has overflowed.
FUNCTION Real grown(Real x, Real factor) { return x == 0 ? x : x * factor; }

// In two halves, since a part may be finite where the modulus is not.
FUNCTION Value complex_exp(Value x) {
  const Real root = exp(x.re / 2);
  return complex_value(cos(x.im) * root * root, grown(grown(sin(x.im), root), root));
}

FUNCTION Value complex_log(Value x) {
  const Real larger = fmax(fabs(x.re), fabs(x.im)), ratio = fmin(fabs(x.re), fabs(x.im)) / larger;
  const Real re = log(larger) + (ratio == ratio ? log1p(ratio * ratio) / 2 : 0);
  return complex_value(x.re != x.re || x.im != x.im ? x.re + x.im : re, atan2(x.im, x.re));
}

FUNCTION Value complex_sqrt(Value x) {
  if (is_zero(x)) return complex_value(0, x.im);
  // Keeps the sum below from overflowing, or from losing its last bits.
  const Real scale = magnitude(x) > 1 ? 0.25f : 1024;
  const Real re = fabs(x.re) * scale * scale;
  const Real larger = sqrt((re + hypot(re, x.im * scale * scale)) / 2) / scale;
  const Real smaller = fabs(x.im) / (2 * larger);
  return complex_value(x.re < 0 ? smaller : larger, copysign(x.re < 0 ? larger : smaller, x.im));
}

FUNCTION Value complex_rsqrt(Value x) { return quotient(one(), complex_sqrt(x)); }

FUNCTION Value complex_pow(Value x, Value y) {
  if (is_zero(y)) return one();
  if (is_zero(x) && y.re > 0) return zero();
  return complex_exp(multiply(y, complex_log(x)));
}

FUNCTION Value complex_sinh(Value x) {
  return complex_value(sinh(x.re) * cos(x.im), grown(sin(x.im), cosh(x.re)));
}
FUNCTION Value complex_cosh(Value x) {
  return complex_value(cosh(x.re) * cos(x.im), grown(sin(x.im), sinh(x.re)));
}
FUNCTION Value complex_tanh(Value x) {
  if (fabs(x.re) > 20) return complex_value(tanh(x.re), 2 * sin(2 * x.im) * exp(-2 * fabs(x.re)));
  const Real s = sinh(x.re), c = cos(x.im), divisor = s * s + c * c;
  return complex_value(s * cosh(x.re) / divisor, sin(x.im) * c / divisor);
}

FUNCTION Value turned_left(Value x) { return complex_value(-x.im, x.re); }
FUNCTION Value turned_right(Value x) { return complex_value(x.im, -x.re); }
FUNCTION Value complex_sin(Value x) { return turned_right(complex_sinh(turned_left(x))); }
FUNCTION Value complex_cos(Value x) { return complex_cosh(turned_left(x)); }
FUNCTION Value complex_tan(Value x) { return turned_right(complex_tanh(turned_left(x))); }
