// The sum of the terms.

typedef Value State;

FUNCTION State empty_state(void) { return zero(); }
FUNCTION State joined(State x, State y) { return add(x, y); }
FUNCTION State absorb(State sum, Value term, Index index) { return add(term, sum); }
FUNCTION Value value_of(State sum) { return sum; }
