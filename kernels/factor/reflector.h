// Householder's reflector of a column (alpha, x), as LAPACK's larfg makes it. The column is scaled
// by a power of two first, so that its squares neither overflow nor vanish.

// Of the power that brings a column to about 1, whose magnitudes add up to `size`.
FUNCTION int exponent_for(Real size) {
  const int limit = IS_DOUBLE ? 1020 : 124;
  return size > 0 ? -max(min(ilogb(size), limit), -limit) : 0;
}

FUNCTION Real squared(Value x) {
  return real_part(x) * real_part(x) + imaginary_part(x) * imaginary_part(x);
}

typedef struct {
  Value tau;
  Value diagonal;  // Of R.
  Value inverse;   // The scaled x times this is the reflector's vector below its leading 1.
} Reflector;

// `size` is of x alone, and `squares` of the scaled x. A column that is finished already has tau 0.
FUNCTION Reflector reflector_of(Value alpha, Real size, Real squares, int exponent) {
  const Value scaled = times_real(ldexp((Real)1, exponent), alpha);
  const Real beta = -copysign(sqrt(squared(scaled) + squares), real_part(scaled));
  const Value pivot = add(scaled, from_real(-beta));
  const bool is_finished = size == 0 && squares == 0 && imaginary_part(alpha) == 0;
  Reflector reflector;
  reflector.tau = is_finished ? zero() : over_real(pivot, -beta);
  reflector.diagonal = is_finished ? alpha : from_real(ldexp(beta, -exponent));
  reflector.inverse = is_finished ? zero() : quotient(one(), pivot);
  return reflector;
}

// What the reflector adds to another column's `top` element, given the scaled x's product with the
// rest of that column. The rest gains this times the reflector's vector.
FUNCTION Value change_by(Reflector reflector, Value top, Value product) {
  const Value along = multiply_add(conjugate(reflector.inverse), product, top);
  return negative(multiply(conjugate(reflector.tau), along));
}

// Over each `count` items that lie `step` apart. Every item calls it.
FUNCTION Value sum_of_items(Value own, int count, int step, LOCAL Value* exchange) {
  const int first = item_index() / (count * step) * count * step;
  exchange[item_index()] = own;
  global_memory_barrier();
  Value sum = zero();
  for (int i = 0; i < count; ++i) sum = add(sum, exchange[first + i * step]);
  global_memory_barrier();
  return sum;
}
