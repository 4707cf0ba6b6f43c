// The scales that a call gives beside its factors. Each function takes a line that lies within its
// factor, and a value of k.

#define SCALE_BLOCK 128

// A_SCALES and B_SCALES are 0 for a factor without any, or one of these.
#define OF_LINES 1  // They do not change along k.
#define OF_BLOCKS 2

FUNCTION float scale_of_a(const Sizes sizes, const Operands operands, Index row, Index k) {
#if A_SCALES
  return operands.a_scales[(row >> sizes.a_line_shift) * (Index)sizes.a_scales.row_stride +
                           k / SCALE_BLOCK * (Index)sizes.a_scales.col_stride];
#else
  return 1;
#endif
}

FUNCTION float scale_of_b(const Sizes sizes, const Operands operands, Index col, Index k) {
#if B_SCALES
  return operands.b_scales[(col >> sizes.b_line_shift) * (Index)sizes.b_scales.col_stride +
                           k / SCALE_BLOCK * (Index)sizes.b_scales.row_stride];
#else
  return 1;
#endif
}
