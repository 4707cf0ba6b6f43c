/* The functions that the face takes. Whoever includes this defines FUNCTION(name, the count of its
 * arguments, the routine that serves it, its element type, its form).
 *
 * All arguments are integers or pointers, so the preloaded library passes them on as words. */

/* clang-format off */
#define AND_64(name, count, routine, type, form) \
  FUNCTION(name, count, routine, type, form) FUNCTION(name##_64, count, routine, type, form)
#define FOR_TYPES(s, d, c, z, count, routine, form) \
  AND_64(cublas##s, count, routine, f32, form) AND_64(cublas##d, count, routine, f64, form) \
  AND_64(cublas##c, count, routine, c32, form) AND_64(cublas##z, count, routine, c64, form)
#define SDCZ(name, count, routine, form) \
  FOR_TYPES(S##name, D##name, C##name, Z##name, count, routine, form)

SDCZ(axpy_v2, 7, axpy, plain)
SDCZ(copy_v2, 6, copy, plain)
SDCZ(scal_v2, 5, scal, plain)
SDCZ(swap_v2, 6, swap, plain)
FOR_TYPES(Sdot_v2, Ddot_v2, Cdotu_v2, Zdotu_v2, 7, dot, plain)
AND_64(cublasCdotc_v2, 7, dot, c32, hermitian)
AND_64(cublasZdotc_v2, 7, dot, c64, hermitian)
FOR_TYPES(Snrm2_v2, Dnrm2_v2, Scnrm2_v2, Dznrm2_v2, 5, nrm2, plain)
FOR_TYPES(Sasum_v2, Dasum_v2, Scasum_v2, Dzasum_v2, 5, asum, plain)
FOR_TYPES(Isamax_v2, Idamax_v2, Icamax_v2, Izamax_v2, 5, iamax, plain)
FOR_TYPES(Isamin_v2, Idamin_v2, Icamin_v2, Izamin_v2, 5, iamin, plain)

SDCZ(gemv_v2, 12, gemv, plain)
SDCZ(syrk_v2, 11, syrk, plain)
AND_64(cublasCherk_v2, 11, syrk, c32, hermitian)
AND_64(cublasZherk_v2, 11, syrk, c64, hermitian)
SDCZ(trsm_v2, 12, trsm, plain)

SDCZ(gemm_v2, 14, gemm, plain)
SDCZ(gemmBatched, 15, gemm, by_pointers)
SDCZ(gemmStridedBatched, 18, gemm, strided)
AND_64(cublasHgemm, 14, gemm, f16, plain)
AND_64(cublasHgemmBatched, 15, gemm, f16, by_pointers)
AND_64(cublasHgemmStridedBatched, 18, gemm, f16, strided)
AND_64(cublasSgemmEx, 17, gemm_with_types, f32, plain)
AND_64(cublasCgemmEx, 17, gemm_with_types, c32, plain)
AND_64(cublasGemmEx, 19, gemm_ex, f32, plain)
AND_64(cublasGemmBatchedEx, 20, gemm_ex, f32, by_pointers)
AND_64(cublasGemmStridedBatchedEx, 23, gemm_ex, f32, strided)
FUNCTION(cublasLtMatmul, 16, lt_matmul, f32, plain)

/* cuBLAS does not tell a handle's workspace, so these are watched on their way to it. */
FUNCTION(cublasSetWorkspace_v2, 3, note_workspace, f32, watched)
FUNCTION(cublasSetStream_v2, 2, forget_workspace, f32, watched)
FUNCTION(cublasDestroy_v2, 1, forget_workspace, f32, watched)
/* clang-format on */

#undef SDCZ
#undef FOR_TYPES
#undef AND_64
