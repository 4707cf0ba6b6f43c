// Compares the matrices with the repeating table, which holds an expected value and a tolerance for
// each element. Each item reports two floats: its largest error, and how many were too large.

#include "verify/trial.h"

FUNCTION Real larger(Real x, Real y) { return x > y || x != x ? x : y; }  // Keeps a NaN.
FUNCTION Real gap(Real x, Real y) { return x > y ? x - y : y - x; }

KERNEL trial_compare(KERNEL_PARAMETERS) {
  await_earlier_kernels();
  const Operands operands = OPERANDS_AT(0);
  Real worst = 0;
  float wrong = 0;
  for (long index = group_index(); index < line_count(sizes); index += sizes.groups) {
    const Line line = line_at(sizes, index);
    for (long row = line.row + item_index(); row < line.end; row += GROUP_SIZE) {
      const Value actual = from_input(operands.matrices[offset_of(sizes, line, row)]);
      GLOBAL const Value* entry = operands.table + 2 * table_offset_of(sizes, line, row);
#if IS_COMPLEX
      const Real imaginary = sizes.matrices.hermitian && row == line.col ? 0 : entry[0].im;
      const Real error = larger(gap(actual.re, entry[0].re), gap(actual.im, imaginary));
      const Real tolerance = entry[1].re;
#else
      const Real error = gap(actual, entry[0]);
      const Real tolerance = entry[1];
#endif
      if (tolerance < 0) continue;  // Any value would be right.
      worst = larger(worst, error);
      if (!(error >= 0 && error <= tolerance)) wrong += 1;  // An integer gap can wrap below zero.
    }
  }
  GLOBAL float* report = operands.reports + 2 * (group_index() * GROUP_SIZE + item_index());
  report[0] = worst;
  report[1] = wrong;
}
