// The sum of sum.h on a CPU, over adjacent elements.

#include "common/cpu_hints.h"
#include "common/strip_access.h"

#define COUNT_INPUT(x, type, access, is_shared) +1
// Not a macro, since FOR_EACH_INPUT does not expand within itself.
enum { STREAMS = 0 FOR_EACH_INPUT(COUNT_INPUT) };

FUNCTION Strip terms_at(const Sizes sizes, const Operands operands, long at) {
  StripInputs in = {0};
#define LOAD_INPUT_STRIP(x, type, access, is_shared)                         \
  fetch_early((GLOBAL const char*)(operands.x + at) + AHEAD_BYTES(STREAMS)); \
  in.x = read_strip(type, operands.x + at, 1, STRIP_WIDTH);
  FOR_EACH_INPUT(LOAD_INPUT_STRIP)
  return term_strip(sizes, operands, in, false);
}

FUNCTION Value sum_strips(const Sizes sizes, const Operands operands, long at, long end) {
  Strip sums[ITEM_RUNS];
#pragma unroll
  for (int i = 0; i < ITEM_RUNS; ++i) sums[i] = 0;
#pragma unroll 1
  while (at + ITEM_RUNS * STRIP_WIDTH <= end) {
#pragma unroll
    for (int i = 0; i < ITEM_RUNS; ++i, at += STRIP_WIDTH) sums[i] += terms_at(sizes, operands, at);
  }
#pragma unroll 1
  for (; at + STRIP_WIDTH <= end; at += STRIP_WIDTH) sums[0] += terms_at(sizes, operands, at);
#pragma unroll
  for (int i = 1; i < ITEM_RUNS; ++i) sums[0] += sums[i];
  Value total = total_of(sums[0]);
#pragma unroll 1
  for (; at < end; ++at) total = add(total, term_at(sizes, operands, at));
  return total;
}
