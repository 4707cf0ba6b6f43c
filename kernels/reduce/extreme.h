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

#if HAS_SUB_GROUPS
FUNCTION State joined_in_sub_group(State x) {
  const Real key = sub_group_reduce_max(x.key);
  const Index beyond = WIDE_INDEX ? LONG_MAX : INT_MAX;
  const State state = {key, sub_group_reduce_min(x.key == key ? x.index : beyond)};
  return state;
}
#endif

// Indices come in rising order.
FUNCTION State absorb(State state, Value term, Index index) {
  const Real key = real_part(term);
  const State next = {key > state.key ? key : state.key, key > state.key ? index : state.index};
  return next;
}

FUNCTION long index_of(State state, Value first_term) {
  return real_part(first_term) != real_part(first_term) ? 0 : state.index;
}
