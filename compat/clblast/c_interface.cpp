// Each C function forwards to the C++ template of its name.
#include <clblast_c.h>

#include "compat/clblast/refusal.hpp"
#include "compat/clblast/types.hpp"

using namespace clblast;
using namespace temper::clblast_face;

namespace {

/// An argument in its C++ form. A C enumeration has the values of the C++ one.
template <typename To, typename From>
To converted(From value) {
  if constexpr (std::is_enum_v<To>) {
    return static_cast<To>(value);
  } else if constexpr (std::is_union_v<From>) {
    return {value.s[0], value.s[1]};  // From cl_float2 or cl_double2.
  } else if constexpr (std::is_pointer_v<To>) {
    return reinterpret_cast<To>(value);  // Arrays of those are laid out as std::complex is.
  } else {
    return value;
  }
}

template <typename... Parameters, typename... Arguments>
CLBlastStatusCode forward_to(StatusCode (*function)(Parameters...), Arguments... arguments) {
  return static_cast<CLBlastStatusCode>(function(converted<Parameters>(arguments)...));
}

template <typename T>
StatusCode GemmTempBufferSizeTo(Layout layout, Transpose a_transpose, Transpose b_transpose,
                                size_t m, size_t n, size_t k, size_t a_offset, size_t a_ld,
                                size_t b_offset, size_t b_ld, size_t c_offset, size_t c_ld,
                                cl_command_queue* queue, size_t* size) {
  if (size == nullptr) return StatusCode::kInvalidValue;
  return GemmTempBufferSize<T>(layout, a_transpose, b_transpose, m, n, k, a_offset, a_ld, b_offset,
                               b_ld, c_offset, c_ld, queue, *size);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types.

// Defines the function that `declare` declares in clblast_c.h.
#define DEFINE(declare, name, T, function, ...) \
  declare(name, T) { return forward_to(&function, __VA_ARGS__); }

// These define a routine for the types that their letters stand for. `name` follows the letter.
#define SD(declare, name, function, ...)                               \
  DEFINE(declare, CLBlastS##name, float, function<float>, __VA_ARGS__) \
  DEFINE(declare, CLBlastD##name, double, function<double>, __VA_ARGS__)
#define CZ(declare, name, function, ...)                                       \
  DEFINE(declare, CLBlastC##name, cl_float2, function<Complex32>, __VA_ARGS__) \
  DEFINE(declare, CLBlastZ##name, cl_double2, function<Complex64>, __VA_ARGS__)
#define H(declare, name, function, ...) \
  DEFINE(declare, CLBlastH##name, cl_half, function<half>, __VA_ARGS__)
#define SDH(...) SD(__VA_ARGS__) H(__VA_ARGS__)
#define SDCZ(...) SD(__VA_ARGS__) CZ(__VA_ARGS__)
#define SDCZH(...) SDCZ(__VA_ARGS__) H(__VA_ARGS__)

// For complex elements with real scalars.
#define REAL_CZ(declare, name, function, ...)                          \
  DEFINE(declare, CLBlastC##name, float, function<float>, __VA_ARGS__) \
  DEFINE(declare, CLBlastZ##name, double, function<double>, __VA_ARGS__)

// The reductions of one vector have other prefixes.
#define REDUCE(name, function) \
  DEFINE(CLBLAST_REDUCE, name, void, function, n, result_buffer, result_offset, X, QUEUE)
#define SUM(name, function)                    \
  REDUCE(CLBlastS##name, function<float>)      \
  REDUCE(CLBlastD##name, function<double>)     \
  REDUCE(CLBlastSc##name, function<Complex32>) \
  REDUCE(CLBlastDz##name, function<Complex64>) REDUCE(CLBlastH##name, function<half>)
#define INDEX(name, function)                  \
  REDUCE(CLBlastiS##name, function<float>)     \
  REDUCE(CLBlastiD##name, function<double>)    \
  REDUCE(CLBlastiC##name, function<Complex32>) \
  REDUCE(CLBlastiZ##name, function<Complex64>) REDUCE(CLBlastiH##name, function<half>)

// NOLINTEND(bugprone-macro-parentheses)

// Arguments that go together.
#define X x_buffer, x_offset, x_inc
#define Y y_buffer, y_offset, y_inc
#define A a_buffer, a_offset, a_ld
#define B b_buffer, b_offset, b_ld
#define C c_buffer, c_offset, c_ld
#define AP ap_buffer, ap_offset
#define TRIANGLE triangle, a_transpose, diagonal
#define PRODUCT layout, a_transpose, b_transpose, m, n, k
#define WINDOW                                                                                \
  kernel_mode, channels, height, width, kernel_h, kernel_w, pad_h, pad_w, stride_h, stride_w, \
      dilation_h, dilation_w
#define QUEUE queue, event

SD(CLBLAST_ROTG, rotg, Rotg, sa_buffer, sa_offset, sb_buffer, sb_offset, sc_buffer, sc_offset,
   ss_buffer, ss_offset, QUEUE)
SD(CLBLAST_ROTMG, rotmg, Rotmg, sd1_buffer, sd1_offset, sd2_buffer, sd2_offset, sx1_buffer,
   sx1_offset, sy1_buffer, sy1_offset, sparam_buffer, sparam_offset, QUEUE)
SD(CLBLAST_ROT, rot, Rot, n, X, Y, cos, sin, QUEUE)
SD(CLBLAST_ROTM, rotm, Rotm, n, X, Y, sparam_buffer, sparam_offset, QUEUE)
SDCZH(CLBLAST_COPY, swap, Swap, n, X, Y, QUEUE)
SDCZH(CLBLAST_SCAL, scal, Scal, n, alpha, X, QUEUE)
SDCZH(CLBLAST_COPY, copy, Copy, n, X, Y, QUEUE)
SDCZH(CLBLAST_AXPY, axpy, Axpy, n, alpha, X, Y, QUEUE)
SDH(CLBLAST_DOT, dot, Dot, n, dot_buffer, dot_offset, X, Y, QUEUE)
CZ(CLBLAST_DOT, dotu, Dotu, n, dot_buffer, dot_offset, X, Y, QUEUE)
CZ(CLBLAST_DOT, dotc, Dotc, n, dot_buffer, dot_offset, X, Y, QUEUE)
SUM(nrm2, Nrm2)
SUM(asum, Asum)
SUM(sum, Sum)
INDEX(amax, Amax)
INDEX(amin, Amin)
INDEX(max, Max)
INDEX(min, Min)

SDCZH(CLBLAST_GEMV, gemv, Gemv, layout, a_transpose, m, n, alpha, A, X, beta, Y, QUEUE)
SDCZH(CLBLAST_GBMV, gbmv, Gbmv, layout, a_transpose, m, n, kl, ku, alpha, A, X, beta, Y, QUEUE)
CZ(CLBLAST_SYMV, hemv, Hemv, layout, triangle, n, alpha, A, X, beta, Y, QUEUE)
CZ(CLBLAST_SBMV, hbmv, Hbmv, layout, triangle, n, k, alpha, A, X, beta, Y, QUEUE)
CZ(CLBLAST_SPMV, hpmv, Hpmv, layout, triangle, n, alpha, AP, X, beta, Y, QUEUE)
SDH(CLBLAST_SYMV, symv, Symv, layout, triangle, n, alpha, A, X, beta, Y, QUEUE)
SDH(CLBLAST_SBMV, sbmv, Sbmv, layout, triangle, n, k, alpha, A, X, beta, Y, QUEUE)
SDH(CLBLAST_SPMV, spmv, Spmv, layout, triangle, n, alpha, AP, X, beta, Y, QUEUE)
SDCZH(CLBLAST_TRMV, trmv, Trmv, layout, TRIANGLE, n, A, X, QUEUE)
SDCZH(CLBLAST_TBMV, tbmv, Tbmv, layout, TRIANGLE, n, k, A, X, QUEUE)
SDCZH(CLBLAST_TPMV, tpmv, Tpmv, layout, TRIANGLE, n, AP, X, QUEUE)
SDCZ(CLBLAST_TRMV, trsv, Trsv, layout, TRIANGLE, n, A, X, QUEUE)
SDCZ(CLBLAST_TBMV, tbsv, Tbsv, layout, TRIANGLE, n, k, A, X, QUEUE)
SDCZ(CLBLAST_TPMV, tpsv, Tpsv, layout, TRIANGLE, n, AP, X, QUEUE)
SDH(CLBLAST_GER, ger, Ger, layout, m, n, alpha, X, Y, A, QUEUE)
CZ(CLBLAST_GER, geru, Geru, layout, m, n, alpha, X, Y, A, QUEUE)
CZ(CLBLAST_GER, gerc, Gerc, layout, m, n, alpha, X, Y, A, QUEUE)
REAL_CZ(CLBLAST_SYR, her, Her, layout, triangle, n, alpha, X, A, QUEUE)
REAL_CZ(CLBLAST_SPR, hpr, Hpr, layout, triangle, n, alpha, X, AP, QUEUE)
CZ(CLBLAST_SYR2, her2, Her2, layout, triangle, n, alpha, X, Y, A, QUEUE)
CZ(CLBLAST_SPR2, hpr2, Hpr2, layout, triangle, n, alpha, X, Y, AP, QUEUE)
SDH(CLBLAST_SYR, syr, Syr, layout, triangle, n, alpha, X, A, QUEUE)
SDH(CLBLAST_SPR, spr, Spr, layout, triangle, n, alpha, X, AP, QUEUE)
SDH(CLBLAST_SYR2, syr2, Syr2, layout, triangle, n, alpha, X, Y, A, QUEUE)
SDH(CLBLAST_SPR2, spr2, Spr2, layout, triangle, n, alpha, X, Y, AP, QUEUE)

SDCZH(CLBLAST_GEMM, gemm, Gemm, PRODUCT, alpha, A, B, beta, C, QUEUE, cl_mem{})
SDCZH(CLBLAST_SYMM, symm, Symm, layout, side, triangle, m, n, alpha, A, B, beta, C, QUEUE)
CZ(CLBLAST_SYMM, hemm, Hemm, layout, side, triangle, m, n, alpha, A, B, beta, C, QUEUE)
SDCZH(CLBLAST_SYRK, syrk, Syrk, layout, triangle, a_transpose, n, k, alpha, A, beta, C, QUEUE)
REAL_CZ(CLBLAST_SYRK, herk, Herk, layout, triangle, a_transpose, n, k, alpha, A, beta, C, QUEUE)
SDCZH(CLBLAST_SYR2K, syr2k, Syr2k, layout, triangle, ab_transpose, n, k, alpha, A, B, beta, C,
      QUEUE)
SDCZH(CLBLAST_TRMM, trmm, Trmm, layout, side, TRIANGLE, m, n, alpha, A, B, QUEUE)
SDCZ(CLBLAST_TRMM, trsm, Trsm, layout, side, TRIANGLE, m, n, alpha, A, B, QUEUE)

SDCZH(CLBLAST_HAD, had, Had, n, alpha, X, Y, beta, z_buffer, z_offset, z_inc, QUEUE)
SDCZH(CLBLAST_OMATCOPY, omatcopy, Omatcopy, layout, a_transpose, m, n, alpha, A, B, QUEUE)
SDCZH(CLBLAST_IM2COL, im2col, Im2col, WINDOW, from_buffer, from_offset, to_buffer, to_offset, QUEUE)
SDCZH(CLBLAST_IM2COL, col2im, Col2im, WINDOW, from_buffer, from_offset, to_buffer, to_offset, QUEUE)
SDH(CLBLAST_CONVGEMM, convgemm, Convgemm, WINDOW, num_kernels, batch_count, im_buffer, im_offset,
    kernel_buffer, kernel_offset, result_buffer, result_offset, QUEUE)
SDCZH(CLBLAST_AXPY_BATCHED, axpyBatched, AxpyBatched, n, alphas, x_buffer, x_offsets, x_inc,
      y_buffer, y_offsets, y_inc, batch_count, QUEUE)
SDCZH(CLBLAST_GEMM_BATCHED, gemmBatched, GemmBatched, PRODUCT, alphas, a_buffer, a_offsets, a_ld,
      b_buffer, b_offsets, b_ld, betas, c_buffer, c_offsets, c_ld, batch_count, QUEUE)
SDCZH(CLBLAST_GEMM_STRIDED_BATCHED, gemmStridedBatched, GemmStridedBatched, PRODUCT, alpha, A,
      a_stride, B, b_stride, beta, C, c_stride, batch_count, QUEUE)
SDCZH(CLBLAST_GEMM_WITH_TEMP_BUFFER, gemmWithTempBuffer, Gemm, PRODUCT, alpha, A, B, beta, C, QUEUE,
      temp_buffer)
SDCZH(CLBLAST_GEMM_TEMP_BUFFER_SIZE, GemmTempBufferSize, GemmTempBufferSizeTo, PRODUCT, a_offset,
      a_ld, b_offset, b_ld, c_offset, c_ld, queue, temp_buffer_size)

CLBLAST_HER2K(CLBlastCher2k, cl_float2, float) {
  return forward_to(&Her2k<Complex32, float>, layout, triangle, ab_transpose, n, k, alpha, A, B,
                    beta, C, QUEUE);
}

CLBLAST_HER2K(CLBlastZher2k, cl_double2, double) {
  return forward_to(&Her2k<Complex64, double>, layout, triangle, ab_transpose, n, k, alpha, A, B,
                    beta, C, QUEUE);
}

CLBlastStatusCode CLBlastClearCache() { return forward_to(&ClearCache); }

CLBlastStatusCode CLBlastFillCache(cl_device_id device) { return forward_to(&FillCache, device); }

CLBlastStatusCode CLBlastOverrideParameters(cl_device_id device, const char* kernel_name,
                                            CLBlastPrecision precision, size_t num_parameters,
                                            const char** parameters_names,
                                            const size_t* parameters_values) {
  return static_cast<CLBlastStatusCode>(guarded([&] {
    require(kernel_name != nullptr, StatusCode::kInvalidValue);
    std::unordered_map<std::string, size_t> parameters;
    for (size_t i = 0; i < num_parameters; ++i) {
      require(parameters_names != nullptr && parameters_names[i] != nullptr &&
                  parameters_values != nullptr,
              StatusCode::kInvalidValue);
      parameters[parameters_names[i]] = parameters_values[i];
    }
    const StatusCode status =
        OverrideParameters(device, kernel_name, converted<Precision>(precision), parameters);
    require(status == StatusCode::kSuccess, status);
  }));
}
