// The calls of AMD's and Intel's matrix instructions. Their shapes and lane maps are in
// src/families/matmul/instructions.cpp.
//
// MULTIPLY_ADD(a, b, sums) takes a lane's arrays of Words, and a vector of its A_RUN sums.

#define WORDS2(w) (uint2)(w[0], w[1])
#define WORDS4(w) (uint4)(w[0], w[1], w[2], w[3])
#define WORDS8(w) (uint8)(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7])

#define WMMA(name, type, words, a, b, sums) \
  __builtin_amdgcn_wmma_##name(as_##type(words(a)), as_##type(words(b)), sums)
#define SIGNED_WMMA(name, type, words, a, b, sums) \
  __builtin_amdgcn_wmma_##name(true, as_##type(words(a)), true, as_##type(words(b)), sums, false)
#define MFMA(name, a, b, sums) __builtin_amdgcn_mfma_##name(a, b, sums, 0, 0, 0)
// In sub-groups of 16, a lane has only half a word of each row of a.
#define DPAS(name, type, a, b, sums) \
  intel_sub_group_##name(convert_##type(as_int8(WORDS8(a))), as_int8(WORDS8(b)), sums)

#if WMMA_F16
#define MULTIPLY_ADD(a, b, sums) WMMA(f32_16x16x16_f16_w32, half16, WORDS8, a, b, sums)
#elif WMMA_BF16
#define MULTIPLY_ADD(a, b, sums) WMMA(f32_16x16x16_bf16_w32, short16, WORDS8, a, b, sums)
#elif WMMA_I8
#define MULTIPLY_ADD(a, b, sums) SIGNED_WMMA(i32_16x16x16_iu8_w32, int4, WORDS4, a, b, sums)
#elif WMMA12_F16
#define MULTIPLY_ADD(a, b, sums) WMMA(f32_16x16x16_f16_w32_gfx12, half8, WORDS4, a, b, sums)
#elif WMMA12_BF16
#define MULTIPLY_ADD(a, b, sums) WMMA(f32_16x16x16_bf16_w32_gfx12, short8, WORDS4, a, b, sums)
#elif WMMA12_I8
#define MULTIPLY_ADD(a, b, sums) SIGNED_WMMA(i32_16x16x16_iu8_w32_gfx12, int2, WORDS2, a, b, sums)
#elif MFMA_F16
#define MULTIPLY_ADD(a, b, sums) \
  MFMA(f32_16x16x16f16, as_half4(WORDS2(a)), as_half4(WORDS2(b)), sums)
#elif MFMA_BF16
#define MULTIPLY_ADD(a, b, sums) \
  MFMA(f32_16x16x16bf16_1k, as_short4(WORDS2(a)), as_short4(WORDS2(b)), sums)
#elif MFMA_BF16_K8
#define MULTIPLY_ADD(a, b, sums) MFMA(f32_16x16x8bf16, as_short2(a[0]), as_short2(b[0]), sums)
#elif MFMA_I8
#define MULTIPLY_ADD(a, b, sums) MFMA(i32_16x16x16i8, a[0], b[0], sums)
#elif MFMA_I8_K32
#define MULTIPLY_ADD(a, b, sums) MFMA(i32_16x16x32_i8, as_long(WORDS2(a)), as_long(WORDS2(b)), sums)
#elif MFMA_F32
#define MULTIPLY_ADD(a, b, sums) MFMA(f32_16x16x4f32, a[0], b[0], sums)
#elif MFMA_F64
#define MULTIPLY_ADD(a, b, sums) MFMA(f64_16x16x4f64, a[0], b[0], sums)
#elif DPAS8_F16
#define MULTIPLY_ADD(a, b, sums) DPAS(f16_f16_matrix_mad_k16, int8, a, b, sums)
#elif DPAS8_BF16
#define MULTIPLY_ADD(a, b, sums) DPAS(bf16_bf16_matrix_mad_k16, int8, a, b, sums)
#elif DPAS8_I8
#define MULTIPLY_ADD(a, b, sums) DPAS(i8_i8_matrix_mad_k32, int8, a, b, sums)
#elif DPAS16_F16
#define MULTIPLY_ADD(a, b, sums) DPAS(f16_f16_matrix_mad_k16, short8, a, b, sums)
#elif DPAS16_BF16
#define MULTIPLY_ADD(a, b, sums) DPAS(bf16_bf16_matrix_mad_k16, short8, a, b, sums)
#elif DPAS16_I8
#define MULTIPLY_ADD(a, b, sums) DPAS(i8_i8_matrix_mad_k32, short8, a, b, sums)
#endif

typedef Real Sums __attribute__((ext_vector_type(A_RUN)));
