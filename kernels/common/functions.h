// The functions of src/problems/functions.cpp. real_NAME takes Reals, strip_real_NAME takes Strips
// of them, and complex_NAME takes Values.

#if IS_DOUBLE
#define CONSTANT(digits) digits
#else
#define CONSTANT(digits) digits##f
#endif

// NAMED takes an underscore too, since a driver may have a bare name such as exp as a macro.
#define T Real
#define NAMED(suffix) real##suffix
#define OF_ANGLE(function) function(x)
#define POWER pow
#include "common/functions_real.h"
#undef T
#undef NAMED
#undef OF_ANGLE
#undef POWER

#define HAS_STRIP_FUNCTIONS (STRIPS_ARE_VECTORS && !IS_COMPLEX && !IS_INTEGER)
#if HAS_STRIP_FUNCTIONS
// PoCL's vector functions get small angles wrong beside a large one, and some powers in f64. Those
// go lane by lane.
#define BY_LANES(name, value)                                         \
  FUNCTION Strip name(Strip first, Strip second) {                    \
    Real x[LANES], y[LANES];                                          \
    WIDE(vstore)(first, 0, x);                                        \
    WIDE(vstore)(second, 0, y);                                       \
    _Pragma("unroll 1") for (int i = 0; i < LANES; ++i) x[i] = value; \
    return WIDE(vload)(0, x);                                         \
  }
BY_LANES(sin_by_lanes, sin(x[i]))
BY_LANES(cos_by_lanes, cos(x[i]))
BY_LANES(tan_by_lanes, tan(x[i]))
BY_LANES(pow_by_lanes, pow(x[i], y[i]))
#define OF_ANGLE(function) all(fabs(x) < (Strip)1e6f) ? function(x) : function##_by_lanes(x, x)
#define POWER(x, y) IS_DOUBLE ? pow_by_lanes(x, y) : pow(x, y)
#define T Strip
#define NAMED(suffix) strip_real##suffix
#include "common/functions_real.h"
#undef T
#undef NAMED
#endif

FUNCTION Real real_round_to_f16(Real x) { return widen(F16, narrow(F16, x)); }
FUNCTION Real real_round_to_bf16(Real x) { return widen(BF16, narrow(BF16, x)); }
FUNCTION Real real_round_to_e4m3(Real x) { return widen_small(E4M3, narrow_to_fp8(E4M3, x)); }
FUNCTION Real real_round_to_e5m2(Real x) { return widen_small(E5M2, narrow_to_fp8(E5M2, x)); }
FUNCTION Real real_round_to_f32(Real x) { return (float)x; }

#if IS_COMPLEX
#include "common/division.h"
#include "common/functions_complex.h"
#endif
