// Level 2, once for all types and both interfaces. A real Hermitian matrix is a symmetric one, so
// hemv is symv too.
#pragma once

#include "compat/blas/call.hpp"

namespace temper::system_blas {

/// A square matrix with k diagonals on one side of the main one.
inline Operand half_band(BlasCall& call, Triangle triangle, Input a, Size n, Size k, Lead lda) {
  const bool is_lower = triangle == TEMPER_LOWER;
  return call.banded(a, n, n, is_lower ? k.value : 0, is_lower ? 0 : k.value, lda);
}

inline void multiply_vector(BlasCall& call, Number alpha, const Operand& a, Input x, Step incx,
                            Number beta, Output y, Step incy) {
  if (a.rows == 0 || a.cols == 0) return;
  const auto routine = a.structure == TEMPER_GENERAL ? temper::gemv : temper::symv;
  call.run([&](Queue& queue, const View& matrix, const View& input,
               const View& output) { routine(queue, alpha, matrix, input, beta, output, {}); },
           factor(alpha, a), factor(alpha, call.vector(x, a.cols, incx)),
           scaled(beta, call.vector(y, a.rows, incy)));
}

/// `routine` is trmv or trsv.
inline void apply_triangle(BlasCall& call, decltype(temper::trmv)* routine, const Operand& a,
                           Output x, Step incx) {
  if (a.rows == 0) return;
  call.run([&](Queue& queue, auto... views) { routine(queue, views..., {}); }, a,
           updated(call.vector(x, a.rows, incx)));
}

/// Adds a product of x and y to a general matrix, and its mirror image too to a Hermitian one.
inline void add_outer_product(BlasCall& call, Number alpha, const Operand& x, const Operand& y,
                              const Operand& a) {
  if (a.rows == 0 || a.cols == 0 || alpha == 0.0) return;
  const auto routine = a.structure == TEMPER_GENERAL ? temper::ger : temper::syr2;
  call.run([&](Queue& queue, auto... views) { routine(queue, alpha, views..., {}); }, x, y,
           updated(a));
}

inline void add_square(BlasCall& call, Real alpha, const Operand& x, const Operand& a) {
  if (a.rows == 0 || alpha.value == 0) return;
  call.run([&](Queue& queue, auto... views) { temper::syr(queue, alpha.value, views...); }, x,
           updated(a));
}

// The routines

inline void gemv(BlasCall& call, Transpose op, Size m, Size n, Number alpha, Input a, Lead lda,
                 Input x, Step incx, Number beta, Output y, Step incy) {
  multiply_vector(call, alpha, op(call.matrix(a, m, n, lda)), x, incx, beta, y, incy);
}

inline void gbmv(BlasCall& call, Transpose op, Size m, Size n, Size below, Size above, Number alpha,
                 Input a, Lead lda, Input x, Step incx, Number beta, Output y, Step incy) {
  const Operand band = call.banded(a, m, n, below.value, above.value, lda);
  multiply_vector(call, alpha, op(band), x, incx, beta, y, incy);
}

inline void hemv(BlasCall& call, Triangle triangle, Size n, Number alpha, Input a, Lead lda,
                 Input x, Step incx, Number beta, Output y, Step incy) {
  const Operand square = call.matrix(a, n, n, lda);
  multiply_vector(call, alpha, hermitian(square, triangle), x, incx, beta, y, incy);
}

inline void hbmv(BlasCall& call, Triangle triangle, Size n, Size k, Number alpha, Input a, Lead lda,
                 Input x, Step incx, Number beta, Output y, Step incy) {
  const Operand band = half_band(call, triangle, a, n, k, lda);
  multiply_vector(call, alpha, hermitian(band, triangle), x, incx, beta, y, incy);
}

inline void hpmv(BlasCall& call, Triangle triangle, Size n, Number alpha, Input a, Input x,
                 Step incx, Number beta, Output y, Step incy) {
  multiply_vector(call, alpha, hermitian(call.packed(a, n), triangle), x, incx, beta, y, incy);
}

inline void trmv(BlasCall& call, Triangle triangle, Transpose op, Diagonal diagonal, Size n,
                 Input a, Lead lda, Output x, Step incx) {
  const Operand square = call.matrix(a, n, n, lda);
  apply_triangle(call, temper::trmv, op(triangular(square, triangle, diagonal)), x, incx);
}

inline void tbmv(BlasCall& call, Triangle triangle, Transpose op, Diagonal diagonal, Size n, Size k,
                 Input a, Lead lda, Output x, Step incx) {
  const Operand band = half_band(call, triangle, a, n, k, lda);
  apply_triangle(call, temper::trmv, op(triangular(band, triangle, diagonal)), x, incx);
}

inline void tpmv(BlasCall& call, Triangle triangle, Transpose op, Diagonal diagonal, Size n,
                 Input a, Output x, Step incx) {
  apply_triangle(call, temper::trmv, op(triangular(call.packed(a, n), triangle, diagonal)), x,
                 incx);
}

inline void trsv(BlasCall& call, Triangle triangle, Transpose op, Diagonal diagonal, Size n,
                 Input a, Lead lda, Output x, Step incx) {
  const Operand square = call.matrix(a, n, n, lda);
  apply_triangle(call, temper::trsv, op(triangular(square, triangle, diagonal)), x, incx);
}

inline void tbsv(BlasCall& call, Triangle triangle, Transpose op, Diagonal diagonal, Size n, Size k,
                 Input a, Lead lda, Output x, Step incx) {
  const Operand band = half_band(call, triangle, a, n, k, lda);
  apply_triangle(call, temper::trsv, op(triangular(band, triangle, diagonal)), x, incx);
}

inline void tpsv(BlasCall& call, Triangle triangle, Transpose op, Diagonal diagonal, Size n,
                 Input a, Output x, Step incx) {
  apply_triangle(call, temper::trsv, op(triangular(call.packed(a, n), triangle, diagonal)), x,
                 incx);
}

inline void geru(BlasCall& call, Size m, Size n, Number alpha, Input x, Step incx, Input y,
                 Step incy, Output a, Lead lda) {
  add_outer_product(call, alpha, call.vector(x, m, incx), call.vector(y, n, incy),
                    call.matrix(a, m, n, lda));
}

inline void gerc(BlasCall& call, Size m, Size n, Number alpha, Input x, Step incx, Input y,
                 Step incy, Output a, Lead lda) {
  add_outer_product(call, alpha, call.vector(x, m, incx), conjugated(call.vector(y, n, incy)),
                    call.matrix(a, m, n, lda));
}

inline void her(BlasCall& call, Triangle triangle, Size n, Real alpha, Input x, Step incx, Output a,
                Lead lda) {
  add_square(call, alpha, call.vector(x, n, incx), hermitian(call.matrix(a, n, n, lda), triangle));
}

inline void hpr(BlasCall& call, Triangle triangle, Size n, Real alpha, Input x, Step incx,
                Output a) {
  add_square(call, alpha, call.vector(x, n, incx), hermitian(call.packed(a, n), triangle));
}

inline void her2(BlasCall& call, Triangle triangle, Size n, Number alpha, Input x, Step incx,
                 Input y, Step incy, Output a, Lead lda) {
  add_outer_product(call, alpha, call.vector(x, n, incx), call.vector(y, n, incy),
                    hermitian(call.matrix(a, n, n, lda), triangle));
}

inline void hpr2(BlasCall& call, Triangle triangle, Size n, Number alpha, Input x, Step incx,
                 Input y, Step incy, Output a) {
  add_outer_product(call, alpha, call.vector(x, n, incx), call.vector(y, n, incy),
                    hermitian(call.packed(a, n), triangle));
}

}  // namespace temper::system_blas
