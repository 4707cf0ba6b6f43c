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
#include "common/functions_real.h"
#undef T
#undef NAMED

#define HAS_STRIP_FUNCTIONS (STRIPS_ARE_VECTORS && !IS_COMPLEX && !IS_INTEGER)
#if HAS_STRIP_FUNCTIONS
#define T Strip
#define NAMED(suffix) strip_real##suffix
#include "common/functions_real.h"
#undef T
#undef NAMED
#endif

FUNCTION Real real_round_to_f16(Real x) { return widen(F16, narrow(F16, x)); }
FUNCTION Real real_round_to_bf16(Real x) { return widen(BF16, narrow(BF16, x)); }
FUNCTION Real real_round_to_f32(Real x) { return (float)x; }

#if IS_COMPLEX
#include "common/division.h"
#include "common/functions_complex.h"
#endif
