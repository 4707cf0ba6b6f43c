// Compares a with the repeating table b, which holds an expected value and a tolerance for each
// element. Each item writes two floats to c: its largest error, and how many were too large.

#include "verify/trial.h"

FUNCTION Real larger(Real x, Real y) { return x > y || x != x ? x : y; }  // Keeps a NaN.
FUNCTION Real gap(Real x, Real y) { return x > y ? x - y : y - x; }

KERNEL trial_compare(KERNEL_PARAMETERS) {
  await_earlier_kernels();
  Real worst = 0;
  float wrong = 0;
  for (long index = group_index(); index < line_count(sizes); index += sizes.groups) {
    const Line line = line_at(sizes, index);
    for (long row = line.row + item_index(); row < line.end; row += GROUP_SIZE) {
      const Value actual = from_input(a[call.a_offset + offset_of(sizes, line, row)]);
      GLOBAL const Value* entry = (GLOBAL const Value*)b + 2 * table_offset_of(sizes, line, row);
#if IS_COMPLEX
      const Real error = larger(gap(actual.re, entry[0].re), gap(actual.im, entry[0].im));
      const Real tolerance = entry[1].re;
#else
      const Real error = gap(actual, entry[0]);
      const Real tolerance = entry[1];
#endif
      worst = larger(worst, error);
      if (!(error >= 0 && error <= tolerance)) wrong += 1;  // An integer gap can wrap below zero.
    }
  }
  GLOBAL float* report = (GLOBAL float*)c + 2 * (group_index() * GROUP_SIZE + item_index());
  report[0] = worst;
  report[1] = wrong;
}
