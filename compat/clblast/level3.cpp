#include "compat/clblast/call.hpp"

using namespace temper;
using namespace temper::clblast_face;

namespace {

/// `symmetric` or `hermitian`.
using Mirror = View(Triangle, const View&);

void multiply_mirrored(const ClblastCall& call, Mirror* mirror, Layout layout, Side side,
                       Triangle triangle, size_t m, size_t n, Complex64 alpha, const Place& a_place,
                       const Place& b_place, Complex64 beta, const Place& c_place) {
  if (m == 0 || n == 0) return call.skip();
  const size_t order = is_left(side) ? m : n;
  const View a = mirror(triangle, call.matrix(kA, layout, order, order, a_place));
  const View b = call.matrix(kB, layout, m, n, b_place);
  const View c = call.matrix(kC, layout, m, n, c_place);
  symm(call.queue(), alpha, is_left(side) ? a : b, is_left(side) ? b : a, beta, c, call.options());
}

/// With one place it is syrk or herk, and with two syr2k or her2k.
void update(const ClblastCall& call, Mirror* mirror, Layout layout, Triangle triangle,
            Transpose transpose, size_t n, size_t k, Complex64 alpha, const Place& a_place,
            const std::optional<Place>& b_place, Complex64 beta, const Place& c_place) {
  // As in CLBlast, either kind of transpose means the one that suits C.
  if (transpose == Transpose::kYes || transpose == Transpose::kConjugate) {
    transpose = mirror == hermitian ? Transpose::kConjugate : Transpose::kYes;
  }
  const View a = call.matrix(kA, layout, n, k, a_place, transpose);
  const View b = b_place ? call.matrix(kB, layout, n, k, *b_place, transpose) : a;
  const View c = mirror(triangle, call.matrix(kC, layout, n, n, c_place));
  if (b_place) return syr2k(call.queue(), alpha, a, b, beta, c, call.options());
  syrk(call.queue(), alpha, a, beta, c, call.options());
}

/// `routine` is trmm or trsm.
void apply_triangle(const ClblastCall& call, decltype(trmm)* routine, Layout layout, Side side,
                    Triangle triangle, Transpose transpose, Diagonal diagonal, size_t m, size_t n,
                    Complex64 alpha, const Place& a_place, const Place& b_place) {
  if (m == 0 || n == 0) return call.skip();
  const size_t order = is_left(side) ? m : n;
  const View a =
      triangular(triangle, transpose, diagonal, call.matrix(kA, layout, order, order, a_place));
  const View b = call.matrix(kB, layout, m, n, b_place);
  routine(call.queue(), alpha, seen_from(side, a), seen_from(side, b), call.options());
}

}  // namespace

namespace clblast {

template <typename T>
StatusCode Gemm(Layout layout, Transpose a_transpose, Transpose b_transpose, size_t m, size_t n,
                size_t k, T alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer,
                size_t b_offset, size_t b_ld, T beta, cl_mem c_buffer, size_t c_offset, size_t c_ld,
                cl_command_queue* queue, cl_event* event, cl_mem /*temp_buffer*/) {
  return run<T>("?gemm", queue, event, [&](const ClblastCall& call) {
    if (m == 0 || n == 0) return call.skip();
    const View a = call.matrix(kA, layout, m, k, {a_buffer, a_offset, a_ld}, a_transpose);
    const View b = call.matrix(kB, layout, k, n, {b_buffer, b_offset, b_ld}, b_transpose);
    const View c = call.matrix(kC, layout, m, n, {c_buffer, c_offset, c_ld});
    gemm(call.queue_for_product(), number(alpha), a, b, number(beta), c, call.options());
  });
}
EXPORT_SDCZH(Gemm);

template <typename T>
StatusCode GemmTempBufferSize(Layout /*layout*/, Transpose /*a_transpose*/,
                              Transpose /*b_transpose*/, size_t /*m*/, size_t /*n*/, size_t /*k*/,
                              size_t /*a_offset*/, size_t /*a_ld*/, size_t /*b_offset*/,
                              size_t /*b_ld*/, size_t /*c_offset*/, size_t /*c_ld*/,
                              cl_command_queue* queue, size_t& temp_buffer_size) {
  // None is needed, but a caller may go on to allocate it, and OpenCL has no empty buffers.
  return guarded([&] {
    const ClblastCall checked(type_of(T{}), queue, nullptr);
    temp_buffer_size = sizeof(T);
  });
}
EXPORT_SDCZH(GemmTempBufferSize);

template <typename T>
StatusCode Symm(Layout layout, Side side, Triangle triangle, size_t m, size_t n, T alpha,
                cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset,
                size_t b_ld, T beta, cl_mem c_buffer, size_t c_offset, size_t c_ld,
                cl_command_queue* queue, cl_event* event) {
  return run<T>("?symm", queue, event, [&](const ClblastCall& call) {
    multiply_mirrored(call, symmetric, layout, side, triangle, m, n, number(alpha),
                      {a_buffer, a_offset, a_ld}, {b_buffer, b_offset, b_ld}, number(beta),
                      {c_buffer, c_offset, c_ld});
  });
}
EXPORT_SDCZH(Symm);

template <typename T>
StatusCode Hemm(Layout layout, Side side, Triangle triangle, size_t m, size_t n, T alpha,
                cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset,
                size_t b_ld, T beta, cl_mem c_buffer, size_t c_offset, size_t c_ld,
                cl_command_queue* queue, cl_event* event) {
  return run<T>("?hemm", queue, event, [&](const ClblastCall& call) {
    multiply_mirrored(call, hermitian, layout, side, triangle, m, n, number(alpha),
                      {a_buffer, a_offset, a_ld}, {b_buffer, b_offset, b_ld}, number(beta),
                      {c_buffer, c_offset, c_ld});
  });
}
EXPORT_CZ(Hemm);

template <typename T>
StatusCode Syrk(Layout layout, Triangle triangle, Transpose a_transpose, size_t n, size_t k,
                T alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, T beta, cl_mem c_buffer,
                size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event) {
  return run<T>("?syrk", queue, event, [&](const ClblastCall& call) {
    update(call, symmetric, layout, triangle, a_transpose, n, k, number(alpha),
           {a_buffer, a_offset, a_ld}, std::nullopt, number(beta), {c_buffer, c_offset, c_ld});
  });
}
EXPORT_SDCZH(Syrk);

template <typename T>
StatusCode Herk(Layout layout, Triangle triangle, Transpose a_transpose, size_t n, size_t k,
                T alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, T beta, cl_mem c_buffer,
                size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event) {
  return run<std::complex<T>>("?herk", queue, event, [&](const ClblastCall& call) {
    update(call, hermitian, layout, triangle, a_transpose, n, k, number(alpha),
           {a_buffer, a_offset, a_ld}, std::nullopt, number(beta), {c_buffer, c_offset, c_ld});
  });
}
EXPORT_SD(Herk);

template <typename T>
StatusCode Syr2k(Layout layout, Triangle triangle, Transpose ab_transpose, size_t n, size_t k,
                 T alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer,
                 size_t b_offset, size_t b_ld, T beta, cl_mem c_buffer, size_t c_offset,
                 size_t c_ld, cl_command_queue* queue, cl_event* event) {
  return run<T>("?syr2k", queue, event, [&](const ClblastCall& call) {
    update(call, symmetric, layout, triangle, ab_transpose, n, k, number(alpha),
           {a_buffer, a_offset, a_ld}, Place{b_buffer, b_offset, b_ld}, number(beta),
           {c_buffer, c_offset, c_ld});
  });
}
EXPORT_SDCZH(Syr2k);

template <typename T, typename U>
StatusCode Her2k(Layout layout, Triangle triangle, Transpose ab_transpose, size_t n, size_t k,
                 T alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer,
                 size_t b_offset, size_t b_ld, U beta, cl_mem c_buffer, size_t c_offset,
                 size_t c_ld, cl_command_queue* queue, cl_event* event) {
  return run<T>("?her2k", queue, event, [&](const ClblastCall& call) {
    update(call, hermitian, layout, triangle, ab_transpose, n, k, number(alpha),
           {a_buffer, a_offset, a_ld}, Place{b_buffer, b_offset, b_ld}, number(beta),
           {c_buffer, c_offset, c_ld});
  });
}
EXPORT(Her2k<Complex32, float>);
EXPORT(Her2k<Complex64, double>);

template <typename T>
StatusCode Trmm(Layout layout, Side side, Triangle triangle, Transpose a_transpose,
                Diagonal diagonal, size_t m, size_t n, T alpha, cl_mem a_buffer, size_t a_offset,
                size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, cl_command_queue* queue,
                cl_event* event) {
  return run<T>("?trmm", queue, event, [&](const ClblastCall& call) {
    apply_triangle(call, trmm, layout, side, triangle, a_transpose, diagonal, m, n, number(alpha),
                   {a_buffer, a_offset, a_ld}, {b_buffer, b_offset, b_ld});
  });
}
EXPORT_SDCZH(Trmm);

template <typename T>
StatusCode Trsm(Layout layout, Side side, Triangle triangle, Transpose a_transpose,
                Diagonal diagonal, size_t m, size_t n, T alpha, cl_mem a_buffer, size_t a_offset,
                size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, cl_command_queue* queue,
                cl_event* event) {
  return run<T>("?trsm", queue, event, [&](const ClblastCall& call) {
    apply_triangle(call, trsm, layout, side, triangle, a_transpose, diagonal, m, n, number(alpha),
                   {a_buffer, a_offset, a_ld}, {b_buffer, b_offset, b_ld});
  });
}
EXPORT_SDCZ(Trsm);

}  // namespace clblast
