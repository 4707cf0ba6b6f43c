// The index of the first largest key, which is a term's real part. As in the reference BLAS, a NaN
// is passed over unless it comes first.

typedef struct {
  Real key;
  Index index;
} State;

// Index 0 is right if no key beats this one.
FUNCTION State empty_state(void) {
  const State state = {float_from_bits(0xff800000), 0};
  return state;
}

FUNCTION State joined(State x, State y) {
  return y.key > x.key || (y.key == x.key && y.index < x.index) ? y : x;
}

// Indices come in rising order.
FUNCTION State absorb(State state, Value term, Index index) {
  const Real key = real_part(term);
  const State next = {key > state.key ? key : state.key, key > state.key ? index : state.index};
  return next;
}

FUNCTION long index_of(State state, Value first_term) {
  return real_part(first_term) != real_part(first_term) ? 0 : state.index;
}
