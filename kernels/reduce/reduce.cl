// Reduces a vector to one number. Each group takes a slice; if there are several, they leave their
// states in scratch memory for a second launch of one group. Its rules are in families/reduce.cpp.

#include "common/types.h"
#include "common/arguments.h"
#include "common/arithmetic.h"
#include "common/chunk.h"
#include "common/matmul.h"
#include "common/run.h"
#if SIGN
#include "reduce/extreme.h"
#elif IS_NORM
#include "reduce/norm.h"
#else
#include "reduce/sum.h"
#endif

#define RUN_PITCH (GROUP_SIZE * RUN)
#define STEP (ITEM_RUNS * RUN_PITCH)
// Sums start afresh this often, so that their rounding errors stay small on any length.
#define STRETCH (512 * RUN_PITCH)

typedef struct {
  MatMulSizes shape;
  long a_conjugated, b_conjugated;
  long slice;  // Elements for each group; 0 in the second launch.
  long slices;
} Sizes;

#if STRIP_WIDTH > 1
#include "reduce/sum_strips.h"
#endif

FUNCTION State absorb_pair(const Sizes sizes, State state, Value a, Value b, Index index,
                           const bool hasty) {
#if IS_NORM
  if (hasty) return absorb_hastily(state, a);
#endif
  return absorb(state, conjugate_if(sizes.a_conjugated, a), conjugate_if(sizes.b_conjugated, b),
                index);
}

// The item's share of the elements from `first` to `end`.
FUNCTION State reduce_stretch(const Sizes sizes, const Product product, long first, long end,
                              const bool hasty) {
  const long a_stride = stride_for(A_ACCESS, sizes.shape.a.row);
  const long b_stride = stride_for(B_ACCESS, sizes.shape.b.row);
  // A state for each element of a run, so that a CPU can keep them in vectors.
  State lanes[RUN];
#pragma unroll
  for (int r = 0; r < RUN; ++r) lanes[r] = empty_state();

  long at = first + item_index() * RUN;
#pragma unroll 1
  for (; at + (STEP - RUN_PITCH + RUN) <= end; at += STEP) {
    Value as[ITEM_RUNS][RUN], bs[ITEM_RUNS][RUN];
#pragma unroll
    for (int i = 0; i < ITEM_RUNS; ++i) {
      load_run(A_ACCESS, product.a + (at + i * RUN_PITCH) * a_stride, a_stride, as[i]);
      if (READS_B) load_run(B_ACCESS, product.b + (at + i * RUN_PITCH) * b_stride, b_stride, bs[i]);
    }
#pragma unroll
    for (int element = 0; element < ITEM_RUNS * RUN; ++element) {
      const int i = element / RUN, r = element % RUN;
      lanes[r] = absorb_pair(sizes, lanes[r], as[i][r], READS_B ? bs[i][r] : zero(),
                             (Index)at + (i * RUN_PITCH + r), hasty);
    }
  }

  State state = empty_state();
#pragma unroll 1
  for (; at < end; at += RUN_PITCH) {
#pragma unroll 1
    for (long i = at; i < min(at + RUN, end); ++i) {
      state = absorb_pair(sizes, state, from_input(product.a[i * a_stride]),
                          READS_B ? from_input(product.b[i * b_stride]) : zero(), i, hasty);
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
  Product product = product_at(0, sizes.shape, CALL_ARGUMENTS);
  product.k = sizes.shape.m;
  State state = empty_state();
  const long first = group_index() * sizes.slice, end = min(first + sizes.slice, sizes.shape.m);
#pragma unroll 1
  for (long at = first; at < end; at += STRETCH) {
#if IS_NORM && GROUP_SIZE == 1
    const State hasty = reduce_stretch(sizes, product, at, min(at + STRETCH, end), true);
    if (is_sound(hasty)) {
      state = joined(state, hasty);
      continue;
    }
#endif
#if STRIP_WIDTH > 1
    state = joined(state, sum_strips(sizes, product, at, min(at + STRETCH, end)));
#else
    state = joined(state, reduce_stretch(sizes, product, at, min(at + STRETCH, end), false));
#endif
  }
#pragma unroll 4
  for (int i = item_index(); i < (is_second ? (int)sizes.slices : 0); i += GROUP_SIZE) {
    state = joined(state, partials[i]);
  }

#if GROUP_SIZE > 1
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
    write_result(state, product, c, call.c_offset);
  } else {
    partials[group_index()] = state;
  }
}
