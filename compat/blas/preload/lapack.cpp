#include "compat/blas/preload/lapack.hpp"

#include <cstring>
#include <temper/lapack.hpp>

namespace temper::system_blas {
namespace {

// As shares of a threaded host's rate for gemm. They are hopeful; see Forecast.
constexpr double kEliminationEfficiency = 0.25;
constexpr double kReflectionEfficiency = 0.125;

Operand integers(const BlasCall& call, Input data, int64_t count = 1) {
  return BlasCall::numbers(data, call.entry().has_wide_integers ? Type::i64 : Type::i32, count);
}

void require_elements(BlasCall& call, std::initializer_list<Size> sizes) {
  for (const Size size : sizes) call.require(size > 0, size.position);
}

/// Of an m x n matrix, by k eliminations, for each of its m * n * k terms.
double share_of_terms(double m, double n, double k) {
  return k > 0 ? 1 - (m + n) * k / (2 * m * n) + k * k / (3 * m * n) : 0;
}

/// `factoring` is the share of the order's cube that the matrix itself takes.
void set_work_of_solve(BlasCall& call, Size order, int64_t sides, double factoring) {
  const int64_t columns = sides + (factoring > 0 ? order.value : 0);
  const double terms = static_cast<double>(sides) + factoring * order.value;
  call.set_work(order, columns, order, terms / static_cast<double>(std::max<int64_t>(columns, 1)));
  call.set_panels(factoring > 0 ? order.value : 0, kEliminationEfficiency);
}

void set_work_of_reflections(BlasCall& call, int64_t m, int64_t n, int64_t k, double share) {
  call.set_work(m, n, k, 2 * share);
  call.set_panels(k, kReflectionEfficiency);
}

bool has_run(const BlasCall& call) { return call.invalid_argument() == 0 && !call.is_for_host(); }

/// For the routines that cannot fail.
void report_success(const BlasCall& call, Output info) {
  if (has_run(call)) std::memset(info, 0, size_of(integers(call, info).type));
}

/// The device needs no workspace, so the size that was given is as good as any.
void report_success(const BlasCall& call, Output work, Size work_size, Output info) {
  if (!has_run(call)) return;
  const Number size = work_size.value;
  const std::complex<float> single_size(size);
  std::memcpy(work, is_double(call.type()) ? Input{&size} : &single_size, size_of(call.type()));
  report_success(call, info);
}

Trans native_form_of(Transpose op) {
  if (!op.transposes) return Trans::none;
  return op.conjugates ? Trans::conjugate_transpose : Trans::transpose;
}

}  // namespace

void getrf(BlasCall& call, Size m, Size n, Output a, Lead lda, Output pivots, Output info) {
  require_elements(call, {m, n});
  const int32_t steps = std::min(m.value, n.value);
  call.set_work(m, n, steps, share_of_terms(m.value, n.value, steps));
  call.set_panels(steps, kEliminationEfficiency);
  call.run([](Queue& queue, auto... views) { temper::getrf(queue, views...); },
           updated(call.matrix(a, m, n, lda)), written(integers(call, pivots, steps)),
           written(integers(call, info)));
}

void getrs(BlasCall& call, Transpose op, Size n, Size sides, Input a, Lead lda, Input pivots,
           Output b, Lead ldb, Output info) {
  require_elements(call, {n, sides});
  call.require(op.transposes || !op.conjugates, op.position);
  set_work_of_solve(call, n, sides, 0);
  call.run([&](Queue& queue, auto... views) { temper::getrs(queue, native_form_of(op), views...); },
           call.matrix(a, n, n, lda), integers(call, pivots, n),
           updated(call.matrix(b, n, sides, ldb)));
  report_success(call, info);
}

void gesv(BlasCall& call, Size n, Size sides, Output a, Lead lda, Output pivots, Output b, Lead ldb,
          Output info) {
  require_elements(call, {n, sides});
  set_work_of_solve(call, n, sides, 1.0 / 3);
  call.run([](Queue& queue, auto... views) { temper::gesv(queue, views...); },
           updated(call.matrix(a, n, n, lda)), written(integers(call, pivots, n)),
           updated(call.matrix(b, n, sides, ldb)), written(integers(call, info)));
}

void potrf(BlasCall& call, Triangle triangle, Size n, Output a, Lead lda, Output info) {
  require_elements(call, {n});
  set_work_of_solve(call, n, 0, 1.0 / 6);
  call.run([](Queue& queue, auto... views) { temper::potrf(queue, views...); },
           updated(hermitian(call.matrix(a, n, n, lda), triangle)), written(integers(call, info)));
}

void potrs(BlasCall& call, Triangle triangle, Size n, Size sides, Input a, Lead lda, Output b,
           Lead ldb, Output info) {
  require_elements(call, {n, sides});
  set_work_of_solve(call, n, sides, 0);
  call.run([](Queue& queue, auto... views) { temper::potrs(queue, views...); },
           triangular(call.matrix(a, n, n, lda), triangle, Diagonal::stored),
           updated(call.matrix(b, n, sides, ldb)));
  report_success(call, info);
}

void posv(BlasCall& call, Triangle triangle, Size n, Size sides, Output a, Lead lda, Output b,
          Lead ldb, Output info) {
  require_elements(call, {n, sides});
  set_work_of_solve(call, n, sides, 1.0 / 6);
  call.run([](Queue& queue, auto... views) { temper::posv(queue, views...); },
           updated(hermitian(call.matrix(a, n, n, lda), triangle)),
           updated(call.matrix(b, n, sides, ldb)), written(integers(call, info)));
}

void geqrf(BlasCall& call, Size m, Size n, Output a, Lead lda, Output tau, Output work,
           Size work_size, Output info) {
  require_elements(call, {m, n});
  call.require(work_size >= n, work_size.position);
  const int32_t steps = std::min(m.value, n.value);
  set_work_of_reflections(call, m, n, steps, share_of_terms(m.value, n.value, steps));
  call.run([](Queue& queue, auto... views) { temper::geqrf(queue, views...); },
           updated(call.matrix(a, m, n, lda)), written(call.vector(tau, steps, 1)));
  report_success(call, work, work_size, info);
}

void orgqr(BlasCall& call, Size m, Size n, Size k, Output a, Lead lda, Input tau, Output work,
           Size work_size, Output info) {
  require_elements(call, {m, n, k});
  call.require(n <= m, n.position);
  call.require(k <= n, k.position);
  call.require(work_size >= n, work_size.position);
  set_work_of_reflections(call, m, n, k,
                          call.may_run() ? share_of_terms(m.value, n.value, k.value) : 0);
  call.run([](Queue& queue, auto... views) { temper::orgqr(queue, views...); },
           updated(call.matrix(a, m, n, lda)), call.vector(tau, k, 1));
  report_success(call, work, work_size, info);
}

void ormqr(BlasCall& call, Side side, Transpose op, Size m, Size n, Size k, Input a, Lead lda,
           Input tau, Output c, Lead ldc, Output work, Size work_size, Output info) {
  const auto [order, other] = side == Side::left ? std::pair(m, n) : std::pair(n, m);
  require_elements(call, {m, n, k});
  call.require(op.conjugates == (op.transposes && is_complex(call.type())), op.position);
  call.require(k <= order, k.position);
  call.require(work_size >= other, work_size.position);
  set_work_of_reflections(call, order, other, k, 1 - 0.5 * k.value / std::max(order.value, 1));
  const temper::Side native_side = side == Side::left ? temper::Side::left : temper::Side::right;
  call.run([&](Queue& queue,
               auto... views) { temper::ormqr(queue, native_side, native_form_of(op), views...); },
           call.matrix(a, order, k, lda), call.vector(tau, k, 1),
           updated(call.matrix(c, m, n, ldc)));
  report_success(call, work, work_size, info);
}

}  // namespace temper::system_blas
