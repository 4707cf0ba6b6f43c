// A Strip is STRIP_WIDTH adjacent Values. On a CPU it is a vector, which the compiler would not
// reliably find by itself. strip_add and the like do to each Value what add and the like do.
// LOAD_STRIP and STORE_STRIP take a pointer to Values in any kind of memory.

#ifndef STRIPS_ARE_VECTORS
#define STRIPS_ARE_VECTORS (STRIP_WIDTH > 1)
#endif

#if !STRIPS_ARE_VECTORS

typedef Value Strip;

#define LOAD_STRIP(from) (*(from))
#define STORE_STRIP(strip, to) (*(to) = (strip))

FUNCTION Strip strip_of(Value x) { return x; }
#define strip_add add
#define strip_negative negative
#define strip_conjugate_if conjugate_if
#define strip_conjugate conjugate
#define strip_real_value real_value
#define strip_magnitude_value magnitude_value
#define strip_maximum maximum
#define strip_times times
#define strip_multiply multiply
#define strip_multiply_add multiply_add
#define strip_add_multiple multiply_add

#else

#include "common/cpu_vector.h"

typedef Values Strip;

FUNCTION Strip strip_add(Strip x, Strip y) { return x + y; }
FUNCTION Strip strip_negative(Strip x) { return -x; }

#if IS_COMPLEX

#define LOAD_STRIP(from) WIDE(vload)(0, &(from)->re)
#define STORE_STRIP(strip, to) WIDE(vstore)(strip, 0, &(to)->re)

FUNCTION Strip strip_of(Value x) {
  Strip strip;
  strip.even = x.re;
  strip.odd = x.im;
  return strip;
}
FUNCTION Strip real_parts(Strip x) {
  x.odd = x.even;
  return x;
}
FUNCTION Strip imaginary_parts(Strip x) {
  x.even = x.odd;
  return x;
}

FUNCTION Strip strip_conjugate_if(bool wanted, Strip x) {
  return x * strip_of(complex_value(1, wanted ? -1 : 1));
}
FUNCTION Strip strip_real_value(Strip x) {
  x.odd = 0;
  return x;
}
FUNCTION Strip strip_magnitude_value(Strip x) {
  return strip_real_value(fabs(x) + fabs(x).WIDE(PARTS_SWAPPED_));
}
FUNCTION Strip strip_times(Value factor, Strip x) {
  return factor.im == 0 ? factor.re * x : scale(factor, x);
}
FUNCTION Strip strip_multiply(Strip x, Strip y) {
  return real_parts(x) * y + imaginary_parts(x) * times_i(y);
}
FUNCTION Strip strip_multiply_add(Strip x, Strip y, Strip sum) {
  sum += real_parts(x) * y;
  return imaginary_parts(x) * times_i(y) + sum;
}
FUNCTION Strip strip_add_multiple(Value factor, Strip x, Strip sum) {
  sum += factor.re * x;
  return factor.im * times_i(x) + sum;
}

#else

#define LOAD_STRIP(from) WIDE(vload)(0, from)
#define STORE_STRIP(strip, to) WIDE(vstore)(strip, 0, to)

FUNCTION Strip strip_of(Value x) { return x; }
FUNCTION Strip strip_conjugate_if(bool wanted, Strip x) { return x; }
FUNCTION Strip real_parts(Strip x) { return x; }
FUNCTION Strip strip_real_value(Strip x) { return x; }
#if IS_INTEGER
FUNCTION Strip strip_magnitude_value(Strip x) { return x < 0 ? -x : x; }
#else
FUNCTION Strip strip_magnitude_value(Strip x) { return fabs(x); }
#endif
FUNCTION Strip strip_times(Value factor, Strip x) { return factor * x; }
FUNCTION Strip strip_multiply(Strip x, Strip y) { return x * y; }
FUNCTION Strip strip_multiply_add(Strip x, Strip y, Strip sum) { return x * y + sum; }
FUNCTION Strip strip_add_multiple(Value factor, Strip x, Strip sum) { return factor * x + sum; }

#endif

FUNCTION Strip strip_conjugate(Strip x) { return strip_conjugate_if(true, x); }
FUNCTION Strip strip_maximum(Strip x, Strip y) {
  return real_parts(x) > real_parts(y) || real_parts(x) != real_parts(x) ? x : y;
}

#endif

FUNCTION Value total_of(Strip strip) {
  Value values[STRIP_WIDTH];
  STORE_STRIP(strip, values);
#pragma unroll
  for (int i = STRIP_WIDTH - 1; i > 0; --i)
    values[(i - 1) / 2] = add(values[(i - 1) / 2], values[i]);
  return values[0];
}
