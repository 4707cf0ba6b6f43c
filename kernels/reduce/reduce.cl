// Reduces a vector to one number. Each group takes a slice; if there are several, they leave their
// states in scratch memory for a second launch of one group. Its rules are in src/families/reduce.

#include "common/prelude.h"
#include "common/chunk.h"
#include "common/run.h"
#include "common/strip.h"
#include "common/sub_group.h"
#include "generated/formulas.h"

// FOLD is one of these; as Fold on the host.
#define SUM 0
#define NORM 1
#define INDEX_OF_MAXIMUM 2

#if FOLD == INDEX_OF_MAXIMUM
#include "reduce/extreme.h"
#elif FOLD == NORM
#include "reduce/norm.h"
#else
#include "reduce/sum.h"
#endif

#define RUN_PITCH (GROUP_SIZE * RUN)
#define STEP (ITEM_RUNS * RUN_PITCH)
// Sums start afresh this often, so that their rounding errors stay small on any length.
#define STRETCH (512 * RUN_PITCH)

#define PLACE(x, access, index) (operands.x + (index)*stride_for(access, sizes.x.row_stride))

FUNCTION Value term_at(const Sizes sizes, const Operands operands, long index) {
  Inputs in = inputs_with(zero());
#define LOAD_INPUT(x, type, access, is_shared) \
  if (needs_##x(operands)) in.x = load_value(type, PLACE(x, access, index), 0);
  FOR_EACH_INPUT(LOAD_INPUT)
  return term(sizes, operands, in, false);
}

#if STRIP_WIDTH > 1
#include "reduce/sum_strips.h"
#endif

FUNCTION State absorb_term(State state, Value x, Index index, const bool hasty) {
#if FOLD == NORM
  if (hasty) return absorb_hastily(state, x);
#endif
  return absorb(state, x, index);
}

// The item's share of the elements from `first` to `end`.
FUNCTION State reduce_stretch(const Sizes sizes, const Operands operands, long first, long end,
                              const bool hasty) {
  // A state for each element of a run, so that a CPU can keep them in vectors.
  State lanes[RUN];
#pragma unroll
  for (int r = 0; r < RUN; ++r) lanes[r] = empty_state();

  long at = first + item_index() * RUN;
#pragma unroll 1
  for (; at + (STEP - RUN_PITCH + RUN) <= end; at += STEP) {
#define DECLARE_RUNS(x, type, access, is_shared) Value x##_runs[ITEM_RUNS][RUN];
#define LOAD_RUN(x, type, access, is_shared) \
  load_run(type, access, PLACE(x, access, at + i * RUN_PITCH), sizes.x.row_stride, x##_runs[i]);
#define TAKE(x, type, access, is_shared) in.x = x##_runs[i][r];
    FOR_EACH_INPUT(DECLARE_RUNS)
#pragma unroll
    for (int i = 0; i < ITEM_RUNS; ++i) {
      FOR_EACH_INPUT(LOAD_RUN)
    }
#pragma unroll
    for (int element = 0; element < ITEM_RUNS * RUN; ++element) {
      const int i = element / RUN, r = element % RUN;
      Inputs in = inputs_with(zero());
      FOR_EACH_INPUT(TAKE)
      lanes[r] = absorb_term(lanes[r], term(sizes, operands, in, false),
                             (Index)at + (i * RUN_PITCH + r), hasty);
    }
  }

  State state = empty_state();
#pragma unroll 1
  for (; at < end; at += RUN_PITCH) {
#pragma unroll 1
    for (long i = at; i < min(at + RUN, end); ++i) {
      state = absorb_term(state, term_at(sizes, operands, i), i, hasty);
    }
  }
#if GROUP_SIZE == 1
  // Through memory, or the compiler would not see that the lanes belong together.
  State spilt[RUN];
#pragma unroll
  for (int r = 0; r < RUN; ++r) spilt[r] = lanes[r];
#pragma unroll 1
  for (int r = 0; r < RUN; ++r) state = joined(state, spilt[r]);
#else
#pragma unroll
  for (int r = 0; r < RUN; ++r) state = joined(state, lanes[r]);
#endif
  return state;
}

KERNEL reduce(KERNEL_PARAMETERS) {
  DECLARE_LOCAL_MEMORY(local_memory);
  LOCAL State* states = (LOCAL State*)local_memory;
  GLOBAL State* partials = (GLOBAL State*)scratch;
  const bool is_second = sizes.slice == 0;

  await_earlier_kernels();
  const Operands operands = OPERANDS_AT(0);
  State state = empty_state();
  const long first = group_index() * sizes.slice, end = min(first + sizes.slice, sizes.m);
#pragma unroll 1
  for (long at = first; at < end; at += STRETCH) {
#if FOLD == NORM && GROUP_SIZE == 1
    const State hasty = reduce_stretch(sizes, operands, at, min(at + STRETCH, end), true);
    if (is_sound(hasty)) {
      state = joined(state, hasty);
      continue;
    }
#endif
#if STRIP_WIDTH > 1
    state = joined(state, sum_strips(sizes, operands, at, min(at + STRETCH, end)));
#else
    state = joined(state, reduce_stretch(sizes, operands, at, min(at + STRETCH, end), false));
#endif
  }
#pragma unroll 4
  for (int i = item_index(); i < (is_second ? (int)sizes.slices : 0); i += GROUP_SIZE) {
    state = joined(state, partials[i]);
  }

#if HAS_SUB_GROUPS
  state = joined_in_sub_group(state);
  if (get_sub_group_local_id() == 0) states[get_sub_group_id()] = state;
  group_barrier();
  if (item_index() != 0) return;
  state = states[0];
  for (uint i = 1; i < get_num_sub_groups(); ++i) state = joined(state, states[i]);
#elif GROUP_SIZE > 1
#define TEAM (GROUP_SIZE < 16 ? GROUP_SIZE : 16)
  states[item_index()] = state;
  group_barrier();
  if (item_index() < TEAM) {
    for (int i = item_index() + TEAM; i < GROUP_SIZE; i += TEAM) state = joined(state, states[i]);
    states[item_index()] = state;
  }
  group_barrier();
  if (item_index() != 0) return;
  for (int i = 1; i < TEAM; ++i) state = joined(state, states[i]);
#endif
  if (is_second || sizes.slices == 1) {
#if FOLD == INDEX_OF_MAXIMUM
    *operands.c = sizes.m > 0 ? index_of(state, term_at(sizes, operands, 0)) : -1;
#else
    const Inputs in = inputs_with(value_of(state));
    store_value(RESULT_TYPE, operands.c, 0, epilogue(sizes, operands, in, false));
#endif
  } else {
    partials[group_index()] = state;
  }
}
