#include "compat/clblast/call.hpp"

using namespace temper;
using namespace temper::clblast_face;

// A routine makes the view of A. That says all else, and leads to one of these.
namespace {

void multiply(const ClblastCall& call, Complex64 alpha, const View& a, const Place& x_place,
              Complex64 beta, const Place& y_place, decltype(gemv)* general = gemv) {
  if (a.rows == 0 || a.cols == 0) return call.skip();
  const auto [x, y] = call.vectors(a.cols, x_place, a.rows, y_place);
  (a.structure == TEMPER_GENERAL ? general : symv)(call.queue_for_product(), alpha, a, x, beta, y,
                                                   call.options());
}

void multiply_in_place(const ClblastCall& call, const View& a, const Place& x) {
  trmv(call.queue(), a, call.vector(kX, a.rows, x), call.options());
}

void solve(const ClblastCall& call, const View& a, const Place& x) {
  trsv(call.queue(), a, call.vector(kX, a.rows, x), call.options());
}

void add_outer_product(const ClblastCall& call, Complex64 alpha, const Place& x_place,
                       const Place& y_place, bool conjugates_y, const View& a) {
  if (a.rows == 0 || a.cols == 0) return call.skip();
  const auto [x, y] = call.vectors(a.rows, x_place, a.cols, y_place);
  ger(call.queue(), alpha, x, conjugates_y ? conjugated(y) : y, a, call.options());
}

void add_rank_one(const ClblastCall& call, Complex64 alpha, const Place& x, const View& a) {
  syr(call.queue(), alpha, call.vector(kX, a.rows, x), a, call.options());
}

void add_rank_two(const ClblastCall& call, Complex64 alpha, const Place& x_place,
                  const Place& y_place, const View& a) {
  const auto [x, y] = call.vectors(a.rows, x_place, a.rows, y_place);
  syr2(call.queue(), alpha, x, y, a, call.options());
}

}  // namespace

namespace clblast {

template <typename T>
StatusCode Gemv(Layout layout, Transpose a_transpose, size_t m, size_t n, T alpha, cl_mem a_buffer,
                size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc,
                T beta, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue,
                cl_event* event) {
  return run<T>("?gemv", queue, event, [&](const ClblastCall& call) {
    const View a =
        transposed_by(a_transpose, call.matrix(kA, layout, m, n, {a_buffer, a_offset, a_ld}));
    // Held to one kernel, gemm is much faster than gemv.
    multiply(call, number(alpha), a, {x_buffer, x_offset, x_inc}, number(beta),
             {y_buffer, y_offset, y_inc}, call.may_be_timed() ? gemm : gemv);
  });
}
EXPORT_SDCZH(Gemv);

template <typename T>
StatusCode Gbmv(Layout layout, Transpose a_transpose, size_t m, size_t n, size_t kl, size_t ku,
                T alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer,
                size_t x_offset, size_t x_inc, T beta, cl_mem y_buffer, size_t y_offset,
                size_t y_inc, cl_command_queue* queue, cl_event* event) {
  return run<T>("?gbmv", queue, event, [&](const ClblastCall& call) {
    const View a =
        transposed_by(a_transpose, call.band(layout, m, n, kl, ku, {a_buffer, a_offset, a_ld}));
    multiply(call, number(alpha), a, {x_buffer, x_offset, x_inc}, number(beta),
             {y_buffer, y_offset, y_inc});
  });
}
EXPORT_SDCZH(Gbmv);

template <typename T>
StatusCode Hemv(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem a_buffer,
                size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc,
                T beta, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue,
                cl_event* event) {
  return run<T>("?hemv", queue, event, [&](const ClblastCall& call) {
    const View a = hermitian(triangle, call.matrix(kA, layout, n, n, {a_buffer, a_offset, a_ld}));
    multiply(call, number(alpha), a, {x_buffer, x_offset, x_inc}, number(beta),
             {y_buffer, y_offset, y_inc});
  });
}
EXPORT_CZ(Hemv);

template <typename T>
StatusCode Hbmv(Layout layout, Triangle triangle, size_t n, size_t k, T alpha, cl_mem a_buffer,
                size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc,
                T beta, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue,
                cl_event* event) {
  return run<T>("?hbmv", queue, event, [&](const ClblastCall& call) {
    const View a =
        hermitian(triangle, call.half_band(layout, triangle, n, k, {a_buffer, a_offset, a_ld}));
    multiply(call, number(alpha), a, {x_buffer, x_offset, x_inc}, number(beta),
             {y_buffer, y_offset, y_inc});
  });
}
EXPORT_CZ(Hbmv);

template <typename T>
StatusCode Hpmv(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem ap_buffer,
                size_t ap_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, T beta,
                cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue,
                cl_event* event) {
  return run<T>("?hpmv", queue, event, [&](const ClblastCall& call) {
    const View a = hermitian(triangle, call.packed(layout, n, {ap_buffer, ap_offset}));
    multiply(call, number(alpha), a, {x_buffer, x_offset, x_inc}, number(beta),
             {y_buffer, y_offset, y_inc});
  });
}
EXPORT_CZ(Hpmv);

template <typename T>
StatusCode Symv(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem a_buffer,
                size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc,
                T beta, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue,
                cl_event* event) {
  return run<T>("?symv", queue, event, [&](const ClblastCall& call) {
    const View a = symmetric(triangle, call.matrix(kA, layout, n, n, {a_buffer, a_offset, a_ld}));
    multiply(call, number(alpha), a, {x_buffer, x_offset, x_inc}, number(beta),
             {y_buffer, y_offset, y_inc});
  });
}
EXPORT_SDH(Symv);

template <typename T>
StatusCode Sbmv(Layout layout, Triangle triangle, size_t n, size_t k, T alpha, cl_mem a_buffer,
                size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc,
                T beta, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue,
                cl_event* event) {
  return run<T>("?sbmv", queue, event, [&](const ClblastCall& call) {
    const View a =
        symmetric(triangle, call.half_band(layout, triangle, n, k, {a_buffer, a_offset, a_ld}));
    multiply(call, number(alpha), a, {x_buffer, x_offset, x_inc}, number(beta),
             {y_buffer, y_offset, y_inc});
  });
}
EXPORT_SDH(Sbmv);

template <typename T>
StatusCode Spmv(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem ap_buffer,
                size_t ap_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, T beta,
                cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue,
                cl_event* event) {
  return run<T>("?spmv", queue, event, [&](const ClblastCall& call) {
    const View a = symmetric(triangle, call.packed(layout, n, {ap_buffer, ap_offset}));
    multiply(call, number(alpha), a, {x_buffer, x_offset, x_inc}, number(beta),
             {y_buffer, y_offset, y_inc});
  });
}
EXPORT_SDH(Spmv);

template <typename T>
StatusCode Trmv(Layout layout, Triangle triangle, Transpose a_transpose, Diagonal diagonal,
                size_t n, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer,
                size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event) {
  return run<T>("?trmv", queue, event, [&](const ClblastCall& call) {
    const View a = call.matrix(kA, layout, n, n, {a_buffer, a_offset, a_ld});
    multiply_in_place(call, triangular(triangle, a_transpose, diagonal, a),
                      {x_buffer, x_offset, x_inc});
  });
}
EXPORT_SDCZH(Trmv);

template <typename T>
StatusCode Tbmv(Layout layout, Triangle triangle, Transpose a_transpose, Diagonal diagonal,
                size_t n, size_t k, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer,
                size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event) {
  return run<T>("?tbmv", queue, event, [&](const ClblastCall& call) {
    const View a = call.half_band(layout, triangle, n, k, {a_buffer, a_offset, a_ld});
    multiply_in_place(call, triangular(triangle, a_transpose, diagonal, a),
                      {x_buffer, x_offset, x_inc});
  });
}
EXPORT_SDCZH(Tbmv);

template <typename T>
StatusCode Tpmv(Layout layout, Triangle triangle, Transpose a_transpose, Diagonal diagonal,
                size_t n, cl_mem ap_buffer, size_t ap_offset, cl_mem x_buffer, size_t x_offset,
                size_t x_inc, cl_command_queue* queue, cl_event* event) {
  return run<T>("?tpmv", queue, event, [&](const ClblastCall& call) {
    const View a = call.packed(layout, n, {ap_buffer, ap_offset});
    multiply_in_place(call, triangular(triangle, a_transpose, diagonal, a),
                      {x_buffer, x_offset, x_inc});
  });
}
EXPORT_SDCZH(Tpmv);

template <typename T>
StatusCode Trsv(Layout layout, Triangle triangle, Transpose a_transpose, Diagonal diagonal,
                size_t n, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer,
                size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event) {
  return run<T>("?trsv", queue, event, [&](const ClblastCall& call) {
    const View a = call.matrix(kA, layout, n, n, {a_buffer, a_offset, a_ld});
    solve(call, triangular(triangle, a_transpose, diagonal, a), {x_buffer, x_offset, x_inc});
  });
}
EXPORT_SDCZ(Trsv);

template <typename T>
StatusCode Tbsv(Layout layout, Triangle triangle, Transpose a_transpose, Diagonal diagonal,
                size_t n, size_t k, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer,
                size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event) {
  return run<T>("?tbsv", queue, event, [&](const ClblastCall& call) {
    const View a = call.half_band(layout, triangle, n, k, {a_buffer, a_offset, a_ld});
    solve(call, triangular(triangle, a_transpose, diagonal, a), {x_buffer, x_offset, x_inc});
  });
}
EXPORT_SDCZ(Tbsv);

template <typename T>
StatusCode Tpsv(Layout layout, Triangle triangle, Transpose a_transpose, Diagonal diagonal,
                size_t n, cl_mem ap_buffer, size_t ap_offset, cl_mem x_buffer, size_t x_offset,
                size_t x_inc, cl_command_queue* queue, cl_event* event) {
  return run<T>("?tpsv", queue, event, [&](const ClblastCall& call) {
    const View a = call.packed(layout, n, {ap_buffer, ap_offset});
    solve(call, triangular(triangle, a_transpose, diagonal, a), {x_buffer, x_offset, x_inc});
  });
}
EXPORT_SDCZ(Tpsv);

template <typename T>
StatusCode Ger(Layout layout, size_t m, size_t n, T alpha, cl_mem x_buffer, size_t x_offset,
               size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_mem a_buffer,
               size_t a_offset, size_t a_ld, cl_command_queue* queue, cl_event* event) {
  return run<T>("?ger", queue, event, [&](const ClblastCall& call) {
    const View a = call.matrix(kA, layout, m, n, {a_buffer, a_offset, a_ld});
    add_outer_product(call, number(alpha), {x_buffer, x_offset, x_inc}, {y_buffer, y_offset, y_inc},
                      /*conjugates_y=*/false, a);
  });
}
EXPORT_SDH(Ger);

template <typename T>
StatusCode Geru(Layout layout, size_t m, size_t n, T alpha, cl_mem x_buffer, size_t x_offset,
                size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_mem a_buffer,
                size_t a_offset, size_t a_ld, cl_command_queue* queue, cl_event* event) {
  return run<T>("?geru", queue, event, [&](const ClblastCall& call) {
    const View a = call.matrix(kA, layout, m, n, {a_buffer, a_offset, a_ld});
    add_outer_product(call, number(alpha), {x_buffer, x_offset, x_inc}, {y_buffer, y_offset, y_inc},
                      /*conjugates_y=*/false, a);
  });
}
EXPORT_CZ(Geru);

template <typename T>
StatusCode Gerc(Layout layout, size_t m, size_t n, T alpha, cl_mem x_buffer, size_t x_offset,
                size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_mem a_buffer,
                size_t a_offset, size_t a_ld, cl_command_queue* queue, cl_event* event) {
  return run<T>("?gerc", queue, event, [&](const ClblastCall& call) {
    const View a = call.matrix(kA, layout, m, n, {a_buffer, a_offset, a_ld});
    add_outer_product(call, number(alpha), {x_buffer, x_offset, x_inc}, {y_buffer, y_offset, y_inc},
                      /*conjugates_y=*/true, a);
  });
}
EXPORT_CZ(Gerc);

template <typename T>
StatusCode Her(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem x_buffer,
               size_t x_offset, size_t x_inc, cl_mem a_buffer, size_t a_offset, size_t a_ld,
               cl_command_queue* queue, cl_event* event) {
  return run<std::complex<T>>("?her", queue, event, [&](const ClblastCall& call) {
    const View a = hermitian(triangle, call.matrix(kA, layout, n, n, {a_buffer, a_offset, a_ld}));
    add_rank_one(call, number(alpha), {x_buffer, x_offset, x_inc}, a);
  });
}
EXPORT_SD(Her);

template <typename T>
StatusCode Hpr(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem x_buffer,
               size_t x_offset, size_t x_inc, cl_mem ap_buffer, size_t ap_offset,
               cl_command_queue* queue, cl_event* event) {
  return run<std::complex<T>>("?hpr", queue, event, [&](const ClblastCall& call) {
    const View a = hermitian(triangle, call.packed(layout, n, {ap_buffer, ap_offset}));
    add_rank_one(call, number(alpha), {x_buffer, x_offset, x_inc}, a);
  });
}
EXPORT_SD(Hpr);

template <typename T>
StatusCode Her2(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem x_buffer,
                size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc,
                cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_command_queue* queue,
                cl_event* event) {
  return run<T>("?her2", queue, event, [&](const ClblastCall& call) {
    const View a = hermitian(triangle, call.matrix(kA, layout, n, n, {a_buffer, a_offset, a_ld}));
    add_rank_two(call, number(alpha), {x_buffer, x_offset, x_inc}, {y_buffer, y_offset, y_inc}, a);
  });
}
EXPORT_CZ(Her2);

template <typename T>
StatusCode Hpr2(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem x_buffer,
                size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc,
                cl_mem ap_buffer, size_t ap_offset, cl_command_queue* queue, cl_event* event) {
  return run<T>("?hpr2", queue, event, [&](const ClblastCall& call) {
    const View a = hermitian(triangle, call.packed(layout, n, {ap_buffer, ap_offset}));
    add_rank_two(call, number(alpha), {x_buffer, x_offset, x_inc}, {y_buffer, y_offset, y_inc}, a);
  });
}
EXPORT_CZ(Hpr2);

template <typename T>
StatusCode Syr(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem x_buffer,
               size_t x_offset, size_t x_inc, cl_mem a_buffer, size_t a_offset, size_t a_ld,
               cl_command_queue* queue, cl_event* event) {
  return run<T>("?syr", queue, event, [&](const ClblastCall& call) {
    const View a = symmetric(triangle, call.matrix(kA, layout, n, n, {a_buffer, a_offset, a_ld}));
    add_rank_one(call, number(alpha), {x_buffer, x_offset, x_inc}, a);
  });
}
EXPORT_SDH(Syr);

template <typename T>
StatusCode Spr(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem x_buffer,
               size_t x_offset, size_t x_inc, cl_mem ap_buffer, size_t ap_offset,
               cl_command_queue* queue, cl_event* event) {
  return run<T>("?spr", queue, event, [&](const ClblastCall& call) {
    const View a = symmetric(triangle, call.packed(layout, n, {ap_buffer, ap_offset}));
    add_rank_one(call, number(alpha), {x_buffer, x_offset, x_inc}, a);
  });
}
EXPORT_SDH(Spr);

template <typename T>
StatusCode Syr2(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem x_buffer,
                size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc,
                cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_command_queue* queue,
                cl_event* event) {
  return run<T>("?syr2", queue, event, [&](const ClblastCall& call) {
    const View a = symmetric(triangle, call.matrix(kA, layout, n, n, {a_buffer, a_offset, a_ld}));
    add_rank_two(call, number(alpha), {x_buffer, x_offset, x_inc}, {y_buffer, y_offset, y_inc}, a);
  });
}
EXPORT_SDH(Syr2);

template <typename T>
StatusCode Spr2(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem x_buffer,
                size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc,
                cl_mem ap_buffer, size_t ap_offset, cl_command_queue* queue, cl_event* event) {
  return run<T>("?spr2", queue, event, [&](const ClblastCall& call) {
    const View a = symmetric(triangle, call.packed(layout, n, {ap_buffer, ap_offset}));
    add_rank_two(call, number(alpha), {x_buffer, x_offset, x_inc}, {y_buffer, y_offset, y_inc}, a);
  });
}
EXPORT_SDH(Spr2);

}  // namespace clblast
