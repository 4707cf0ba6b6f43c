// The index of the first largest key, where the key is SIGN times an element's magnitude or real
// part. As in the reference BLAS, a NaN is passed over unless it comes first.

typedef struct {
  Real key;
  Index index;
} State;

FUNCTION Real key_of(Value x) { return SIGN * (OF_MAGNITUDES ? magnitude(x) : real_part(x)); }

// Index 0 is right if no key beats this one.
FUNCTION State empty_state(void) {
  const State state = {float_from_bits(0xff800000), 0};
  return state;
}

FUNCTION State joined(State x, State y) {
  return y.key > x.key || (y.key == x.key && y.index < x.index) ? y : x;
}

// Indices come in rising order.
FUNCTION State absorb(State state, Value a, Value b, Index index) {
  const Real key = key_of(a);
  const State next = {key > state.key ? key : state.key, key > state.key ? index : state.index};
  return next;
}

FUNCTION void write_result(State state, const Product product, GLOBAL Output* c, long offset) {
  long index = -1;
  if (product.k > 0) {
    const Real first = key_of(from_input(product.a[0]));
    index = first != first ? 0 : state.index;
  }
  ((GLOBAL long*)c)[offset] = index;
}
