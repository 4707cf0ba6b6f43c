// The reductions that add up one term for each element: dot, sum and asum.

#if SUMS_IN_F64
typedef double State;
FUNCTION State empty_state(void) { return 0; }
FUNCTION State joined(State x, State y) { return x + y; }
FUNCTION State absorb(State sum, Value a, Value b, Index index) { return (double)a * b + sum; }
#else
typedef Value State;
FUNCTION State empty_state(void) { return zero(); }
FUNCTION State joined(State x, State y) { return add(x, y); }
FUNCTION State absorb(State sum, Value a, Value b, Index index) {
  if (READS_B) return multiply_add(a, b, sum);
  return add(sum, OF_MAGNITUDES ? from_real(magnitude(a)) : a);
}
#endif

FUNCTION void write_result(State sum, const Product product, GLOBAL Output* c, long offset) {
#if SUMS_IN_F64 && OUTPUT_TYPE == F64
  ((GLOBAL double*)c)[offset] = sum;
#elif SUMS_IN_F64
  c[offset] = sum + product.alpha;
#elif OF_MAGNITUDES && IS_COMPLEX
  ((GLOBAL Real*)c)[offset] = sum.re;
#else
  c[offset] = to_output(sum);
#endif
}
