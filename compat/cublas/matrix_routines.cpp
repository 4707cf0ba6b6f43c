// Those of levels 2 and 3 that have one form.

#include "compat/cublas/routines.hpp"

namespace temper::cublas_face {
namespace {

View next_matrix(CublasCall& call, Transpose op, int64_t rows, int64_t cols) {
  const void* data = call.next_pointer();
  return call.matrix(op, data, call.function().type, rows, cols, call.next_size());
}

}  // namespace

Status gemv(CublasCall& call) {
  const Type type = call.function().type;
  const Transpose op = call.next_transpose();
  const int64_t m = call.next_size(), n = call.next_size();
  const void* alpha_at = call.next_pointer();
  const View a = op(next_matrix(call, {}, m, n));
  const void* x_at = call.next_pointer();
  const View x = call.vector(x_at, a.cols, call.next_size());
  const void* beta_at = call.next_pointer();
  const void* y_at = call.next_pointer();
  const View y = call.vector(y_at, a.rows, call.next_size());
  const bool is_scattered = x.row_stride != 1 || y.row_stride != 1;
  if (!call.takes({Routine::gemv, type, a.rows, 1, a.cols, 1, is_scattered})) return kLeftToCublas;
  const Scalar alpha = call.factor(alpha_at, type), beta = call.scalar(beta_at, type);
  return call.run([&](Queue& queue) { temper::gemv(queue, alpha, a, x, beta, y); });
}

Status syrk(CublasCall& call) {
  const Type type = call.function().type;
  const bool is_hermitian = call.function().form == Form::hermitian;
  const temper_structure structure = is_hermitian ? TEMPER_HERMITIAN : TEMPER_SYMMETRIC;
  const compat::Triangle triangle = call.next_triangle();
  const Transpose op = call.next_transpose();
  const int64_t n = call.next_size(), k = call.next_size();
  const void* alpha_at = call.next_pointer();
  const View a = next_matrix(call, op, n, k);
  const void* beta_at = call.next_pointer();
  const View c = compat::with_structure(next_matrix(call, {}, n, n), structure, triangle);
  call.require(compat::mirrors(op, structure, type));
  if (!call.takes({Routine::syrk, type, n, n, k})) return kLeftToCublas;
  const Type scalars = is_hermitian ? compat::real_of(type) : type;
  const Scalar alpha = call.factor(alpha_at, scalars), beta = call.scalar(beta_at, scalars);
  return call.run([&](Queue& queue) { temper::syrk(queue, alpha, a, beta, c); });
}

Status trsm(CublasCall& call) {
  const Type type = call.function().type;
  const auto side = compat::Side{call.next_option(2)};
  const compat::Triangle triangle = call.next_triangle();
  const Transpose op = call.next_transpose();
  const auto diagonal = compat::Diagonal{call.next_option(2)};
  const int64_t m = call.next_size(), n = call.next_size();
  const int64_t order = side == compat::Side::left ? m : n;
  const void* alpha_at = call.next_pointer();
  const View stored = compat::triangular(next_matrix(call, {}, order, order), triangle, diagonal);
  const View a = seen_from(side, op(stored)), b = seen_from(side, next_matrix(call, {}, m, n));
  if (!call.takes({Routine::trsm, type, order, b.cols, order})) return kLeftToCublas;
  const Scalar alpha = call.factor(alpha_at, type);
  return call.run([&](Queue& queue) { temper::trsm(queue, alpha, a, b); });
}

}  // namespace temper::cublas_face
