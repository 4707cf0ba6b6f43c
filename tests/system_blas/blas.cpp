#include "system_blas/blas.hpp"

#include <dlfcn.h>

#include <cmath>
#include <cstdlib>
#include <cstring>
#include <random>
#include <stdexcept>

#include "support/checks.hpp"

namespace temper::testing {
namespace {

[[gnu::constructor]] void keep_calls_on_the_device() {
  set_variables({{"TEMPER_OFFLOAD", "always"}, {"TEMPER_HOST_BLAS", "none"}});
}

}  // namespace

const char* const kReferenceBlas = REFERENCE_BLAS;

void* reference_blas() {
  static void* const library = dlopen(kReferenceBlas, RTLD_LAZY);
  if (library == nullptr) throw std::runtime_error("install libblas3, for " REFERENCE_BLAS);
  return library;
}

Spy& spy() {
  static Spy& shared = *new Spy;
  return shared;
}

void set_variables(const Variables& variables) {
  for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
}

void in_process_with(const Variables& variables, const std::function<void()>& body) {
  in_fresh_process([&] {
    set_variables(variables);
    body();
  });
}

std::vector<float> integers(size_t count) {
  thread_local std::minstd_rand random;
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(random() % 7) - 3;
  return values;
}

::testing::AssertionResult Multiplication::is_right() const {
  const int lda = ((op == kNoTrans) == (order == kColumnMajor) ? m : k) + 1;
  const int ldb = ((op == kNoTrans) == (order == kColumnMajor) ? k : n) + 2;
  const int ldc = (order == kColumnMajor ? m : n) + 3;
  const size_t most_lines = std::max({m, n, k});
  const std::vector<float> a = integers(lda * most_lines);
  const std::vector<float> b = integers(ldb * most_lines);
  std::vector<float> c = integers(ldc * most_lines);
  if (beta == 0) std::ranges::fill(c, NAN);
  std::vector<float> expected = c;

  // Its own CBLAS would call back into the library under test.
  static void* const reference = dlsym(reference_blas(), "sgemm_");
  const auto multiply = [&](int rows, int cols, const float* left, int left_lead,
                            const float* right, int right_lead) {
    const char* letter = op == kNoTrans ? "N" : "T";
    const float two = 2;
    reinterpret_cast<void (*)(...)>(reference)(letter, letter, &rows, &cols, &k, &two, left,
                                               &left_lead, right, &right_lead, &beta,
                                               expected.data(), &ldc, size_t{1}, size_t{1});
  };
  if (order == kColumnMajor) {
    multiply(m, n, a.data(), lda, b.data(), ldb);
  } else {
    multiply(n, m, b.data(), ldb, a.data(), lda);
  }

  cblas_sgemm(order, op, op, m, n, k, 2, a.data(), lda, b.data(), ldb, beta, c.data(), ldc);
  for (size_t i = 0; i < c.size(); ++i) {
    if (c[i] == expected[i] || (std::isnan(c[i]) && std::isnan(expected[i]))) continue;
    return ::testing::AssertionFailure() << "c[" << i << "] is " << c[i] << ", not " << expected[i];
  }
  return ::testing::AssertionSuccess();
}

}  // namespace temper::testing

using temper::testing::spy;

#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

#pragma GCC visibility push(default)
extern "C" {

temper_status temper_queue_create(const char* device, temper_queue** queue) {
  ++spy().queues;
  return REAL(temper_queue_create)(device, queue);
}

temper_status temper_queue_device(const temper_queue* queue, temper_device_info* info) {
  const temper_status status = REAL(temper_queue_device)(queue, info);
  spy().device_id = info->id;
  if (spy().hides_fp64) info->has_fp64 = 0;
  if (spy().memory_bytes > 0) info->memory_bytes = info->max_buffer_bytes = spy().memory_bytes;
  return status;
}

temper_status temper_buffer_create(const temper_queue* queue, int64_t bytes,
                                   temper_buffer** buffer) {
  ++spy().buffers;
  return REAL(temper_buffer_create)(queue, bytes > spy().free_bytes ? INT64_MAX : bytes, buffer);
}

temper_status temper_buffer_write(temper_queue* queue, temper_buffer* buffer, int64_t byte_offset,
                                  int64_t bytes, const void* from) {
  spy().bytes_written += bytes;
  return REAL(temper_buffer_write)(queue, buffer, byte_offset, bytes, from);
}

temper_status temper_buffer_read(temper_queue* queue, const temper_buffer* buffer,
                                 int64_t byte_offset, int64_t bytes, void* to) {
  if (spy().reads++ == spy().failing_read) return TEMPER_DRIVER_ERROR;
  return REAL(temper_buffer_read)(queue, buffer, byte_offset, bytes, to);
}

temper_status temper_gemm(temper_queue* queue, const temper_scalar* alpha, const temper_view* a,
                          const temper_view* b, const temper_scalar* beta, const temper_view* c,
                          const temper_options* options) {
  if (spy().products++ == spy().failing_product) return TEMPER_DRIVER_ERROR;
  return REAL(temper_gemm)(queue, alpha, a, b, beta, c, options);
}

void xerbla_(const char* name, const int* position, size_t length) {
  spy().invalid = std::string(name, length) + ':' + std::to_string(*position);
}

void cblas_xerbla(int position, const char* name, const char* /*format*/, ...) {
  xerbla_(name, &position, std::strlen(name));
}
}
#pragma GCC visibility pop
