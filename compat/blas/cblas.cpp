// The C interface. It takes real scalars by value, and complex ones by address.

#include "compat/blas/level1.hpp"
#include "compat/blas/level2.hpp"
#include "compat/blas/level3.hpp"
#include "compat/blas/serve.hpp"

namespace temper::system_blas {

using enum Type;

template <Type kType>
using RealOf = std::conditional_t<is_double(kType), double, float>;
template <Type kType>
using ScalarOf = std::conditional_t<is_complex(kType), Input, RealOf<kType>>;

/// A value of one of CBLAS's enumerations, or whatever else the caller passed.
using Code = int;

// Each macro serves the routines that have one list of parameters.
// NOLINTBEGIN(bugprone-macro-parentheses): their arguments are types and names.

#define ROTG(name, type) \
  void name(Output a, Output b, Output c, Output s) { serve<rotg>(entry<#name, type>, a, b, c, s); }

#define ROTMG(name, type)                                                          \
  void name(Output d1, Output d2, Output x1, RealOf<type> y1, Output parameters) { \
    serve<rotmg>(entry<#name, type>, d1, d2, x1, y1, parameters);                  \
  }

#define ROT(name, type)                                                                      \
  void name(int n, Output x, int incx, Output y, int incy, RealOf<type> c, RealOf<type> s) { \
    serve<rot>(entry<#name, type>, n, x, incx, y, incy, c, s);                               \
  }

#define ROTM(name, type)                                                       \
  void name(int n, Output x, int incx, Output y, int incy, Input parameters) { \
    serve<rotm>(entry<#name, type>, n, x, incx, y, incy, parameters);          \
  }

#define SWAP(name, type)                                     \
  void name(int n, Output x, int incx, Output y, int incy) { \
    serve<swap>(entry<#name, type>, n, x, incx, y, incy);    \
  }

#define SCAL(name, type, routine, Alpha)                   \
  void name(int n, Alpha alpha, Output x, int incx) {      \
    serve<routine>(entry<#name, type>, n, alpha, x, incx); \
  }

#define COPY(name, type)                                    \
  void name(int n, Input x, int incx, Output y, int incy) { \
    serve<copy>(entry<#name, type>, n, x, incx, y, incy);   \
  }

#define AXPY(name, type)                                                          \
  void name(int n, ScalarOf<type> alpha, Input x, int incx, Output y, int incy) { \
    serve<axpy>(entry<#name, type>, n, alpha, x, incx, y, incy);                  \
  }

#define DOT(name, type, routine, Result)                                    \
  Result name(int n, Input x, int incx, Input y, int incy) {                \
    return serve<routine, Result>(entry<#name, type>, n, x, incx, y, incy); \
  }

#define DOT_SUB(name, type, routine)                                      \
  void name(int n, Input x, int incx, Input y, int incy, Output result) { \
    serve<routine>(entry<#name, type>, n, x, incx, y, incy, result);      \
  }

#define NRM2(name, type, routine, Result)                          \
  Result name(int n, Input x, int incx) {                          \
    return serve<routine, Result>(entry<#name, type>, n, x, incx); \
  }

#define GEMV(name, type)                                                                         \
  void name(Order order, Code op, int m, int n, ScalarOf<type> alpha, Input a, int lda, Input x, \
            int incx, ScalarOf<type> beta, Output y, int incy) {                                 \
    serve<gemv>(entry<#name, type>, order, op, m, n, alpha, a, lda, x, incx, beta, y, incy);     \
  }

#define GBMV(name, type)                                                                       \
  void name(Order order, Code op, int m, int n, int kl, int ku, ScalarOf<type> alpha, Input a, \
            int lda, Input x, int incx, ScalarOf<type> beta, Output y, int incy) {             \
    serve<gbmv>(entry<#name, type>, order, op, m, n, kl, ku, alpha, a, lda, x, incx, beta, y,  \
                incy);                                                                         \
  }

#define HEMV(name, type)                                                                    \
  void name(Order order, Code uplo, int n, ScalarOf<type> alpha, Input a, int lda, Input x, \
            int incx, ScalarOf<type> beta, Output y, int incy) {                            \
    serve<hemv>(entry<#name, type>, order, uplo, n, alpha, a, lda, x, incx, beta, y, incy); \
  }

#define HBMV(name, type)                                                                           \
  void name(Order order, Code uplo, int n, int k, ScalarOf<type> alpha, Input a, int lda, Input x, \
            int incx, ScalarOf<type> beta, Output y, int incy) {                                   \
    serve<hbmv>(entry<#name, type>, order, uplo, n, k, alpha, a, lda, x, incx, beta, y, incy);     \
  }

#define HPMV(name, type)                                                                     \
  void name(Order order, Code uplo, int n, ScalarOf<type> alpha, Input a, Input x, int incx, \
            ScalarOf<type> beta, Output y, int incy) {                                       \
    serve<hpmv>(entry<#name, type>, order, uplo, n, alpha, a, x, incx, beta, y, incy);       \
  }

#define TRMV(name, type, routine)                                                          \
  void name(Order order, Code uplo, Code op, Code diag, int n, Input a, int lda, Output x, \
            int incx) {                                                                    \
    serve<routine>(entry<#name, type>, order, uplo, op, diag, n, a, lda, x, incx);         \
  }

#define TBMV(name, type, routine)                                                                 \
  void name(Order order, Code uplo, Code op, Code diag, int n, int k, Input a, int lda, Output x, \
            int incx) {                                                                           \
    serve<routine>(entry<#name, type>, order, uplo, op, diag, n, k, a, lda, x, incx);             \
  }

#define TPMV(name, type, routine)                                                             \
  void name(Order order, Code uplo, Code op, Code diag, int n, Input a, Output x, int incx) { \
    serve<routine>(entry<#name, type>, order, uplo, op, diag, n, a, x, incx);                 \
  }

#define GER(name, type, routine)                                                                   \
  void name(Order order, int m, int n, ScalarOf<type> alpha, Input x, int incx, Input y, int incy, \
            Output a, int lda) {                                                                   \
    serve<routine>(entry<#name, type>, order, m, n, alpha, x, incx, y, incy, a, lda);              \
  }

#define HER(name, type)                                                                     \
  void name(Order order, Code uplo, int n, RealOf<type> alpha, Input x, int incx, Output a, \
            int lda) {                                                                      \
    serve<her>(entry<#name, type>, order, uplo, n, alpha, x, incx, a, lda);                 \
  }

#define HPR(name, type)                                                                       \
  void name(Order order, Code uplo, int n, RealOf<type> alpha, Input x, int incx, Output a) { \
    serve<hpr>(entry<#name, type>, order, uplo, n, alpha, x, incx, a);                        \
  }

#define HER2(name, type)                                                                     \
  void name(Order order, Code uplo, int n, ScalarOf<type> alpha, Input x, int incx, Input y, \
            int incy, Output a, int lda) {                                                   \
    serve<her2>(entry<#name, type>, order, uplo, n, alpha, x, incx, y, incy, a, lda);        \
  }

#define HPR2(name, type)                                                                     \
  void name(Order order, Code uplo, int n, ScalarOf<type> alpha, Input x, int incx, Input y, \
            int incy, Output a) {                                                            \
    serve<hpr2>(entry<#name, type>, order, uplo, n, alpha, x, incx, y, incy, a);             \
  }

#define GEMM(name, type)                                                                           \
  void name(Order order, Code op_a, Code op_b, int m, int n, int k, ScalarOf<type> alpha, Input a, \
            int lda, Input b, int ldb, ScalarOf<type> beta, Output c, int ldc) {                   \
    serve<gemm>(entry<#name, type>, order, op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c,    \
                ldc);                                                                              \
  }

#define GEMMTR(name, type)                                                                        \
  void name(Order order, Code uplo, Code op_a, Code op_b, int n, int k, ScalarOf<type> alpha,     \
            Input a, int lda, Input b, int ldb, ScalarOf<type> beta, Output c, int ldc) {         \
    serve<gemmtr>(entry<#name, type>, order, uplo, op_a, op_b, n, k, alpha, a, lda, b, ldb, beta, \
                  c, ldc);                                                                        \
  }

#define SYMM(name, type, routine)                                                               \
  void name(Order order, Code side, Code uplo, int m, int n, ScalarOf<type> alpha, Input a,     \
            int lda, Input b, int ldb, ScalarOf<type> beta, Output c, int ldc) {                \
    serve<routine>(entry<#name, type>, order, side, uplo, m, n, alpha, a, lda, b, ldb, beta, c, \
                   ldc);                                                                        \
  }

#define SYRK(name, type, routine, Factor)                                                   \
  void name(Order order, Code uplo, Code op, int n, int k, Factor alpha, Input a, int lda,  \
            Factor beta, Output c, int ldc) {                                               \
    serve<routine>(entry<#name, type>, order, uplo, op, n, k, alpha, a, lda, beta, c, ldc); \
  }

#define SYR2K(name, type, routine, Beta)                                                           \
  void name(Order order, Code uplo, Code op, int n, int k, ScalarOf<type> alpha, Input a, int lda, \
            Input b, int ldb, Beta beta, Output c, int ldc) {                                      \
    serve<routine>(entry<#name, type>, order, uplo, op, n, k, alpha, a, lda, b, ldb, beta, c,      \
                   ldc);                                                                           \
  }

#define TRMM(name, type, routine)                                                                 \
  void name(Order order, Code side, Code uplo, Code op, Code diag, int m, int n,                  \
            ScalarOf<type> alpha, Input a, int lda, Output b, int ldb) {                          \
    serve<routine>(entry<#name, type>, order, side, uplo, op, diag, m, n, alpha, a, lda, b, ldb); \
  }

// NOLINTEND(bugprone-macro-parentheses)

#pragma GCC visibility push(default)
extern "C" {

// clang-format off
ROTG(cblas_srotg, f32)    ROTG(cblas_drotg, f64)    ROTG(cblas_crotg, c32)  ROTG(cblas_zrotg, c64)
ROTMG(cblas_srotmg, f32)  ROTMG(cblas_drotmg, f64)
ROT(cblas_srot, f32)      ROT(cblas_drot, f64)      ROT(cblas_csrot, c32)   ROT(cblas_zdrot, c64)
ROTM(cblas_srotm, f32)    ROTM(cblas_drotm, f64)
SWAP(cblas_sswap, f32)    SWAP(cblas_dswap, f64)    SWAP(cblas_cswap, c32)  SWAP(cblas_zswap, c64)
COPY(cblas_scopy, f32)    COPY(cblas_dcopy, f64)    COPY(cblas_ccopy, c32)  COPY(cblas_zcopy, c64)
AXPY(cblas_saxpy, f32)    AXPY(cblas_daxpy, f64)    AXPY(cblas_caxpy, c32)  AXPY(cblas_zaxpy, c64)

SCAL(cblas_sscal, f32, scal, float)           SCAL(cblas_dscal, f64, scal, double)
SCAL(cblas_cscal, c32, scal, Input)           SCAL(cblas_zscal, c64, scal, Input)
SCAL(cblas_csscal, c32, scal_by_real, float)  SCAL(cblas_zdscal, c64, scal_by_real, double)

DOT(cblas_sdot, f32, dotu, float)             DOT(cblas_ddot, f64, dotu, double)
DOT(cblas_dsdot, f32, dsdot, double)
DOT_SUB(cblas_cdotu_sub, c32, dotu_sub)       DOT_SUB(cblas_zdotu_sub, c64, dotu_sub)
DOT_SUB(cblas_cdotc_sub, c32, dotc_sub)       DOT_SUB(cblas_zdotc_sub, c64, dotc_sub)

NRM2(cblas_snrm2, f32, nrm2, float)           NRM2(cblas_dnrm2, f64, nrm2, double)
NRM2(cblas_scnrm2, c32, nrm2, float)          NRM2(cblas_dznrm2, c64, nrm2, double)
NRM2(cblas_sasum, f32, asum, float)           NRM2(cblas_dasum, f64, asum, double)
NRM2(cblas_scasum, c32, asum, float)          NRM2(cblas_dzasum, c64, asum, double)
NRM2(cblas_isamax, f32, iamax, size_t)        NRM2(cblas_idamax, f64, iamax, size_t)
NRM2(cblas_icamax, c32, iamax, size_t)        NRM2(cblas_izamax, c64, iamax, size_t)

GEMV(cblas_sgemv, f32)  GEMV(cblas_dgemv, f64)  GEMV(cblas_cgemv, c32)  GEMV(cblas_zgemv, c64)
GBMV(cblas_sgbmv, f32)  GBMV(cblas_dgbmv, f64)  GBMV(cblas_cgbmv, c32)  GBMV(cblas_zgbmv, c64)
HEMV(cblas_ssymv, f32)  HEMV(cblas_dsymv, f64)  HEMV(cblas_chemv, c32)  HEMV(cblas_zhemv, c64)
HBMV(cblas_ssbmv, f32)  HBMV(cblas_dsbmv, f64)  HBMV(cblas_chbmv, c32)  HBMV(cblas_zhbmv, c64)
HPMV(cblas_sspmv, f32)  HPMV(cblas_dspmv, f64)  HPMV(cblas_chpmv, c32)  HPMV(cblas_zhpmv, c64)
HER(cblas_ssyr, f32)    HER(cblas_dsyr, f64)    HER(cblas_cher, c32)    HER(cblas_zher, c64)
HPR(cblas_sspr, f32)    HPR(cblas_dspr, f64)    HPR(cblas_chpr, c32)    HPR(cblas_zhpr, c64)
HER2(cblas_ssyr2, f32)  HER2(cblas_dsyr2, f64)  HER2(cblas_cher2, c32)  HER2(cblas_zher2, c64)
HPR2(cblas_sspr2, f32)  HPR2(cblas_dspr2, f64)  HPR2(cblas_chpr2, c32)  HPR2(cblas_zhpr2, c64)

TRMV(cblas_strmv, f32, trmv)  TRMV(cblas_dtrmv, f64, trmv)
TRMV(cblas_ctrmv, c32, trmv)  TRMV(cblas_ztrmv, c64, trmv)
TRMV(cblas_strsv, f32, trsv)  TRMV(cblas_dtrsv, f64, trsv)
TRMV(cblas_ctrsv, c32, trsv)  TRMV(cblas_ztrsv, c64, trsv)
TBMV(cblas_stbmv, f32, tbmv)  TBMV(cblas_dtbmv, f64, tbmv)
TBMV(cblas_ctbmv, c32, tbmv)  TBMV(cblas_ztbmv, c64, tbmv)
TBMV(cblas_stbsv, f32, tbsv)  TBMV(cblas_dtbsv, f64, tbsv)
TBMV(cblas_ctbsv, c32, tbsv)  TBMV(cblas_ztbsv, c64, tbsv)
TPMV(cblas_stpmv, f32, tpmv)  TPMV(cblas_dtpmv, f64, tpmv)
TPMV(cblas_ctpmv, c32, tpmv)  TPMV(cblas_ztpmv, c64, tpmv)
TPMV(cblas_stpsv, f32, tpsv)  TPMV(cblas_dtpsv, f64, tpsv)
TPMV(cblas_ctpsv, c32, tpsv)  TPMV(cblas_ztpsv, c64, tpsv)
GER(cblas_sger, f32, geru)    GER(cblas_dger, f64, geru)
GER(cblas_cgeru, c32, geru)   GER(cblas_zgeru, c64, geru)
GER(cblas_cgerc, c32, gerc)   GER(cblas_zgerc, c64, gerc)

GEMM(cblas_sgemm, f32)                  GEMM(cblas_dgemm, f64)
GEMM(cblas_cgemm, c32)                  GEMM(cblas_zgemm, c64)
GEMMTR(cblas_sgemmtr, f32)              GEMMTR(cblas_dgemmtr, f64)
GEMMTR(cblas_cgemmtr, c32)              GEMMTR(cblas_zgemmtr, c64)
SYMM(cblas_ssymm, f32, symm)            SYMM(cblas_dsymm, f64, symm)
SYMM(cblas_csymm, c32, symm)            SYMM(cblas_zsymm, c64, symm)
SYMM(cblas_chemm, c32, hemm)            SYMM(cblas_zhemm, c64, hemm)
SYRK(cblas_ssyrk, f32, syrk, float)     SYRK(cblas_dsyrk, f64, syrk, double)
SYRK(cblas_csyrk, c32, syrk, Input)     SYRK(cblas_zsyrk, c64, syrk, Input)
SYRK(cblas_cherk, c32, herk, float)     SYRK(cblas_zherk, c64, herk, double)
SYR2K(cblas_ssyr2k, f32, syr2k, float)  SYR2K(cblas_dsyr2k, f64, syr2k, double)
SYR2K(cblas_csyr2k, c32, syr2k, Input)  SYR2K(cblas_zsyr2k, c64, syr2k, Input)
SYR2K(cblas_cher2k, c32, her2k, float)  SYR2K(cblas_zher2k, c64, her2k, double)
TRMM(cblas_strmm, f32, trmm)            TRMM(cblas_dtrmm, f64, trmm)
TRMM(cblas_ctrmm, c32, trmm)            TRMM(cblas_ztrmm, c64, trmm)
TRMM(cblas_strsm, f32, trsm)            TRMM(cblas_dtrsm, f64, trsm)
TRMM(cblas_ctrsm, c32, trsm)            TRMM(cblas_ztrsm, c64, trsm)

float cblas_sdsdot(int n, float addend, Input x, int incx, Input y, int incy) {
  return serve<sdsdot, float>(entry<"cblas_sdsdot", f32>, n, addend, x, incx, y, incy);
}
// clang-format on
}
#pragma GCC visibility pop

}  // namespace temper::system_blas
