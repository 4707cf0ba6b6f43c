// The sum of the terms.

typedef Value State;

FUNCTION State empty_state(void) { return zero(); }
FUNCTION State joined(State x, State y) { return add(x, y); }
#if HAS_SUB_GROUPS
FUNCTION State joined_in_sub_group(State x) { return sub_group_sum(x); }
#endif
FUNCTION State absorb(State sum, Value term, Index index) { return add(term, sum); }
FUNCTION Value value_of(State sum) { return sum; }
