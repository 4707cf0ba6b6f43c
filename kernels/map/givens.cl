// Constructs a plane rotation or, with MODIFIED, the form of one that needs no square roots.

#include "common/prelude.h"

#if MODIFIED

// Keeps a weight between 2^-24 and 2^24. Returns the factor for its row of the matrix.
FUNCTION Real rescale(Real* weight) {
  const Real kRoot = 4096, kLimit = kRoot * kRoot;
  Real factor = 1;
  // Enough turns for any finite number; an infinite one must not loop for ever.
  for (int turn = 0; turn < 64 && *weight != 0; ++turn) {
    const bool is_small = fabs(*weight) <= 1 / kLimit;
    if (!is_small && !(fabs(*weight) >= kLimit)) break;
    *weight *= is_small ? kLimit : 1 / kLimit;
    factor *= is_small ? 1 / kRoot : kRoot;
  }
  return factor;
}

FUNCTION void construct(GLOBAL Real* d1, GLOBAL Real* d2, GLOBAL Real* x1, Real y1,
                        GLOBAL Real* parameters, long stride) {
  const Real p1 = *d1 * *x1, p2 = *d2 * y1, q1 = p1 * *x1, q2 = p2 * y1;
  if (!(*d1 < 0) && p2 == 0) {
    parameters[0] = -2;
    return;
  }
  // With flag 0 the matrix has ones on its diagonal; with flag 1, 1 and -1 off it.
  Real flag = fabs(q1) > fabs(q2) ? 0 : 1;
  Real h11 = flag == 0 ? 1 : p1 / p2, h12 = flag == 0 ? p2 / p1 : 1;
  Real h21 = flag == 0 ? -y1 / *x1 : -1, h22 = flag == 0 ? 1 : *x1 / y1;
  const Real determinant = h11 * h22 - h12 * h21;
  Real first = (flag == 0 ? *d1 : *d2) / determinant,
       second = (flag == 0 ? *d2 : *d1) / determinant;
  Real x = (flag == 0 ? *x1 : y1) * determinant;
  if (*d1 < 0 || (flag == 0 ? !(determinant > 0) : q2 < 0)) {
    flag = -1;
    h11 = h12 = h21 = h22 = first = second = x = 0;
  }
  const Real top = rescale(&first), bottom = rescale(&second);
  if (top != 1 || bottom != 1) flag = -1;

  *d1 = first;
  *d2 = second;
  *x1 = x * top;
  parameters[0] = flag;
  if (flag != 0) {
    parameters[stride] = h11 * top;
    parameters[4 * stride] = h22 * bottom;
  }
  if (flag != 1) {
    parameters[2 * stride] = h21 * bottom;
    parameters[3 * stride] = h12 * top;
  }
}

#elif IS_COMPLEX

// x over its modulus, for any x but zero. Scaling first keeps the modulus within range.
FUNCTION Value direction_of(Value x) {
  const Real scale = fmax(fabs(x.re), fabs(x.im)), re = x.re / scale, im = x.im / scale;
  return complex_value(re / hypot(re, im), im / hypot(re, im));
}

FUNCTION void construct(GLOBAL Value* a, GLOBAL Value* b, GLOBAL Real* cosine, GLOBAL Value* sine) {
  *cosine = 1;
  *sine = zero();
  if (is_zero(*b)) return;
  const Real scale = fmax(fmax(fabs(a->re), fabs(a->im)), fmax(fabs(b->re), fabs(b->im)));
  const Real of_a = hypot(a->re / scale, a->im / scale), of_b = hypot(b->re / scale, b->im / scale);
  const Real norm = hypot(of_a, of_b);
  const Value direction = is_zero(*a) ? one() : direction_of(*a);
  *cosine = of_a / norm;
  *sine = times_real(of_b / norm, multiply(direction, conjugate(direction_of(*b))));
  *a = times_real(scale, times_real(norm, direction));
}

#else

FUNCTION void construct(GLOBAL Real* a, GLOBAL Real* b, GLOBAL Real* cosine, GLOBAL Real* sine) {
  const bool a_leads = fabs(*a) > fabs(*b);
  const Real r = copysign(hypot(*a, *b), a_leads ? *a : *b);
  *cosine = *b == 0 ? 1 : (*a == 0 ? 0 : *a / r);
  *sine = *b == 0 ? 0 : (*a == 0 ? 1 : *b / r);
  if (*b != 0) *a = r;
  // One number from which both can be had again.
  *b = a_leads || *b == 0 ? *sine : (*cosine != 0 ? 1 / *cosine : 1);
}

#endif

KERNEL givens(KERNEL_PARAMETERS) {
  await_earlier_kernels();
  const Operands at = OPERANDS_AT(0);
#if MODIFIED
  construct(at.d1, at.d2, at.x1, *at.y1, at.parameters, sizes.parameters.row_stride);
#else
  construct(at.a, at.b, at.cosine, at.sine);
#endif
}
