// The Euclidean norm in one pass, by Blue's method: the squares of small, middling and large
// numbers are summed apart, each scaled so as neither to underflow nor to overflow. The limits
// leave room for 2^40 terms.

#if IS_DOUBLE
#define SMALL_BELOW 0x1p-400
#define SMALL_SCALE 0x1p600
#define LARGE_ABOVE 0x1p400
#define LARGE_SCALE 0x1p-600
#else
#define SMALL_BELOW 0x1p-48f
#define SMALL_SCALE 0x1p86f
#define LARGE_ABOVE 0x1p40f
#define LARGE_SCALE 0x1p-88f
#endif

typedef struct {
  Real small, middling, large;
} State;

FUNCTION State empty_state(void) {
  State state;
  state.small = state.middling = state.large = 0;
  return state;
}

FUNCTION State joined(State x, State y) {
  const State state = {x.small + y.small, x.middling + y.middling, x.large + y.large};
  return state;
}

#if HAS_SUB_GROUPS
FUNCTION State joined_in_sub_group(State x) {
  const State state = {sub_group_reduce_add(x.small), sub_group_reduce_add(x.middling),
                       sub_group_reduce_add(x.large)};
  return state;
}
#endif

// A NaN is middling.
FUNCTION State absorb_part(State state, Real x) {
  const Real small = fabs(x) < SMALL_BELOW ? x : 0, large = fabs(x) > LARGE_ABOVE ? x : 0;
  const Real middling = (fabs(x) < SMALL_BELOW) | (fabs(x) > LARGE_ABOVE) ? 0 : x;
  state.small += (small * SMALL_SCALE) * (small * SMALL_SCALE);
  state.middling += middling * middling;
  state.large += (large * LARGE_SCALE) * (large * LARGE_SCALE);
  return state;
}

FUNCTION State absorb(State state, Value a, Index index) {
  state = absorb_part(state, real_part(a));
  return IS_COMPLEX ? absorb_part(state, imaginary_part(a)) : state;
}

// A CPU cannot sort numbers as fast as it reads them. So it first takes all for middling, and goes
// back only if the sum shows that a square may have overflowed, or that lost ones would matter.
FUNCTION State absorb_hastily(State state, Value a) {
  state.middling += real_part(a) * real_part(a);
  if (IS_COMPLEX) state.middling += imaginary_part(a) * imaginary_part(a);
  return state;
}

FUNCTION bool is_sound(State hasty) {
  return hasty.middling >= SMALL_BELOW && hasty.middling <= LARGE_ABOVE * LARGE_ABOVE;
}

FUNCTION Real norm_of(State state) {
  if (state.large > 0) {
    return sqrt(state.large + state.middling * LARGE_SCALE * LARGE_SCALE) * (1 / LARGE_SCALE);
  }
  if (state.middling == 0) return sqrt(state.small) * (1 / SMALL_SCALE);
  return sqrt(state.middling + state.small * (1 / SMALL_SCALE) * (1 / SMALL_SCALE));
}

FUNCTION Value value_of(State state) { return from_real(norm_of(state)); }
