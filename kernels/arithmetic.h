// Arithmetic on Value beyond what a product needs.

#if IS_COMPLEX

FUNCTION Value negative(Value x) { return complex_value(-x.re, -x.im); }
FUNCTION Value times_real(Real factor, Value x) {
  return complex_value(factor * x.re, factor * x.im);
}
FUNCTION Real imaginary_part(Value x) { return x.im; }

// BLAS's measure of size, which needs no square root.
FUNCTION Real magnitude(Value x) { return fabs(x.re) + fabs(x.im); }

// Smith's method: the divisor's square could overflow.
FUNCTION Value quotient(Value x, Value y) {
  const bool is_flat = fabs(y.re) >= fabs(y.im);
  const Real ratio = is_flat ? y.im / y.re : y.re / y.im;
  const Real divisor = is_flat ? y.re + y.im * ratio : y.re * ratio + y.im;
  const Real re = is_flat ? x.re + x.im * ratio : x.re * ratio + x.im;
  const Real im = is_flat ? x.im - x.re * ratio : x.im * ratio - x.re;
  return complex_value(re / divisor, im / divisor);
}

// A real factor scales each part alone, so that an infinite part does not make the other NaN.
FUNCTION Value times(Value factor, Value x) {
  const Value general = multiply(factor, x), real = times_real(factor.re, x);
  return complex_value(factor.im == 0 ? real.re : general.re,
                       factor.im == 0 ? real.im : general.im);
}

FUNCTION Value conjugate_if(bool wanted, Value x) {
  return complex_value(x.re, wanted ? -x.im : x.im);
}

#else

FUNCTION Value negative(Value x) { return -x; }
FUNCTION Value times_real(Real factor, Value x) { return factor * x; }
FUNCTION Real imaginary_part(Value x) { return 0; }
FUNCTION Real magnitude(Value x) { return fabs(x); }
FUNCTION Value quotient(Value x, Value y) { return x / y; }
FUNCTION Value times(Value factor, Value x) { return factor * x; }
FUNCTION Value conjugate_if(bool wanted, Value x) { return x; }

#endif
