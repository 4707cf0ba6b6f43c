// The Fortran interface, as gfortran calls it. The hidden lengths of letters are not needed.

#include "compat/blas/level1.hpp"
#include "compat/blas/level2.hpp"
#include "compat/blas/level3.hpp"
#include "compat/blas/serve.hpp"

namespace temper::system_blas {

using enum Type;
using Int = const int*;
using Letter = const char*;
// Unlike std::complex, these are returned as Fortran's are on every processor.
using Complex32 = __complex__ float;
using Complex64 = __complex__ double;

// Each macro serves the routines that have one list of parameters.
// NOLINTBEGIN(bugprone-macro-parentheses): their arguments are types and names.

#define ROTG(name, type) \
  void name(Output a, Output b, Output c, Output s) { serve<rotg>(entry<#name, type>, a, b, c, s); }

#define ROTMG(name, type)                                                   \
  void name(Output d1, Output d2, Output x1, Input y1, Output parameters) { \
    serve<rotmg>(entry<#name, type>, d1, d2, x1, y1, parameters);           \
  }

#define ROT(name, type)                                                        \
  void name(Int n, Output x, Int incx, Output y, Int incy, Input c, Input s) { \
    serve<rot>(entry<#name, type>, n, x, incx, y, incy, c, s);                 \
  }

#define ROTM(name, type)                                                       \
  void name(Int n, Output x, Int incx, Output y, Int incy, Input parameters) { \
    serve<rotm>(entry<#name, type>, n, x, incx, y, incy, parameters);          \
  }

#define SWAP(name, type)                                     \
  void name(Int n, Output x, Int incx, Output y, Int incy) { \
    serve<swap>(entry<#name, type>, n, x, incx, y, incy);    \
  }

#define SCAL(name, type, routine)                          \
  void name(Int n, Input alpha, Output x, Int incx) {      \
    serve<routine>(entry<#name, type>, n, alpha, x, incx); \
  }

#define COPY(name, type)                                    \
  void name(Int n, Input x, Int incx, Output y, Int incy) { \
    serve<copy>(entry<#name, type>, n, x, incx, y, incy);   \
  }

#define AXPY(name, type)                                                 \
  void name(Int n, Input alpha, Input x, Int incx, Output y, Int incy) { \
    serve<axpy>(entry<#name, type>, n, alpha, x, incx, y, incy);         \
  }

// The reference CBLAS cannot take a Fortran function's result, so each is a subroutine too.

#define DOT(name, subroutine, type, routine, Result)                             \
  Result name(Int n, Input x, Int incx, Input y, Int incy) {                     \
    return serve<routine, Result>(entry<#name, type>, n, x, incx, y, incy);      \
  }                                                                              \
  void subroutine(Int n, Input x, Int incx, Input y, Int incy, Result* result) { \
    *result = name(n, x, incx, y, incy);                                         \
  }

#define NRM2(name, subroutine, type, routine, Result)              \
  Result name(Int n, Input x, Int incx) {                          \
    return serve<routine, Result>(entry<#name, type>, n, x, incx); \
  }                                                                \
  void subroutine(Int n, Input x, Int incx, Result* result) { *result = name(n, x, incx); }

#define GEMV(name, type)                                                                           \
  void name(Letter op, Int m, Int n, Input alpha, Input a, Int lda, Input x, Int incx, Input beta, \
            Output y, Int incy) {                                                                  \
    serve<gemv>(entry<#name, type>, op, m, n, alpha, a, lda, x, incx, beta, y, incy);              \
  }

#define GBMV(name, type)                                                                      \
  void name(Letter op, Int m, Int n, Int kl, Int ku, Input alpha, Input a, Int lda, Input x,  \
            Int incx, Input beta, Output y, Int incy) {                                       \
    serve<gbmv>(entry<#name, type>, op, m, n, kl, ku, alpha, a, lda, x, incx, beta, y, incy); \
  }

#define HEMV(name, type)                                                                      \
  void name(Letter uplo, Int n, Input alpha, Input a, Int lda, Input x, Int incx, Input beta, \
            Output y, Int incy) {                                                             \
    serve<hemv>(entry<#name, type>, uplo, n, alpha, a, lda, x, incx, beta, y, incy);          \
  }

#define HBMV(name, type)                                                                 \
  void name(Letter uplo, Int n, Int k, Input alpha, Input a, Int lda, Input x, Int incx, \
            Input beta, Output y, Int incy) {                                            \
    serve<hbmv>(entry<#name, type>, uplo, n, k, alpha, a, lda, x, incx, beta, y, incy);  \
  }

#define HPMV(name, type)                                                                       \
  void name(Letter uplo, Int n, Input alpha, Input a, Input x, Int incx, Input beta, Output y, \
            Int incy) {                                                                        \
    serve<hpmv>(entry<#name, type>, uplo, n, alpha, a, x, incx, beta, y, incy);                \
  }

#define TRMV(name, type, routine)                                                               \
  void name(Letter uplo, Letter op, Letter diag, Int n, Input a, Int lda, Output x, Int incx) { \
    serve<routine>(entry<#name, type>, uplo, op, diag, n, a, lda, x, incx);                     \
  }

#define TBMV(name, type, routine)                                                          \
  void name(Letter uplo, Letter op, Letter diag, Int n, Int k, Input a, Int lda, Output x, \
            Int incx) {                                                                    \
    serve<routine>(entry<#name, type>, uplo, op, diag, n, k, a, lda, x, incx);             \
  }

#define TPMV(name, type, routine)                                                      \
  void name(Letter uplo, Letter op, Letter diag, Int n, Input a, Output x, Int incx) { \
    serve<routine>(entry<#name, type>, uplo, op, diag, n, a, x, incx);                 \
  }

#define GER(name, type, routine)                                                                  \
  void name(Int m, Int n, Input alpha, Input x, Int incx, Input y, Int incy, Output a, Int lda) { \
    serve<routine>(entry<#name, type>, m, n, alpha, x, incx, y, incy, a, lda);                    \
  }

#define HER(name, type)                                                              \
  void name(Letter uplo, Int n, Input alpha, Input x, Int incx, Output a, Int lda) { \
    serve<her>(entry<#name, type>, uplo, n, alpha, x, incx, a, lda);                 \
  }

#define HPR(name, type)                                                     \
  void name(Letter uplo, Int n, Input alpha, Input x, Int incx, Output a) { \
    serve<hpr>(entry<#name, type>, uplo, n, alpha, x, incx, a);             \
  }

#define HER2(name, type)                                                                     \
  void name(Letter uplo, Int n, Input alpha, Input x, Int incx, Input y, Int incy, Output a, \
            Int lda) {                                                                       \
    serve<her2>(entry<#name, type>, uplo, n, alpha, x, incx, y, incy, a, lda);               \
  }

#define HPR2(name, type)                                                                       \
  void name(Letter uplo, Int n, Input alpha, Input x, Int incx, Input y, Int incy, Output a) { \
    serve<hpr2>(entry<#name, type>, uplo, n, alpha, x, incx, y, incy, a);                      \
  }

#define GEMM(name, type)                                                                           \
  void name(Letter op_a, Letter op_b, Int m, Int n, Int k, Input alpha, Input a, Int lda, Input b, \
            Int ldb, Input beta, Output c, Int ldc) {                                              \
    serve<gemm>(entry<#name, type>, op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);     \
  }

#define GEMMTR(name, type)                                                                      \
  void name(Letter uplo, Letter op_a, Letter op_b, Int n, Int k, Input alpha, Input a, Int lda, \
            Input b, Int ldb, Input beta, Output c, Int ldc) {                                  \
    serve<gemmtr>(entry<#name, type>, uplo, op_a, op_b, n, k, alpha, a, lda, b, ldb, beta, c,   \
                  ldc);                                                                         \
  }

#define SYMM(name, type, routine)                                                              \
  void name(Letter side, Letter uplo, Int m, Int n, Input alpha, Input a, Int lda, Input b,    \
            Int ldb, Input beta, Output c, Int ldc) {                                          \
    serve<routine>(entry<#name, type>, side, uplo, m, n, alpha, a, lda, b, ldb, beta, c, ldc); \
  }

#define SYRK(name, type, routine)                                                            \
  void name(Letter uplo, Letter op, Int n, Int k, Input alpha, Input a, Int lda, Input beta, \
            Output c, Int ldc) {                                                             \
    serve<routine>(entry<#name, type>, uplo, op, n, k, alpha, a, lda, beta, c, ldc);         \
  }

#define SYR2K(name, type, routine)                                                                 \
  void name(Letter uplo, Letter op, Int n, Int k, Input alpha, Input a, Int lda, Input b, Int ldb, \
            Input beta, Output c, Int ldc) {                                                       \
    serve<routine>(entry<#name, type>, uplo, op, n, k, alpha, a, lda, b, ldb, beta, c, ldc);       \
  }

#define TRMM(name, type, routine)                                                                 \
  void name(Letter side, Letter uplo, Letter op, Letter diag, Int m, Int n, Input alpha, Input a, \
            Int lda, Output b, Int ldb) {                                                         \
    serve<routine>(entry<#name, type>, side, uplo, op, diag, m, n, alpha, a, lda, b, ldb);        \
  }

// NOLINTEND(bugprone-macro-parentheses)

#pragma GCC visibility push(default)
extern "C" {

// clang-format off
ROTG(srotg_, f32)    ROTG(drotg_, f64)    ROTG(crotg_, c32)    ROTG(zrotg_, c64)
ROTMG(srotmg_, f32)  ROTMG(drotmg_, f64)
ROT(srot_, f32)      ROT(drot_, f64)      ROT(csrot_, c32)     ROT(zdrot_, c64)
ROTM(srotm_, f32)    ROTM(drotm_, f64)
SWAP(sswap_, f32)    SWAP(dswap_, f64)    SWAP(cswap_, c32)    SWAP(zswap_, c64)
COPY(scopy_, f32)    COPY(dcopy_, f64)    COPY(ccopy_, c32)    COPY(zcopy_, c64)
AXPY(saxpy_, f32)    AXPY(daxpy_, f64)    AXPY(caxpy_, c32)    AXPY(zaxpy_, c64)

SCAL(sscal_, f32, scal)           SCAL(dscal_, f64, scal)
SCAL(cscal_, c32, scal)           SCAL(zscal_, c64, scal)
SCAL(csscal_, c32, scal_by_real)  SCAL(zdscal_, c64, scal_by_real)

DOT(sdot_, sdotsub_, f32, dotu, float)        DOT(ddot_, ddotsub_, f64, dotu, double)
DOT(cdotu_, cdotusub_, c32, dotu, Complex32)  DOT(zdotu_, zdotusub_, c64, dotu, Complex64)
DOT(cdotc_, cdotcsub_, c32, dotc, Complex32)  DOT(zdotc_, zdotcsub_, c64, dotc, Complex64)
DOT(dsdot_, dsdotsub_, f32, dsdot, double)

NRM2(snrm2_, snrm2sub_, f32, nrm2, float)     NRM2(dnrm2_, dnrm2sub_, f64, nrm2, double)
NRM2(scnrm2_, scnrm2sub_, c32, nrm2, float)   NRM2(dznrm2_, dznrm2sub_, c64, nrm2, double)
NRM2(sasum_, sasumsub_, f32, asum, float)     NRM2(dasum_, dasumsub_, f64, asum, double)
NRM2(scasum_, scasumsub_, c32, asum, float)   NRM2(dzasum_, dzasumsub_, c64, asum, double)
NRM2(isamax_, isamaxsub_, f32, iamax, int)    NRM2(idamax_, idamaxsub_, f64, iamax, int)
NRM2(icamax_, icamaxsub_, c32, iamax, int)    NRM2(izamax_, izamaxsub_, c64, iamax, int)

GEMV(sgemv_, f32)  GEMV(dgemv_, f64)  GEMV(cgemv_, c32)  GEMV(zgemv_, c64)
GBMV(sgbmv_, f32)  GBMV(dgbmv_, f64)  GBMV(cgbmv_, c32)  GBMV(zgbmv_, c64)
HEMV(ssymv_, f32)  HEMV(dsymv_, f64)  HEMV(chemv_, c32)  HEMV(zhemv_, c64)
HBMV(ssbmv_, f32)  HBMV(dsbmv_, f64)  HBMV(chbmv_, c32)  HBMV(zhbmv_, c64)
HPMV(sspmv_, f32)  HPMV(dspmv_, f64)  HPMV(chpmv_, c32)  HPMV(zhpmv_, c64)
HER(ssyr_, f32)    HER(dsyr_, f64)    HER(cher_, c32)    HER(zher_, c64)
HPR(sspr_, f32)    HPR(dspr_, f64)    HPR(chpr_, c32)    HPR(zhpr_, c64)
HER2(ssyr2_, f32)  HER2(dsyr2_, f64)  HER2(cher2_, c32)  HER2(zher2_, c64)
HPR2(sspr2_, f32)  HPR2(dspr2_, f64)  HPR2(chpr2_, c32)  HPR2(zhpr2_, c64)

TRMV(strmv_, f32, trmv)  TRMV(dtrmv_, f64, trmv)  TRMV(ctrmv_, c32, trmv)  TRMV(ztrmv_, c64, trmv)
TRMV(strsv_, f32, trsv)  TRMV(dtrsv_, f64, trsv)  TRMV(ctrsv_, c32, trsv)  TRMV(ztrsv_, c64, trsv)
TBMV(stbmv_, f32, tbmv)  TBMV(dtbmv_, f64, tbmv)  TBMV(ctbmv_, c32, tbmv)  TBMV(ztbmv_, c64, tbmv)
TBMV(stbsv_, f32, tbsv)  TBMV(dtbsv_, f64, tbsv)  TBMV(ctbsv_, c32, tbsv)  TBMV(ztbsv_, c64, tbsv)
TPMV(stpmv_, f32, tpmv)  TPMV(dtpmv_, f64, tpmv)  TPMV(ctpmv_, c32, tpmv)  TPMV(ztpmv_, c64, tpmv)
TPMV(stpsv_, f32, tpsv)  TPMV(dtpsv_, f64, tpsv)  TPMV(ctpsv_, c32, tpsv)  TPMV(ztpsv_, c64, tpsv)
GER(sger_, f32, geru)    GER(dger_, f64, geru)    GER(cgeru_, c32, geru)   GER(zgeru_, c64, geru)
                                                  GER(cgerc_, c32, gerc)   GER(zgerc_, c64, gerc)

GEMM(sgemm_, f32)        GEMM(dgemm_, f64)        GEMM(cgemm_, c32)        GEMM(zgemm_, c64)
GEMMTR(sgemmtr_, f32)    GEMMTR(dgemmtr_, f64)    GEMMTR(cgemmtr_, c32)    GEMMTR(zgemmtr_, c64)
SYMM(ssymm_, f32, symm)  SYMM(dsymm_, f64, symm)  SYMM(csymm_, c32, symm)  SYMM(zsymm_, c64, symm)
                                                  SYMM(chemm_, c32, hemm)  SYMM(zhemm_, c64, hemm)
SYRK(ssyrk_, f32, syrk)  SYRK(dsyrk_, f64, syrk)  SYRK(csyrk_, c32, syrk)  SYRK(zsyrk_, c64, syrk)
                                                  SYRK(cherk_, c32, herk)  SYRK(zherk_, c64, herk)
TRMM(strmm_, f32, trmm)  TRMM(dtrmm_, f64, trmm)  TRMM(ctrmm_, c32, trmm)  TRMM(ztrmm_, c64, trmm)
TRMM(strsm_, f32, trsm)  TRMM(dtrsm_, f64, trsm)  TRMM(ctrsm_, c32, trsm)  TRMM(ztrsm_, c64, trsm)

SYR2K(ssyr2k_, f32, syr2k)  SYR2K(dsyr2k_, f64, syr2k)
SYR2K(csyr2k_, c32, syr2k)  SYR2K(zsyr2k_, c64, syr2k)
SYR2K(cher2k_, c32, her2k)  SYR2K(zher2k_, c64, her2k)

float sdsdot_(Int n, Input addend, Input x, Int incx, Input y, Int incy) {
  return serve<sdsdot, float>(entry<"sdsdot_", f32>, n, addend, x, incx, y, incy);
}
void sdsdotsub_(Int n, Input addend, Input x, Int incx, Input y, Int incy, float* result) {
  *result = sdsdot_(n, addend, x, incx, y, incy);
}
// clang-format on
}
#pragma GCC visibility pop

}  // namespace temper::system_blas
