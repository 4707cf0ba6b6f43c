// How the items of a team fold their parts of a line into one value.

// Each `fold` is a constant; as LineFolds::Fold on the host.
#define SUM 0
#define MAXIMUM 1
#define MINIMUM 2
#define INDEX_OF_MAXIMUM 3
#define INDEX_OF_MINIMUM 4

typedef struct {
  Value value;
#if FINDS_INDICES
  Index index;
#endif
} State;

FUNCTION State state_of(Value value, Index index) {
  State state;
  state.value = value;
#if FINDS_INDICES
  state.index = index;
#endif
  return state;
}

FUNCTION State empty_state(int fold) {
#if IS_INTEGER
  const Real highest = 0x7fffffffffffffffL, lowest = -highest - 1;
#else
  const Real highest = float_from_bits(0x7f800000), lowest = -highest;
#endif
  const bool rises = fold == MAXIMUM || fold == INDEX_OF_MAXIMUM;
  return state_of(from_real(fold == SUM ? 0 : (rises ? lowest : highest)),
                  (Index)(WIDE_INDEX ? 0x7fffffffffffffffL : 0x7fffffff));
}

// As in NumPy, a NaN beats every number, and the first of equals wins.
FUNCTION State joined(int fold, State x, State y) {
  if (fold == SUM) return state_of(add(x.value, y.value), 0);
  const Real first = real_part(x.value), second = real_part(y.value);
#if PTX_ARCHITECTURE >= 80 && VALUE_TYPE == F32
  float extreme;
  if (fold == MAXIMUM) asm("max.NaN.f32 %0, %1, %2;" : "=f"(extreme) : "f"(first), "f"(second));
  if (fold == MINIMUM) asm("min.NaN.f32 %0, %1, %2;" : "=f"(extreme) : "f"(first), "f"(second));
  if (fold < INDEX_OF_MAXIMUM) return state_of(extreme, 0);
#endif
  const bool rises = fold == MAXIMUM || fold == INDEX_OF_MAXIMUM;
  const bool beats =
      (rises ? second > first : second < first) || (second != second && first == first);
#if FINDS_INDICES
  const bool ties = first == second || (first != first && second != second);
  const Index index = beats || (ties && y.index < x.index) ? y.index : x.index;
#else
  const Index index = 0;
#endif
  return state_of(from_real(beats ? second : first), index);
}

// A team's members are neighbours, unless runs go across lines: then neighbours have other lines.
#define TEAMS (GROUP_SIZE / TEAM)
FUNCTION uint own_team(void) { return ACROSS ? item_index() % TEAMS : item_index() / TEAM; }
FUNCTION uint own_member(void) { return ACROSS ? item_index() / TEAMS : item_index() % TEAM; }

#define SHUFFLES \
  (PTX_ARCHITECTURE && VALUE_TYPE == F32 && !FINDS_INDICES && !ACROSS && GROUP_SIZE >= 32)

// Every item of the group calls this, and gets its team's fold.
FUNCTION State joined_in_team(int fold, State state, LOCAL State* shared) {
#if SHUFFLES
#pragma unroll
  for (int distance = SMALLER(TEAM, 32) / 2; distance > 0; distance /= 2) {
    State other;
    asm volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, -1;"
                 : "=f"(other.value)
                 : "f"(state.value), "r"(distance));
    state = joined(fold, state, other);
  }
#endif
#define SHARES (SHUFFLES ? TEAM / 32 : TEAM)
#if SHARES > 1
  // Many shares are first joined into a few.
#define FEW (SHARES <= 8 || SHUFFLES ? SHARES : (SHARES <= 64 ? 8 : 16))
  LOCAL State* own = shared + own_team();
  const uint share = own_member() / (TEAM / SHARES);
  group_barrier();
  if (own_member() % (TEAM / SHARES) == 0) own[share * TEAMS] = state;
  group_barrier();
#if FEW < SHARES
  if (share < FEW) {
    for (int i = 1; i < SHARES / FEW; ++i)
      state = joined(fold, state, own[(share + i * FEW) * TEAMS]);
    own[share * TEAMS] = state;
  }
  group_barrier();
#endif
  state = own[0];
#pragma unroll
  for (int i = 1; i < FEW; ++i) state = joined(fold, state, own[i * TEAMS]);
#endif
  return state;
}
