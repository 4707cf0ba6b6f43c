// Arithmetic on Value beyond what a product needs.

#if IS_COMPLEX

FUNCTION Value negative(Value x) { return complex_value(-x.re, -x.im); }
FUNCTION Value times_real(Real factor, Value x) {
  return complex_value(factor * x.re, factor * x.im);
}

// BLAS's measure of size, which needs no square root.
FUNCTION Real magnitude(Value x) { return fabs(x.re) + fabs(x.im); }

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
#if IS_INTEGER
FUNCTION Real magnitude(Value x) { return x < 0 ? -x : x; }
#else
FUNCTION Real magnitude(Value x) { return fabs(x); }
#endif
FUNCTION Value times(Value factor, Value x) { return factor * x; }
FUNCTION Value conjugate_if(bool wanted, Value x) { return x; }

#endif

FUNCTION Value real_value(Value x) { return from_real(real_part(x)); }
FUNCTION Value magnitude_value(Value x) { return from_real(magnitude(x)); }
FUNCTION Value maximum(Value x, Value y) {
  return real_part(x) > real_part(y) || real_part(x) != real_part(x) ? x : y;
}
