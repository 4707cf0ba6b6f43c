// LAPACK's factorisations and solves, once for all types. The caller always has a LAPACK of its
// own, which takes empty and invalid calls, and questions about the size of the workspace.
#pragma once

#include "compat/blas/call.hpp"

namespace temper::system_blas {

// Integers, whether in an array or alone, are as wide as the caller's.

void getrf(BlasCall& call, Size m, Size n, Output a, Lead lda, Output pivots, Output info);
void getrs(BlasCall& call, Transpose op, Size n, Size sides, Input a, Lead lda, Input pivots,
           Output b, Lead ldb, Output info);
void gesv(BlasCall& call, Size n, Size sides, Output a, Lead lda, Output pivots, Output b, Lead ldb,
          Output info);

void potrf(BlasCall& call, Triangle triangle, Size n, Output a, Lead lda, Output info);
void potrs(BlasCall& call, Triangle triangle, Size n, Size sides, Input a, Lead lda, Output b,
           Lead ldb, Output info);
void posv(BlasCall& call, Triangle triangle, Size n, Size sides, Output a, Lead lda, Output b,
          Lead ldb, Output info);

void geqrf(BlasCall& call, Size m, Size n, Output a, Lead lda, Output tau, Output work,
           Size work_size, Output info);
void orgqr(BlasCall& call, Size m, Size n, Size k, Output a, Lead lda, Input tau, Output work,
           Size work_size, Output info);
void ormqr(BlasCall& call, Side side, Transpose op, Size m, Size n, Size k, Input a, Lead lda,
           Input tau, Output c, Lead ldc, Output work, Size work_size, Output info);

}  // namespace temper::system_blas
