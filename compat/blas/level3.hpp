// Level 3, once for all types and both interfaces.
#pragma once

#include "compat/blas/call.hpp"
#include "compat/blas/tiled_product.hpp"

namespace temper::system_blas {

inline constexpr double kHalf = 0.5;

/// An empty sum is zero even if alpha is not finite.
inline Number unless_empty(Number alpha, int64_t terms) { return terms == 0 ? 0 : alpha; }

inline Operand square_on(Side side, BlasCall& call, Input a, Size m, Size n, Lead lda) {
  const int64_t order = side == Side::left ? m : n;
  return call.matrix(a, order, order, lda);
}

inline void multiply_by_mirrored(BlasCall& call, Side side, const Product& product) {
  const Operand c = seen_from(side, product.c);
  if (c.rows == 0 || c.cols == 0) return;
  const Number alpha = product.alpha;
  call.set_work(c.rows, c.cols, alpha == 0.0 ? 0 : c.rows);
  call.run(
      [&](Queue& queue, const View& square, const View& general, const View& output) {
        temper::symm(queue, alpha, square, general, product.beta, output);
      },
      factor(alpha, seen_from(side, product.a)), factor(alpha, seen_from(side, product.b)),
      scaled(product.beta, c));
}

/// The triangle that a rank-k update writes.
inline Operand mirrored_output(BlasCall& call, temper_structure structure, Triangle triangle,
                               Transpose op, Output c, Size n, Lead ldc) {
  call.require(compat::mirrors(op, structure, call.type()), op.position);
  return with_structure(call.matrix(c, n, n, ldc), structure, triangle);
}

inline void add_square(BlasCall& call, Number alpha, const Operand& a, Number beta,
                       const Operand& c) {
  if (c.rows == 0) return;
  alpha = unless_empty(alpha, a.cols);
  call.set_work(c.rows, c.rows, alpha == 0.0 ? 0 : a.cols, kHalf);
  call.run([&](Queue& queue, const View& input,
               const View& output) { temper::syrk(queue, alpha, input, beta, output); },
           factor(alpha, a), scaled(beta, c));
}

inline void add_product_and_its_mirror(BlasCall& call, const Product& product) {
  const Operand& c = product.c;
  if (c.rows == 0) return;
  const Number alpha = unless_empty(product.alpha, product.a.cols);
  call.set_work(c.rows, c.rows, alpha == 0.0 ? 0 : product.a.cols);
  call.run(
      [&](Queue& queue, const View& first, const View& second, const View& output) {
        temper::syr2k(queue, alpha, first, second, product.beta, output);
      },
      factor(alpha, product.a), factor(alpha, product.b), scaled(product.beta, c));
}

/// `routine` is trmm or trsm.
inline void apply_triangle(BlasCall& call, decltype(temper::trmm)* routine, Side side, Number alpha,
                           const Operand& a, const Operand& b) {
  const Operand output = seen_from(side, b);
  if (output.rows == 0 || output.cols == 0) return;
  call.set_work(output.rows, output.cols, alpha == 0.0 ? 0 : output.rows, kHalf);
  call.run([&](Queue& queue, auto... views) { routine(queue, alpha, views..., {}); },
           factor(alpha, seen_from(side, a)), scaled(alpha, output));
}

// The routines

inline void gemm(BlasCall& call, Transpose op_a, Transpose op_b, Size m, Size n, Size k,
                 Number alpha, Input a, Lead lda, Input b, Lead ldb, Number beta, Output c,
                 Lead ldc) {
  const Product product = {unless_empty(alpha, k), call.matrix(op_a, a, m, k, lda),
                           call.matrix(op_b, b, k, n, ldb), beta,
                           scaled(beta, call.matrix(c, m, n, ldc))};
  call.set_work(m, n, alpha == 0.0 ? 0 : k.value);
  if (m == 0 || n == 0 || !call.may_run()) return;

  TiledProduct tiles(product);
  call.offload(std::array{product.a, product.b, product.c},
               [&](Device& device) { tiles.run_on(device); });
  if (call.is_for_host() && tiles.has_begun()) {
    tiles.finish_on_host(call.entry().gemms);
    call.mark_complete();
  }
}

inline void gemmtr(BlasCall& call, Triangle triangle, Transpose op_a, Transpose op_b, Size n,
                   Size k, Number alpha, Input a, Lead lda, Input b, Lead ldb, Number beta,
                   Output c, Lead ldc) {
  alpha = unless_empty(alpha, k);
  Product product = {alpha, call.matrix(op_a, a, n, k, lda), call.matrix(op_b, b, k, n, ldb), beta,
                     with_structure(call.matrix(c, n, n, ldc), TEMPER_TRIANGULAR, triangle)};
  if (n == 0) return;
  call.set_work(n, n, alpha == 0.0 ? 0 : k.value, kHalf);
  call.allow_any_host();
  call.run([&](Queue& queue, const View& left, const View& right,
               const View& output) { temper::gemmt(queue, alpha, left, right, beta, output); },
           factor(alpha, product.a), factor(alpha, product.b), scaled(beta, product.c));
  if (!call.is_for_host() || call.has_host_function()) return;

  product = with_c_by_columns(product);
  if (alpha == 0.0) product.a.cols = product.b.rows = 0;
  multiply_triangle_on_host(product, product.c.triangle);
  call.mark_complete();
}

inline void symm(BlasCall& call, Side side, Triangle triangle, Size m, Size n, Number alpha,
                 Input a, Lead lda, Input b, Lead ldb, Number beta, Output c, Lead ldc) {
  const Operand square =
      with_structure(square_on(side, call, a, m, n, lda), TEMPER_SYMMETRIC, triangle);
  multiply_by_mirrored(call, side,
                       {alpha, square, call.matrix(b, m, n, ldb), beta, call.matrix(c, m, n, ldc)});
}

inline void hemm(BlasCall& call, Side side, Triangle triangle, Size m, Size n, Number alpha,
                 Input a, Lead lda, Input b, Lead ldb, Number beta, Output c, Lead ldc) {
  const Operand square = hermitian(square_on(side, call, a, m, n, lda), triangle);
  multiply_by_mirrored(call, side,
                       {alpha, square, call.matrix(b, m, n, ldb), beta, call.matrix(c, m, n, ldc)});
}

inline void syrk(BlasCall& call, Triangle triangle, Transpose op, Size n, Size k, Number alpha,
                 Input a, Lead lda, Number beta, Output c, Lead ldc) {
  add_square(call, alpha, call.matrix(op, a, n, k, lda), beta,
             mirrored_output(call, TEMPER_SYMMETRIC, triangle, op, c, n, ldc));
}

inline void herk(BlasCall& call, Triangle triangle, Transpose op, Size n, Size k, Real alpha,
                 Input a, Lead lda, Real beta, Output c, Lead ldc) {
  add_square(call, alpha.value, call.matrix(op, a, n, k, lda), beta.value,
             mirrored_output(call, TEMPER_HERMITIAN, triangle, op, c, n, ldc));
}

inline void syr2k(BlasCall& call, Triangle triangle, Transpose op, Size n, Size k, Number alpha,
                  Input a, Lead lda, Input b, Lead ldb, Number beta, Output c, Lead ldc) {
  add_product_and_its_mirror(
      call, {alpha, call.matrix(op, a, n, k, lda), call.matrix(op, b, n, k, ldb), beta,
             mirrored_output(call, TEMPER_SYMMETRIC, triangle, op, c, n, ldc)});
}

inline void her2k(BlasCall& call, Triangle triangle, Transpose op, Size n, Size k, Number alpha,
                  Input a, Lead lda, Input b, Lead ldb, Real beta, Output c, Lead ldc) {
  add_product_and_its_mirror(
      call, {alpha, call.matrix(op, a, n, k, lda), call.matrix(op, b, n, k, ldb), beta.value,
             mirrored_output(call, TEMPER_HERMITIAN, triangle, op, c, n, ldc)});
}

inline void trmm(BlasCall& call, Side side, Triangle triangle, Transpose op, Diagonal diagonal,
                 Size m, Size n, Number alpha, Input a, Lead lda, Output b, Lead ldb) {
  const Operand square = triangular(square_on(side, call, a, m, n, lda), triangle, diagonal);
  apply_triangle(call, temper::trmm, side, alpha, op(square), call.matrix(b, m, n, ldb));
}

inline void trsm(BlasCall& call, Side side, Triangle triangle, Transpose op, Diagonal diagonal,
                 Size m, Size n, Number alpha, Input a, Lead lda, Output b, Lead ldb) {
  const Operand square = triangular(square_on(side, call, a, m, n, lda), triangle, diagonal);
  apply_triangle(call, temper::trsm, side, alpha, op(square), call.matrix(b, m, n, ldb));
}

}  // namespace temper::system_blas
