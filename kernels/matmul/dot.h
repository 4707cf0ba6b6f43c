// Multiply-adds on a Factor, which holds ATOM_K inputs that are neighbours along k. With more than
// one they are packed in a word, for an instruction that sums their products in 32 bits.

#if ATOM_K == 1

typedef Value Factor;

FUNCTION Factor zero_factor(void) { return zero(); }
FUNCTION Factor factor_in(Chunk chunk, int i) { return from_input(input_in(chunk, i)); }
FUNCTION Factor with_input(Factor factor, int k, Input input) { return from_input(input); }

FUNCTION Value add_product(Factor a, Factor b, Value sum) {
  return multiply_add(A_CONJUGATED ? conjugate(a) : a, B_CONJUGATED ? conjugate(b) : b, sum);
}

#else

#ifdef cl_arm_integer_dot_product_int8
#pragma OPENCL EXTENSION cl_arm_integer_dot_product_int8 : enable
#endif

typedef uint Factor;

FUNCTION Factor zero_factor(void) { return 0; }
FUNCTION Factor factor_in(Chunk chunk, int i) { return word_in(chunk, i); }
FUNCTION Factor with_input(Factor factor, int k, Input input) {
  return with_packed_input(factor, k, input);
}

FUNCTION Value add_product(Factor a, Factor b, Value sum) {
#if AMD_DOT2_F16 && !EMULATES
  return __builtin_amdgcn_fdot2(as_half2(a), as_half2(b), sum, false);
#elif AMD_DOT4_I8 && !EMULATES
  return __builtin_amdgcn_sdot4(a, b, sum, false);
#elif OPENCL_DOT4_I8 && defined(__opencl_c_integer_dot_product_input_4x8bit_packed)
  return dot_4x8packed_ss_int(a, b) + sum;
#elif OPENCL_DOT4_I8 && defined(cl_arm_integer_dot_product_int8)
  return arm_dot(as_char4(a), as_char4(b)) + sum;
#else
#pragma unroll
  for (int k = 0; k < ATOM_K; ++k) {
    sum += from_input(packed_input_in(a, k)) * from_input(packed_input_in(b, k));
  }
  return sum;
#endif
}

#endif
