// What a program sees of libblas.so.3, and a view of what that library asks of Temper.
#pragma once

#include <gmock/gmock.h>
#include <temper/temper.h>

#include <atomic>
#include <functional>
#include <map>
#include <string>
#include <vector>

inline constexpr int kRowMajor = 101, kColumnMajor = 102;
inline constexpr int kNoTrans = 111, kTrans = 112;
inline constexpr int kLower = 122;

extern "C" {
void cblas_saxpy(int n, float alpha, const float* x, int incx, float* y, int incy);
void cblas_daxpy(int n, double alpha, const double* x, int incx, double* y, int incy);
void cblas_scopy(int n, const float* x, int incx, float* y, int incy);
void cblas_sscal(int n, float alpha, float* x, int incx);
float cblas_snrm2(int n, const float* x, int incx);
size_t cblas_isamax(int n, const float* x, int incx);
void cblas_ssyr(int order, int uplo, int n, float alpha, const float* x, int incx, float* a,
                int lda);
void cblas_sgemm(int order, int op_a, int op_b, int m, int n, int k, float alpha, const float* a,
                 int lda, const float* b, int ldb, float beta, float* c, int ldc);
}

namespace temper::testing {

extern const char* const kReferenceBlas;

/// That library, opened. Throws if it is missing.
void* reference_blas();

/// This program stands between the library and Temper, to watch it and to play other devices.
struct Spy {
  std::atomic<int> queues = 0;
  std::atomic<int> buffers = 0;
  std::atomic<int> products = 0;
  std::atomic<int> reads = 0;
  std::atomic<int64_t> bytes_written = 0;
  std::string device_id;

  bool hides_fp64 = false;
  int64_t memory_bytes = 0;        ///< What the device claims, unless 0.
  int64_t free_bytes = INT64_MAX;  ///< No larger buffer can be made.
  int failing_product = -1;        ///< Counted from 0.
  int failing_read = -1;

  std::string invalid;  ///< "DGEMM :3", after xerbla_ or cblas_xerbla.
};

Spy& spy();

using Variables = std::map<std::string, std::string>;

/// The library reads its variables once. Without any, it has no host BLAS: whatever it computes
/// comes from the device.
void set_variables(const Variables& variables);

/// Runs `body`, with its assertions, in a new process that has these variables.
void in_process_with(const Variables& variables, const std::function<void()>& body);

/// Small integers, whose products and sums are exact.
std::vector<float> integers(size_t count);

/// c = 2 * a * b + beta * c through cblas_sgemm, with padded operands.
struct Multiplication {
  int m, n, k;
  int order = kColumnMajor;
  int op = kNoTrans;  ///< Of a and of b.
  float beta = 3;

  /// Compares all of c's memory with what it must be.
  ::testing::AssertionResult is_right() const;
};

}  // namespace temper::testing
