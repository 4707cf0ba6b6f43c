// The quick half of a division, on strips. Needs strip.h.

#include "common/division.h"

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
