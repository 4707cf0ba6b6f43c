#include "compat/blas/floating_point.hpp"

#ifdef __x86_64__
#include <xmmintrin.h>
#else
#include <fpu_control.h>
#endif

namespace temper::system_blas {

#ifdef __x86_64__

// fegetround and fegetexcept read only the x87 unit, which programs that set SSE's modes skip.

bool rounds_to_nearest() { return _MM_GET_ROUNDING_MODE() == _MM_ROUND_NEAREST; }

bool has_default_floating_point_modes() {
  return (_mm_getcsr() & ~_MM_EXCEPT_MASK) == _MM_MASK_MASK;
}

#else

bool rounds_to_nearest() { return std::fegetround() == FE_TONEAREST; }

bool has_default_floating_point_modes() {
  fpu_control_t modes = 0;
  _FPU_GETCW(modes);
  return modes == _FPU_DEFAULT;
}

#endif

}  // namespace temper::system_blas
