// Level 1, once for all types and both interfaces. The parameters are in BLAS's order.
#pragma once

#include <cstring>

#include "compat/blas/call.hpp"

namespace temper::system_blas {

inline constexpr int64_t kRotationParameters = 5;

using compat::parts_of;  // A vector has no gaps on the device.

/// For routines that work element by element on two vectors.
template <typename Enqueue, typename... Others>
void run_on_pairs(BlasCall& call, const Enqueue& enqueue, const Operand& x, const Operand& y,
                  const Others&... others) {
  // With an increment of zero, each step works on the output of the one before.
  const auto is_recurrent = [](const Operand& vector) {
    return vector.step == 0 && vector.rows > 1 && vector.access != Access::read;
  };
  const bool is_serial = is_recurrent(x) || is_recurrent(y);
  if (is_serial && call.leave_to_host()) return;
  const int64_t count = is_serial ? 1 : x.rows;
  for (int64_t i = 0; i < x.rows; i += count) {
    call.run(enqueue, block_of(x, i, 0, count, 1), block_of(y, i, 0, count, 1), others...);
  }
}

inline void sum_products(BlasCall& call, const Operand& x, const Operand& y, Output result,
                         Type type) {
  if (x.rows <= 0) {
    std::memset(result, 0, size_of(type));
    return;
  }
  call.run([](Queue& queue, auto... views) { temper::dot(queue, views...); }, x, y,
           written(BlasCall::numbers(result, type)));
}

// The routines

inline void rotg(BlasCall& call, Output a, Output b, Output c, Output s) {
  const Type type = call.type();
  const Operand second = BlasCall::numbers(b, type);
  call.run([](Queue& queue, auto... views) { temper::rotg(queue, views...); },
           updated(BlasCall::numbers(a, type)), is_complex(type) ? second : updated(second),
           written(BlasCall::numbers(c, real_of(type))), written(BlasCall::numbers(s, type)));
}

inline void rotmg(BlasCall& call, Output d1, Output d2, Output x1, Input y1, Output parameters) {
  const Type type = call.type();
  // Only some of the parameters are written.
  call.run([](Queue& queue, auto... views) { temper::rotmg(queue, views...); },
           updated(BlasCall::numbers(d1, type)), updated(BlasCall::numbers(d2, type)),
           updated(BlasCall::numbers(x1, type)), BlasCall::numbers(y1, type),
           updated(BlasCall::numbers(parameters, call.type(), kRotationParameters)));
}

inline void rot(BlasCall& call, int64_t n, Output x, int64_t incx, Output y, int64_t incy, Real c,
                Real s) {
  const auto enqueue = [&](Queue& queue, const View& first, const View& second) {
    temper::rot(queue, parts_of(first), parts_of(second), c.value, s.value);
  };
  run_on_pairs(call, enqueue, updated(call.vector(x, n, incx)), updated(call.vector(y, n, incy)));
}

inline void rotm(BlasCall& call, int64_t n, Output x, int64_t incx, Output y, int64_t incy,
                 Input parameters) {
  run_on_pairs(
      call, [](Queue& queue, auto... views) { temper::rotm(queue, views...); },
      updated(call.vector(x, n, incx)), updated(call.vector(y, n, incy)),
      BlasCall::numbers(parameters, call.type(), kRotationParameters));
}

inline void swap(BlasCall& call, int64_t n, Output x, int64_t incx, Output y, int64_t incy) {
  run_on_pairs(
      call, [](Queue& queue, auto... views) { temper::swap(queue, views...); },
      updated(call.vector(x, n, incx)), updated(call.vector(y, n, incy)));
}

inline void scal(BlasCall& call, int64_t n, Number alpha, Output x, int64_t incx) {
  if (n <= 0 || incx <= 0) return;
  call.run([&](Queue& queue, const View& vector) { temper::scal(queue, alpha, vector); },
           updated(call.vector(x, n, incx)));
}

inline void scal_by_real(BlasCall& call, int64_t n, Real alpha, Output x, int64_t incx) {
  if (n <= 0 || incx <= 0) return;
  call.run(
      [&](Queue& queue, const View& vector) { temper::scal(queue, alpha.value, parts_of(vector)); },
      updated(call.vector(x, n, incx)));
}

inline void copy(BlasCall& call, int64_t n, Input x, int64_t incx, Output y, int64_t incy) {
  run_on_pairs(
      call, [](Queue& queue, auto... views) { temper::copy(queue, views...); },
      call.vector(x, n, incx), written(call.vector(y, n, incy)));
}

inline void axpy(BlasCall& call, int64_t n, Number alpha, Input x, int64_t incx, Output y,
                 int64_t incy) {
  if (alpha == 0.0) return;
  run_on_pairs(
      call, [&](Queue& queue, auto... views) { temper::axpy(queue, alpha, views...); },
      call.vector(x, n, incx), updated(call.vector(y, n, incy)));
}

inline void dotu_sub(BlasCall& call, int64_t n, Input x, int64_t incx, Input y, int64_t incy,
                     Output result) {
  sum_products(call, call.vector(x, n, incx), call.vector(y, n, incy), result, call.type());
}

inline void dotc_sub(BlasCall& call, int64_t n, Input x, int64_t incx, Input y, int64_t incy,
                     Output result) {
  sum_products(call, conjugated(call.vector(x, n, incx)), call.vector(y, n, incy), result,
               call.type());
}

inline void dotu(BlasCall& call, int64_t n, Input x, int64_t incx, Input y, int64_t incy) {
  dotu_sub(call, n, x, incx, y, incy, call.result());
}

inline void dotc(BlasCall& call, int64_t n, Input x, int64_t incx, Input y, int64_t incy) {
  dotc_sub(call, n, x, incx, y, incy, call.result());
}

inline void dsdot(BlasCall& call, int64_t n, Input x, int64_t incx, Input y, int64_t incy) {
  sum_products(call, call.vector(x, n, incx), call.vector(y, n, incy), call.result(), Type::f64);
}

inline void sdsdot(BlasCall& call, int64_t n, Real addend, Input x, int64_t incx, Input y,
                   int64_t incy) {
  if (n <= 0) {
    const auto result = static_cast<float>(addend.value);
    std::memcpy(call.result(), &result, sizeof result);
    return;
  }
  call.run([&](Queue& queue, auto... views) { temper::sdsdot(queue, addend.value, views...); },
           call.vector(x, n, incx), call.vector(y, n, incy),
           written(BlasCall::numbers(call.result(), Type::f32)));
}

inline void nrm2(BlasCall& call, int64_t n, Input x, int64_t incx) {
  if (n <= 0) return;
  call.run([](Queue& queue, const View& vector,
              const View& norm) { temper::nrm2(queue, parts_of(vector), norm); },
           call.vector(x, n, incx),
           written(BlasCall::numbers(call.result(), real_of(call.type()))));
}

inline void asum(BlasCall& call, int64_t n, Input x, int64_t incx) {
  if (n <= 0 || incx <= 0) return;
  call.run([](Queue& queue, const View& vector,
              const View& sum) { temper::asum(queue, parts_of(vector), sum); },
           call.vector(x, n, incx),
           written(BlasCall::numbers(call.result(), real_of(call.type()))));
}

inline void iamax(BlasCall& call, int64_t n, Input x, int64_t incx) {
  if (n <= 0 || incx <= 0) return;
  int64_t index = 0;
  call.run([](Queue& queue, auto... views) { temper::iamax(queue, views...); },
           call.vector(x, n, incx), written(BlasCall::numbers(&index, Type::i64)));
  if (call.is_fortran()) ++index;
  std::memcpy(call.result(), &index, sizeof index);
}

}  // namespace temper::system_blas
