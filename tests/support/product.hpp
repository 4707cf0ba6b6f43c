#pragma once

#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

#include "routines/run.hpp"

namespace temper::testing {

enum class Batching {
  strided,
  backwards,  ///< With a negative stride.
  offsets,    ///< Shuffled.
  shared,     ///< One matrix serves the whole batch.
};

/// How a matrix lies in its buffer.
struct Placement {
  bool by_rows = false;
  bool conjugated = false;
  int64_t offset = 0;
  int64_t padding = 0;  ///< After each column, or row.
  int64_t step = 1;     ///< Along a column, or row. May be negative.
  bool lines_backwards = false;
  Batching batching = Batching::strided;
};

enum class ScalarForm { value, per_matrix, on_device, on_device_per_matrix };

/// A product to test. The forms with a value for each matrix mix 0 and 1 in with the value given.
struct ProductCase {
  int64_t m = 37;
  int64_t n = 19;
  int64_t k = 53;
  int64_t batch = 1;
  impl::DType type = impl::DType::f32;
  impl::DType out_type = impl::usual_out_type(type);
  Placement a;
  Placement b;
  Placement c;
  impl::Number alpha = {2, impl::is_complex(type) ? -0.5 : 0};
  impl::Number beta = {-3, impl::is_complex(type) ? 0.25 : 0};
  ScalarForm alpha_form = ScalarForm::value;
  ScalarForm beta_form = ScalarForm::value;
  impl::MathMode mode = impl::MathMode::standard;
};

std::string to_string(const ProductCase& product);

/// Matrices in a buffer of their own, with a copy on the host. Every byte starts as poison, which
/// reads as NaN in any floating-point type.
class TestMatrix {
 public:
  TestMatrix(impl::Queue& queue, impl::DType type, int64_t rows, int64_t cols, int64_t batch,
             const Placement& placement);

  const impl::View& view() const { return view_; }

  /// Of the host's copy, as the product sees it: conjugated, and shared by the batch, if it is.
  impl::Number at(int64_t row, int64_t col, int64_t matrix) const;
  void set(int64_t row, int64_t col, int64_t matrix, impl::Number value);
  size_t byte_offset(int64_t row, int64_t col, int64_t matrix) const;
  const std::vector<std::byte>& host_bytes() const { return bytes_; }

  void upload();
  std::vector<std::byte> download() const;

 private:
  impl::Queue& queue_;
  std::vector<int64_t> batch_offsets_;
  impl::View view_;
  std::vector<std::byte> bytes_;
  std::optional<impl::Buffer> buffer_;
};

/// Alpha or beta in any of its forms.
class TestScalar {
 public:
  TestScalar(impl::Queue& queue, const ProductCase& product, impl::Number value, ScalarForm form,
             int64_t phase);

  impl::Argument scalar() const;
  impl::Number of_matrix(int64_t matrix) const { return values_[matrix % values_.size()]; }

 private:
  ScalarForm form_;
  std::vector<impl::Number> values_;
  std::optional<TestMatrix> on_device_;
};

struct GemmArguments {
  impl::Argument alpha;
  impl::View a, b;
  impl::Argument beta;
  impl::View c;
};

/// A case's operands on the device, with seeded random values. What must not be read stays poison:
/// padding, the inputs where alpha is 0, and c where beta is 0.
class TestProduct {
 public:
  TestProduct(impl::Queue& queue, const ProductCase& product);

  GemmArguments call() const;
  impl::Call lowered(const GemmArguments& given) const;
  impl::Problem problem() const { return lowered(call()).problem; }

  /// Calls gemm with the arguments of `call`.
  void run(const GemmArguments& call, impl::CallOptions options = {}) const;
  void run() const { run(call()); }

  /// Compares every element of c with a sum in extended precision, within the bound on rounding
  /// error that holds for any order of summation. Every other byte must be as it was.
  ::testing::AssertionResult is_right() const;

  /// No byte of any operand has changed.
  bool is_untouched() const;

  TestMatrix a;
  TestMatrix b;
  TestMatrix c;

 private:
  impl::Queue& queue_;
  ProductCase case_;
  TestScalar alpha_;
  TestScalar beta_;
};

/// Runs the case through gemm, and checks it.
::testing::AssertionResult computes(impl::Queue& queue, const ProductCase& product);

/// The queue runs the problem with this config, not with a fallback.
bool uses(impl::Queue& queue, const impl::Problem& problem, const impl::Config& config);

}  // namespace temper::testing
