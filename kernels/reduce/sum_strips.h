// The sums of sum.h on a CPU, over adjacent elements.

#include "common/cpu_hints.h"
#include "common/strip.h"
#include "common/strip_access.h"

FUNCTION Strip absorb_strip(const Sizes sizes, const Product product, Strip sum, long at,
                            int count) {
  fetch_early(product.a + (at + AHEAD(1 + READS_B)));
  const Strip a = strip_conjugate_if(sizes.a_conjugated, read_strip(product.a + at, 1, count));
  if (!READS_B) return sum + (OF_MAGNITUDES ? fabs(a) : a);
  fetch_early(product.b + (at + AHEAD(1 + READS_B)));
  const Strip b = strip_conjugate_if(sizes.b_conjugated, read_strip(product.b + at, 1, count));
  return strip_multiply_add(a, b, sum);
}

FUNCTION Value sum_strips(const Sizes sizes, const Product product, long at, long end) {
  Strip sums[ITEM_RUNS];
#pragma unroll
  for (int i = 0; i < ITEM_RUNS; ++i) sums[i] = 0;
#pragma unroll 1
  while (at + ITEM_RUNS * STRIP_WIDTH <= end) {
#pragma unroll
    for (int i = 0; i < ITEM_RUNS; ++i, at += STRIP_WIDTH) {
      sums[i] = absorb_strip(sizes, product, sums[i], at, STRIP_WIDTH);
    }
  }
#pragma unroll 1
  for (; at < end; at += STRIP_WIDTH) {
    sums[0] = absorb_strip(sizes, product, sums[0], at, min(end - at, (long)STRIP_WIDTH));
  }
#pragma unroll
  for (int i = 1; i < ITEM_RUNS; ++i) sums[0] += sums[i];
  const Value total = total_of(sums[0]);
  return OF_MAGNITUDES ? from_real(magnitude(total)) : total;
}
