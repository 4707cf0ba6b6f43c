// Each routine once, for all types and both interfaces. Its parameters are in BLAS's order.
#pragma once

#include "compat/blas/call.hpp"

namespace temper::system_blas {

// Level 1

void rotg(Call& call, Output a, Output b, Output c, Output s);
void rotmg(Call& call, Output d1, Output d2, Output x1, Input y1, Output parameters);
void rot(Call& call, int64_t n, Output x, int64_t incx, Output y, int64_t incy, Real c, Real s);
void rotm(Call& call, int64_t n, Output x, int64_t incx, Output y, int64_t incy, Input parameters);
void swap(Call& call, int64_t n, Output x, int64_t incx, Output y, int64_t incy);
void scal(Call& call, int64_t n, Number alpha, Output x, int64_t incx);
void scal_by_real(Call& call, int64_t n, Real alpha, Output x, int64_t incx);
void copy(Call& call, int64_t n, Input x, int64_t incx, Output y, int64_t incy);
void axpy(Call& call, int64_t n, Number alpha, Input x, int64_t incx, Output y, int64_t incy);
void dotu(Call& call, int64_t n, Input x, int64_t incx, Input y, int64_t incy);
void dotc(Call& call, int64_t n, Input x, int64_t incx, Input y, int64_t incy);
void dotu_sub(Call& call, int64_t n, Input x, int64_t incx, Input y, int64_t incy, Output result);
void dotc_sub(Call& call, int64_t n, Input x, int64_t incx, Input y, int64_t incy, Output result);
void dsdot(Call& call, int64_t n, Input x, int64_t incx, Input y, int64_t incy);
void sdsdot(Call& call, int64_t n, Real addend, Input x, int64_t incx, Input y, int64_t incy);
void nrm2(Call& call, int64_t n, Input x, int64_t incx);
void asum(Call& call, int64_t n, Input x, int64_t incx);
void iamax(Call& call, int64_t n, Input x, int64_t incx);

// Level 2. A real Hermitian matrix is a symmetric one, so hemv is symv too.

void gemv(Call& call, Transpose op, Size m, Size n, Number alpha, Input a, Lead lda, Input x,
          Step incx, Number beta, Output y, Step incy);
void gbmv(Call& call, Transpose op, Size m, Size n, Size below, Size above, Number alpha, Input a,
          Lead lda, Input x, Step incx, Number beta, Output y, Step incy);
void hemv(Call& call, Triangle triangle, Size n, Number alpha, Input a, Lead lda, Input x,
          Step incx, Number beta, Output y, Step incy);
void hbmv(Call& call, Triangle triangle, Size n, Size k, Number alpha, Input a, Lead lda, Input x,
          Step incx, Number beta, Output y, Step incy);
void hpmv(Call& call, Triangle triangle, Size n, Number alpha, Input a, Input x, Step incx,
          Number beta, Output y, Step incy);
void trmv(Call& call, Triangle triangle, Transpose op, Diagonal diagonal, Size n, Input a, Lead lda,
          Output x, Step incx);
void tbmv(Call& call, Triangle triangle, Transpose op, Diagonal diagonal, Size n, Size k, Input a,
          Lead lda, Output x, Step incx);
void tpmv(Call& call, Triangle triangle, Transpose op, Diagonal diagonal, Size n, Input a, Output x,
          Step incx);
void trsv(Call& call, Triangle triangle, Transpose op, Diagonal diagonal, Size n, Input a, Lead lda,
          Output x, Step incx);
void tbsv(Call& call, Triangle triangle, Transpose op, Diagonal diagonal, Size n, Size k, Input a,
          Lead lda, Output x, Step incx);
void tpsv(Call& call, Triangle triangle, Transpose op, Diagonal diagonal, Size n, Input a, Output x,
          Step incx);
void geru(Call& call, Size m, Size n, Number alpha, Input x, Step incx, Input y, Step incy,
          Output a, Lead lda);
void gerc(Call& call, Size m, Size n, Number alpha, Input x, Step incx, Input y, Step incy,
          Output a, Lead lda);
void her(Call& call, Triangle triangle, Size n, Real alpha, Input x, Step incx, Output a, Lead lda);
void hpr(Call& call, Triangle triangle, Size n, Real alpha, Input x, Step incx, Output a);
void her2(Call& call, Triangle triangle, Size n, Number alpha, Input x, Step incx, Input y,
          Step incy, Output a, Lead lda);
void hpr2(Call& call, Triangle triangle, Size n, Number alpha, Input x, Step incx, Input y,
          Step incy, Output a);

// Level 3

void gemm(Call& call, Transpose op_a, Transpose op_b, Size m, Size n, Size k, Number alpha, Input a,
          Lead lda, Input b, Lead ldb, Number beta, Output c, Lead ldc);
void symm(Call& call, Side side, Triangle triangle, Size m, Size n, Number alpha, Input a, Lead lda,
          Input b, Lead ldb, Number beta, Output c, Lead ldc);
void hemm(Call& call, Side side, Triangle triangle, Size m, Size n, Number alpha, Input a, Lead lda,
          Input b, Lead ldb, Number beta, Output c, Lead ldc);
void syrk(Call& call, Triangle triangle, Transpose op, Size n, Size k, Number alpha, Input a,
          Lead lda, Number beta, Output c, Lead ldc);
void herk(Call& call, Triangle triangle, Transpose op, Size n, Size k, Real alpha, Input a,
          Lead lda, Real beta, Output c, Lead ldc);
void syr2k(Call& call, Triangle triangle, Transpose op, Size n, Size k, Number alpha, Input a,
           Lead lda, Input b, Lead ldb, Number beta, Output c, Lead ldc);
void her2k(Call& call, Triangle triangle, Transpose op, Size n, Size k, Number alpha, Input a,
           Lead lda, Input b, Lead ldb, Real beta, Output c, Lead ldc);
void trmm(Call& call, Side side, Triangle triangle, Transpose op, Diagonal diagonal, Size m, Size n,
          Number alpha, Input a, Lead lda, Output b, Lead ldb);
void trsm(Call& call, Side side, Triangle triangle, Transpose op, Diagonal diagonal, Size m, Size n,
          Number alpha, Input a, Lead lda, Output b, Lead ldb);

}  // namespace temper::system_blas
