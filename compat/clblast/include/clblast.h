// CLBlast's C++ interface, as Temper provides it. docs/clblast.md is its manual.
//
// T is float, double, std::complex of either, or cl_half; clblast_c.h shows which of them each
// routine has. Offsets, increments and leading dimensions count elements. A routine enqueues its
// work and returns. If `event` is not null it receives an event that covers all of that work, which
// the caller releases.
#ifndef CLBLAST_CLBLAST_H_
#define CLBLAST_CLBLAST_H_

#ifdef __APPLE__
#if __has_include(<CL/opencl.h>)
#include <CL/opencl.h>
#else
#include <OpenCL/opencl.h>
#endif
#else
#include <CL/opencl.h>
#endif

#include <cstdlib>
#include <string>
#include <unordered_map>

#define CLBLAST_VERSION_MAJOR 1
#define CLBLAST_VERSION_MINOR 7
#define CLBLAST_VERSION_PATCH 0

namespace clblast {

enum class StatusCode {
  // OpenCL's own numbers.
  kSuccess = 0,
  kOpenCLCompilerNotAvailable = -3,
  kTempBufferAllocFailure = -4,
  kOpenCLOutOfResources = -5,
  kOpenCLOutOfHostMemory = -6,
  kOpenCLBuildProgramFailure = -11,
  kInvalidValue = -30,
  kInvalidCommandQueue = -36,
  kInvalidMemObject = -38,
  kInvalidBinary = -42,
  kInvalidBuildOptions = -43,
  kInvalidProgram = -44,
  kInvalidProgramExecutable = -45,
  kInvalidKernelName = -46,
  kInvalidKernelDefinition = -47,
  kInvalidKernel = -48,
  kInvalidArgIndex = -49,
  kInvalidArgValue = -50,
  kInvalidArgSize = -51,
  kInvalidKernelArgs = -52,
  kInvalidLocalNumDimensions = -53,
  kInvalidLocalThreadsTotal = -54,
  kInvalidLocalThreadsDim = -55,
  kInvalidGlobalOffset = -56,
  kInvalidEventWaitList = -57,
  kInvalidEvent = -58,
  kInvalidOperation = -59,
  kInvalidBufferSize = -61,
  kInvalidGlobalWorkSize = -63,

  // Faults in a routine's arguments.
  kNotImplemented = -1024,
  kInvalidMatrixA = -1022,
  kInvalidMatrixB = -1021,
  kInvalidMatrixC = -1020,
  kInvalidVectorX = -1019,
  kInvalidVectorY = -1018,
  kInvalidDimension = -1017,
  kInvalidLeadDimA = -1016,
  kInvalidLeadDimB = -1015,
  kInvalidLeadDimC = -1014,
  kInvalidIncrementX = -1013,
  kInvalidIncrementY = -1012,
  kInsufficientMemoryA = -1011,
  kInsufficientMemoryB = -1010,
  kInsufficientMemoryC = -1009,
  kInsufficientMemoryX = -1008,
  kInsufficientMemoryY = -1007,

  // All others.
  kInsufficientMemoryTemp = -2050,
  kInvalidBatchCount = -2049,
  kInvalidOverrideKernel = -2048,
  kMissingOverrideParameter = -2047,
  kInvalidLocalMemUsage = -2046,
  kNoHalfPrecision = -2045,
  kNoDoublePrecision = -2044,
  kInvalidVectorScalar = -2043,
  kInsufficientMemoryScalar = -2042,
  kDatabaseError = -2041,
  kUnknownError = -2040,
  kUnexpectedError = -2039,
  kInvalidVectorZ = -2038,
  kInvalidIncrementZ = -2037,
  kInsufficientMemoryZ = -2036
};

enum class Layout { kRowMajor = 101, kColMajor = 102 };
enum class Transpose { kNo = 111, kYes = 112, kConjugate = 113 };
enum class Triangle { kUpper = 121, kLower = 122 };
enum class Diagonal { kNonUnit = 131, kUnit = 132 };
enum class Side { kLeft = 141, kRight = 142 };
enum class KernelMode { kCrossCorrelation = 151, kConvolution = 152 };

enum class Precision {
  kHalf = 16,
  kSingle = 32,
  kDouble = 64,
  kComplexSingle = 3232,
  kComplexDouble = 6464,
  kAny = -1
};

// Level 1

/// Finds the rotation (sc, ss) that takes (sa, sb) to (r, 0).
template <typename T>
StatusCode Rotg(cl_mem sa_buffer, size_t sa_offset, cl_mem sb_buffer, size_t sb_offset,
                cl_mem sc_buffer, size_t sc_offset, cl_mem ss_buffer, size_t ss_offset,
                cl_command_queue* queue, cl_event* event = nullptr);

/// The same without square roots. sparam receives five numbers.
template <typename T>
StatusCode Rotmg(cl_mem sd1_buffer, size_t sd1_offset, cl_mem sd2_buffer, size_t sd2_offset,
                 cl_mem sx1_buffer, size_t sx1_offset, cl_mem sy1_buffer, size_t sy1_offset,
                 cl_mem sparam_buffer, size_t sparam_offset, cl_command_queue* queue,
                 cl_event* event = nullptr);

/// (x, y) = (cos x + sin y, cos y - sin x).
template <typename T>
StatusCode Rot(size_t n, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer,
               size_t y_offset, size_t y_inc, T cos, T sin, cl_command_queue* queue,
               cl_event* event = nullptr);

/// Applies the rotation that Rotmg found.
template <typename T>
StatusCode Rotm(size_t n, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer,
                size_t y_offset, size_t y_inc, cl_mem sparam_buffer, size_t sparam_offset,
                cl_command_queue* queue, cl_event* event = nullptr);

template <typename T>
StatusCode Swap(size_t n, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer,
                size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event = nullptr);

/// x = alpha x.
template <typename T>
StatusCode Scal(size_t n, T alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc,
                cl_command_queue* queue, cl_event* event = nullptr);

/// y = x.
template <typename T>
StatusCode Copy(size_t n, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer,
                size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event = nullptr);

/// y += alpha x.
template <typename T>
StatusCode Axpy(size_t n, T alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer,
                size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event = nullptr);

/// The sum of x y, for real vectors.
template <typename T>
StatusCode Dot(size_t n, cl_mem dot_buffer, size_t dot_offset, cl_mem x_buffer, size_t x_offset,
               size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc,
               cl_command_queue* queue, cl_event* event = nullptr);

/// The same for complex vectors.
template <typename T>
StatusCode Dotu(size_t n, cl_mem dot_buffer, size_t dot_offset, cl_mem x_buffer, size_t x_offset,
                size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc,
                cl_command_queue* queue, cl_event* event = nullptr);

/// The sum of conj(x) y.
template <typename T>
StatusCode Dotc(size_t n, cl_mem dot_buffer, size_t dot_offset, cl_mem x_buffer, size_t x_offset,
                size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc,
                cl_command_queue* queue, cl_event* event = nullptr);

/// The Euclidean norm. The result is a T; of a complex one, only the real part is written.
template <typename T>
StatusCode Nrm2(size_t n, cl_mem nrm2_buffer, size_t nrm2_offset, cl_mem x_buffer, size_t x_offset,
                size_t x_inc, cl_command_queue* queue, cl_event* event = nullptr);

/// The sum of |re| + |im|, stored as by Nrm2.
template <typename T>
StatusCode Asum(size_t n, cl_mem asum_buffer, size_t asum_offset, cl_mem x_buffer, size_t x_offset,
                size_t x_inc, cl_command_queue* queue, cl_event* event = nullptr);

template <typename T>
StatusCode Sum(size_t n, cl_mem sum_buffer, size_t sum_offset, cl_mem x_buffer, size_t x_offset,
               size_t x_inc, cl_command_queue* queue, cl_event* event = nullptr);

/// Where |re| + |im| is first largest. The result is a cl_uint, counted from 0.
template <typename T>
StatusCode Amax(size_t n, cl_mem imax_buffer, size_t imax_offset, cl_mem x_buffer, size_t x_offset,
                size_t x_inc, cl_command_queue* queue, cl_event* event = nullptr);

/// Where |re| + |im| is first smallest.
template <typename T>
StatusCode Amin(size_t n, cl_mem imin_buffer, size_t imin_offset, cl_mem x_buffer, size_t x_offset,
                size_t x_inc, cl_command_queue* queue, cl_event* event = nullptr);

/// Where the real part is first largest.
template <typename T>
StatusCode Max(size_t n, cl_mem imax_buffer, size_t imax_offset, cl_mem x_buffer, size_t x_offset,
               size_t x_inc, cl_command_queue* queue, cl_event* event = nullptr);

/// Where the real part is first smallest.
template <typename T>
StatusCode Min(size_t n, cl_mem imin_buffer, size_t imin_offset, cl_mem x_buffer, size_t x_offset,
               size_t x_inc, cl_command_queue* queue, cl_event* event = nullptr);

// Level 2. In a name, B means that A is banded, and P that it is packed. The mark ' transposes, and
// in the Hermitian routines it conjugates too.

/// y = alpha op(A) x + beta y.
template <typename T>
StatusCode Gemv(Layout layout, Transpose a_transpose, size_t m, size_t n, T alpha, cl_mem a_buffer,
                size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc,
                T beta, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue,
                cl_event* event = nullptr);
template <typename T>
StatusCode Gbmv(Layout layout, Transpose a_transpose, size_t m, size_t n, size_t kl, size_t ku,
                T alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer,
                size_t x_offset, size_t x_inc, T beta, cl_mem y_buffer, size_t y_offset,
                size_t y_inc, cl_command_queue* queue, cl_event* event = nullptr);

/// y = alpha A x + beta y, for a Hermitian A.
template <typename T>
StatusCode Hemv(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem a_buffer,
                size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc,
                T beta, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue,
                cl_event* event = nullptr);
template <typename T>
StatusCode Hbmv(Layout layout, Triangle triangle, size_t n, size_t k, T alpha, cl_mem a_buffer,
                size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc,
                T beta, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue,
                cl_event* event = nullptr);
template <typename T>
StatusCode Hpmv(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem ap_buffer,
                size_t ap_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, T beta,
                cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue,
                cl_event* event = nullptr);

/// The same for a symmetric A.
template <typename T>
StatusCode Symv(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem a_buffer,
                size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc,
                T beta, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue,
                cl_event* event = nullptr);
template <typename T>
StatusCode Sbmv(Layout layout, Triangle triangle, size_t n, size_t k, T alpha, cl_mem a_buffer,
                size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc,
                T beta, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue,
                cl_event* event = nullptr);
template <typename T>
StatusCode Spmv(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem ap_buffer,
                size_t ap_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, T beta,
                cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue,
                cl_event* event = nullptr);

/// x = op(A) x, for a triangular A.
template <typename T>
StatusCode Trmv(Layout layout, Triangle triangle, Transpose a_transpose, Diagonal diagonal,
                size_t n, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer,
                size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event = nullptr);
template <typename T>
StatusCode Tbmv(Layout layout, Triangle triangle, Transpose a_transpose, Diagonal diagonal,
                size_t n, size_t k, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer,
                size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event = nullptr);
template <typename T>
StatusCode Tpmv(Layout layout, Triangle triangle, Transpose a_transpose, Diagonal diagonal,
                size_t n, cl_mem ap_buffer, size_t ap_offset, cl_mem x_buffer, size_t x_offset,
                size_t x_inc, cl_command_queue* queue, cl_event* event = nullptr);

/// x = inverse(op(A)) x, for a triangular A.
template <typename T>
StatusCode Trsv(Layout layout, Triangle triangle, Transpose a_transpose, Diagonal diagonal,
                size_t n, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer,
                size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event = nullptr);
template <typename T>
StatusCode Tbsv(Layout layout, Triangle triangle, Transpose a_transpose, Diagonal diagonal,
                size_t n, size_t k, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer,
                size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event = nullptr);
template <typename T>
StatusCode Tpsv(Layout layout, Triangle triangle, Transpose a_transpose, Diagonal diagonal,
                size_t n, cl_mem ap_buffer, size_t ap_offset, cl_mem x_buffer, size_t x_offset,
                size_t x_inc, cl_command_queue* queue, cl_event* event = nullptr);

/// A += alpha x y', for real vectors, for complex ones, and with y conjugated.
template <typename T>
StatusCode Ger(Layout layout, size_t m, size_t n, T alpha, cl_mem x_buffer, size_t x_offset,
               size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_mem a_buffer,
               size_t a_offset, size_t a_ld, cl_command_queue* queue, cl_event* event = nullptr);
template <typename T>
StatusCode Geru(Layout layout, size_t m, size_t n, T alpha, cl_mem x_buffer, size_t x_offset,
                size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_mem a_buffer,
                size_t a_offset, size_t a_ld, cl_command_queue* queue, cl_event* event = nullptr);
template <typename T>
StatusCode Gerc(Layout layout, size_t m, size_t n, T alpha, cl_mem x_buffer, size_t x_offset,
                size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_mem a_buffer,
                size_t a_offset, size_t a_ld, cl_command_queue* queue, cl_event* event = nullptr);

/// A += alpha x x', for a Hermitian A. The elements are std::complex<T>.
template <typename T>
StatusCode Her(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem x_buffer,
               size_t x_offset, size_t x_inc, cl_mem a_buffer, size_t a_offset, size_t a_ld,
               cl_command_queue* queue, cl_event* event = nullptr);
template <typename T>
StatusCode Hpr(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem x_buffer,
               size_t x_offset, size_t x_inc, cl_mem ap_buffer, size_t ap_offset,
               cl_command_queue* queue, cl_event* event = nullptr);

/// A += alpha x y' + (alpha x y')', for a Hermitian A.
template <typename T>
StatusCode Her2(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem x_buffer,
                size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc,
                cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_command_queue* queue,
                cl_event* event = nullptr);
template <typename T>
StatusCode Hpr2(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem x_buffer,
                size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc,
                cl_mem ap_buffer, size_t ap_offset, cl_command_queue* queue,
                cl_event* event = nullptr);

/// A += alpha x x', for a symmetric A.
template <typename T>
StatusCode Syr(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem x_buffer,
               size_t x_offset, size_t x_inc, cl_mem a_buffer, size_t a_offset, size_t a_ld,
               cl_command_queue* queue, cl_event* event = nullptr);
template <typename T>
StatusCode Spr(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem x_buffer,
               size_t x_offset, size_t x_inc, cl_mem ap_buffer, size_t ap_offset,
               cl_command_queue* queue, cl_event* event = nullptr);

/// A += alpha x y' + (alpha x y')', for a symmetric A.
template <typename T>
StatusCode Syr2(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem x_buffer,
                size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc,
                cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_command_queue* queue,
                cl_event* event = nullptr);
template <typename T>
StatusCode Spr2(Layout layout, Triangle triangle, size_t n, T alpha, cl_mem x_buffer,
                size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc,
                cl_mem ap_buffer, size_t ap_offset, cl_command_queue* queue,
                cl_event* event = nullptr);

// Level 3

/// C = alpha op(A) op(B) + beta C. Any temp_buffer is accepted, and left alone.
template <typename T>
StatusCode Gemm(Layout layout, Transpose a_transpose, Transpose b_transpose, size_t m, size_t n,
                size_t k, T alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer,
                size_t b_offset, size_t b_ld, T beta, cl_mem c_buffer, size_t c_offset, size_t c_ld,
                cl_command_queue* queue, cl_event* event = nullptr, cl_mem temp_buffer = nullptr);

/// C = alpha A B + beta C, or alpha B A + beta C, for a symmetric or a Hermitian A.
template <typename T>
StatusCode Symm(Layout layout, Side side, Triangle triangle, size_t m, size_t n, T alpha,
                cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset,
                size_t b_ld, T beta, cl_mem c_buffer, size_t c_offset, size_t c_ld,
                cl_command_queue* queue, cl_event* event = nullptr);
template <typename T>
StatusCode Hemm(Layout layout, Side side, Triangle triangle, size_t m, size_t n, T alpha,
                cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset,
                size_t b_ld, T beta, cl_mem c_buffer, size_t c_offset, size_t c_ld,
                cl_command_queue* queue, cl_event* event = nullptr);

/// C = alpha op(A) op(A)' + beta C. Herk's elements are std::complex<T>.
template <typename T>
StatusCode Syrk(Layout layout, Triangle triangle, Transpose a_transpose, size_t n, size_t k,
                T alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, T beta, cl_mem c_buffer,
                size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event = nullptr);
template <typename T>
StatusCode Herk(Layout layout, Triangle triangle, Transpose a_transpose, size_t n, size_t k,
                T alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, T beta, cl_mem c_buffer,
                size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event = nullptr);

/// C = alpha op(A) op(B)' + (alpha op(A) op(B)')' + beta C. U is the type of T's parts.
template <typename T>
StatusCode Syr2k(Layout layout, Triangle triangle, Transpose ab_transpose, size_t n, size_t k,
                 T alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer,
                 size_t b_offset, size_t b_ld, T beta, cl_mem c_buffer, size_t c_offset,
                 size_t c_ld, cl_command_queue* queue, cl_event* event = nullptr);
template <typename T, typename U>
StatusCode Her2k(Layout layout, Triangle triangle, Transpose ab_transpose, size_t n, size_t k,
                 T alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer,
                 size_t b_offset, size_t b_ld, U beta, cl_mem c_buffer, size_t c_offset,
                 size_t c_ld, cl_command_queue* queue, cl_event* event = nullptr);

/// B = alpha op(A) B, or alpha B op(A), for a triangular A.
template <typename T>
StatusCode Trmm(Layout layout, Side side, Triangle triangle, Transpose a_transpose,
                Diagonal diagonal, size_t m, size_t n, T alpha, cl_mem a_buffer, size_t a_offset,
                size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, cl_command_queue* queue,
                cl_event* event = nullptr);

/// The same with the inverse of op(A).
template <typename T>
StatusCode Trsm(Layout layout, Side side, Triangle triangle, Transpose a_transpose,
                Diagonal diagonal, size_t m, size_t n, T alpha, cl_mem a_buffer, size_t a_offset,
                size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, cl_command_queue* queue,
                cl_event* event = nullptr);

// Extensions

/// z = alpha x y + beta z, element by element.
template <typename T>
StatusCode Had(size_t n, T alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer,
               size_t y_offset, size_t y_inc, T beta, cl_mem z_buffer, size_t z_offset,
               size_t z_inc, cl_command_queue* queue, cl_event* event = nullptr);

/// B = alpha op(A).
template <typename T>
StatusCode Omatcopy(Layout layout, Transpose a_transpose, size_t m, size_t n, T alpha,
                    cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset,
                    size_t b_ld, cl_command_queue* queue, cl_event* event = nullptr);

/// Writes out the patches that a convolution's kernel meets in an image.
template <typename T>
StatusCode Im2col(KernelMode kernel_mode, size_t channels, size_t height, size_t width,
                  size_t kernel_h, size_t kernel_w, size_t pad_h, size_t pad_w, size_t stride_h,
                  size_t stride_w, size_t dilation_h, size_t dilation_w, cl_mem im_buffer,
                  size_t im_offset, cl_mem col_buffer, size_t col_offset, cl_command_queue* queue,
                  cl_event* event = nullptr);

/// Adds each element of the patches to the pixel that Im2col takes it from.
template <typename T>
StatusCode Col2im(KernelMode kernel_mode, size_t channels, size_t height, size_t width,
                  size_t kernel_h, size_t kernel_w, size_t pad_h, size_t pad_w, size_t stride_h,
                  size_t stride_w, size_t dilation_h, size_t dilation_w, cl_mem col_buffer,
                  size_t col_offset, cl_mem im_buffer, size_t im_offset, cl_command_queue* queue,
                  cl_event* event = nullptr);

/// Convolves each image of a batch with each kernel.
template <typename T>
StatusCode Convgemm(KernelMode kernel_mode, size_t channels, size_t height, size_t width,
                    size_t kernel_h, size_t kernel_w, size_t pad_h, size_t pad_w, size_t stride_h,
                    size_t stride_w, size_t dilation_h, size_t dilation_w, size_t num_kernels,
                    size_t batch_count, cl_mem im_buffer, size_t im_offset, cl_mem kernel_buffer,
                    size_t kernel_offset, cl_mem result_buffer, size_t result_offset,
                    cl_command_queue* queue, cl_event* event = nullptr);

/// The arrays are in host memory, hold batch_count values each, and are read before the return.
template <typename T>
StatusCode AxpyBatched(size_t n, const T* alphas, cl_mem x_buffer, const size_t* x_offsets,
                       size_t x_inc, cl_mem y_buffer, const size_t* y_offsets, size_t y_inc,
                       size_t batch_count, cl_command_queue* queue, cl_event* event = nullptr);
template <typename T>
StatusCode GemmBatched(Layout layout, Transpose a_transpose, Transpose b_transpose, size_t m,
                       size_t n, size_t k, const T* alphas, cl_mem a_buffer,
                       const size_t* a_offsets, size_t a_ld, cl_mem b_buffer,
                       const size_t* b_offsets, size_t b_ld, const T* betas, cl_mem c_buffer,
                       const size_t* c_offsets, size_t c_ld, size_t batch_count,
                       cl_command_queue* queue, cl_event* event = nullptr);

template <typename T>
StatusCode GemmStridedBatched(Layout layout, Transpose a_transpose, Transpose b_transpose, size_t m,
                              size_t n, size_t k, T alpha, cl_mem a_buffer, size_t a_offset,
                              size_t a_ld, size_t a_stride, cl_mem b_buffer, size_t b_offset,
                              size_t b_ld, size_t b_stride, T beta, cl_mem c_buffer,
                              size_t c_offset, size_t c_ld, size_t c_stride, size_t batch_count,
                              cl_command_queue* queue, cl_event* event = nullptr);

/// A size in bytes for Gemm's temp_buffer.
template <typename T>
StatusCode GemmTempBufferSize(Layout layout, Transpose a_transpose, Transpose b_transpose, size_t m,
                              size_t n, size_t k, size_t a_offset, size_t a_ld, size_t b_offset,
                              size_t b_ld, size_t c_offset, size_t c_ld, cl_command_queue* queue,
                              size_t& temp_buffer_size);

// Caches

/// Lets go of every queue, context, kernel and scratch buffer.
StatusCode ClearCache();

/// Compiles the commonest kernels into the disk cache.
StatusCode FillCache(cl_device_id device);

// Parameters. They describe CLBlast's kernels, so they are checked and kept, but not used.

StatusCode RetrieveParameters(cl_device_id device, const std::string& kernel_name,
                              Precision precision,
                              std::unordered_map<std::string, size_t>& parameters);
StatusCode OverrideParameters(cl_device_id device, const std::string& kernel_name,
                              Precision precision,
                              const std::unordered_map<std::string, size_t>& parameters);

// Each of these tunes Temper's kernel for the job, for about `fraction` of a minute. `parameters`
// receives values that OverrideParameters accepts.

template <typename T>
StatusCode TuneXaxpy(cl_command_queue* queue, size_t n, double fraction,
                     std::unordered_map<std::string, size_t>& parameters);
template <typename T>
StatusCode TuneXdot(cl_command_queue* queue, size_t n, double fraction,
                    std::unordered_map<std::string, size_t>& parameters);
template <typename T>
StatusCode TuneXgemv(cl_command_queue* queue, size_t m, size_t n, double fraction,
                     std::unordered_map<std::string, size_t>& parameters);
template <typename T>
StatusCode TuneXger(cl_command_queue* queue, size_t m, size_t n, double fraction,
                    std::unordered_map<std::string, size_t>& parameters);
template <typename T>
StatusCode TuneXgemm(cl_command_queue* queue, size_t m, size_t n, size_t k, double fraction,
                     std::unordered_map<std::string, size_t>& parameters);
template <typename T>
StatusCode TuneXgemmDirect(cl_command_queue* queue, size_t m, size_t n, size_t k, double fraction,
                           std::unordered_map<std::string, size_t>& parameters);
template <typename T>
StatusCode TuneCopy(cl_command_queue* queue, size_t m, size_t n, double fraction,
                    std::unordered_map<std::string, size_t>& parameters);
template <typename T>
StatusCode TunePad(cl_command_queue* queue, size_t m, size_t n, double fraction,
                   std::unordered_map<std::string, size_t>& parameters);
template <typename T>
StatusCode TuneTranspose(cl_command_queue* queue, size_t m, size_t n, double fraction,
                         std::unordered_map<std::string, size_t>& parameters);
template <typename T>
StatusCode TunePadtranspose(cl_command_queue* queue, size_t m, size_t n, double fraction,
                            std::unordered_map<std::string, size_t>& parameters);
template <typename T>
StatusCode TuneInvert(cl_command_queue* queue, size_t m, size_t n, size_t k, double fraction,
                      std::unordered_map<std::string, size_t>& parameters);

}  // namespace clblast

#endif
