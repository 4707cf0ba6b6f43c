#include "support/product.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/error.hpp"
#include "routines/routine.hpp"

namespace temper::testing {

using namespace impl;
using ::testing::AssertionFailure;
using ::testing::AssertionResult;
using ::testing::AssertionSuccess;

namespace {

using Exact = std::complex<long double>;

constexpr std::byte kPoison{0xff};
constexpr int64_t kGuardElements = 32;

Number random_element(DType type, std::mt19937_64& random) {
  std::uniform_real_distribution<double> part(-1, 1);
  if (is_integer(type)) return std::round(127 * part(random));
  return {part(random), is_complex(type) ? part(random) : 0};
}

void randomize(TestMatrix& matrices, int64_t matrix, std::mt19937_64& random) {
  const View& view = matrices.view();
  for (int64_t col = 0; col < view.cols; ++col) {
    for (int64_t row = 0; row < view.rows; ++row) {
      matrices.set(row, col, matrix, random_element(view.type, random));
    }
  }
}

long double magnitude(Exact value) { return std::abs(value.real()) + std::abs(value.imag()); }

/// Bounds the error of either part of a result whose terms' magnitudes add up to `scale`.
long double tolerance(const ProductCase& product, long double scale, Exact exact) {
  if (is_integer(product.type)) return 0;
  // A whole unit in the last place for each addition, because matrix units truncate.
  const long double unit = std::ldexp(2.0L, -traits(accumulator_of(product.type)).precision);
  long double relative = unit * (product.k * (is_complex(product.type) ? 2 : 1) + 4);
  if (product.type == DType::f32 && product.mode == MathMode::tf32) relative += 0x1p-9;
  if (product.type == DType::f32 && product.mode == MathMode::split) relative += 0x1p-20;
  const long double in_sum = relative * scale;
  const long double underflow = product.out_type == DType::f16 ? 0x1p-25 : 0;
  return in_sum + underflow +
         std::ldexp(magnitude(exact) + in_sum, -traits(product.out_type).precision);
}

/// One matrix's elements, with those of a row together.
std::vector<Number> rows_of(const TestMatrix& matrices, int64_t matrix, bool transpose) {
  const View view = transpose ? transposed(matrices.view()) : matrices.view();
  std::vector<Number> values;
  for (int64_t i = 0; i < view.rows; ++i) {
    for (int64_t j = 0; j < view.cols; ++j) {
      values.push_back(transpose ? matrices.at(j, i, matrix) : matrices.at(i, j, matrix));
    }
  }
  return values;
}

std::string to_string(const Placement& placement) {
  return fmt::format("by {}{} offset {} padding {} step {}{} batching {}",
                     placement.by_rows ? "rows" : "columns",
                     placement.conjugated ? " conjugated" : "", placement.offset, placement.padding,
                     placement.step, placement.lines_backwards ? " backwards" : "",
                     static_cast<int>(placement.batching));
}

}  // namespace

std::string to_string(const ProductCase& product) {
  return fmt::format(
      "{} to {} ({}), {}x{}x{}, batch {}; A {}; B {}; C {}; alpha {} in form {}, beta {} in form "
      "{}",
      name_of(product.type), name_of(product.out_type), name_of(product.mode), product.m, product.n,
      product.k, product.batch, to_string(product.a), to_string(product.b), to_string(product.c),
      product.alpha.real(), static_cast<int>(product.alpha_form), product.beta.real(),
      static_cast<int>(product.beta_form));
}

TestMatrix::TestMatrix(Queue& queue, DType type, int64_t rows, int64_t cols, int64_t batch,
                       const Placement& placement)
    : queue_(queue) {
  const int64_t length = placement.by_rows ? cols : rows;
  const int64_t lines = placement.by_rows ? rows : cols;
  const int64_t pitch = length * std::abs(placement.step) + placement.padding;
  const int64_t size = pitch * lines + placement.padding;
  if (placement.batching == Batching::shared) batch = 1;

  view_ = {{.rows = length,
            .cols = lines,
            .row_stride = placement.step,
            .col_stride = placement.lines_backwards ? -pitch : pitch,
            .batch = batch,
            .batch_stride = placement.batching == Batching::backwards ? -size : size,
            .type = type,
            .conjugated = placement.conjugated}};
  const auto lead = [](int64_t extent, int64_t stride) {
    return std::max<int64_t>(extent - 1, 0) * std::max<int64_t>(-stride, 0);
  };
  view_.offset = placement.offset + lead(length, view_.row_stride) + lead(lines, view_.col_stride) +
                 lead(batch, view_.batch_stride);
  if (placement.by_rows) view_ = transposed(view_);
  if (placement.batching == Batching::offsets) {
    for (int64_t matrix = 0; matrix < batch; ++matrix) batch_offsets_.push_back(matrix * size);
    std::ranges::shuffle(batch_offsets_, std::mt19937_64(size));
    view_.batch_offsets = batch_offsets_;
    view_.batch_stride = 0;
  }
  bytes_.assign((placement.offset + batch * size + kGuardElements) * size_of(type), kPoison);
  view_.memory = buffer_.emplace(queue.device(), std::ssize(bytes_)).memory();
}

size_t TestMatrix::byte_offset(int64_t row, int64_t col, int64_t matrix) const {
  if (view_.batch == 1) matrix = 0;
  const int64_t start =
      batch_offsets_.empty() ? matrix * view_.batch_stride : batch_offsets_[matrix];
  return (view_.offset + start + row * view_.row_stride + col * view_.col_stride) *
         size_of(view_.type);
}

Number TestMatrix::at(int64_t row, int64_t col, int64_t matrix) const {
  const Number stored = load_element(view_.type, &bytes_[byte_offset(row, col, matrix)]);
  return view_.conjugated ? std::conj(stored) : stored;
}

void TestMatrix::set(int64_t row, int64_t col, int64_t matrix, Number value) {
  store_element(view_.type, view_.conjugated ? std::conj(value) : value,
                &bytes_[byte_offset(row, col, matrix)]);
}

void TestMatrix::upload() { queue_.stream().write(view_.memory, 0, bytes_); }

std::vector<std::byte> TestMatrix::download() const {
  std::vector<std::byte> bytes(bytes_.size());
  queue_.stream().read(view_.memory, 0, bytes);
  return bytes;
}

TestScalar::TestScalar(Queue& queue, const ProductCase& product, Number value, ScalarForm form,
                       int64_t phase)
    : form_(form), values_{value} {
  if (form == ScalarForm::per_matrix || form == ScalarForm::on_device_per_matrix) {
    const std::array<Number, 5> cycle = {value, 0.0, -value, 1.0, 2.0 * value};
    for (int64_t i = 1; i < product.batch; ++i) values_.push_back(cycle[i * phase % cycle.size()]);
  }
  if (form == ScalarForm::on_device || form == ScalarForm::on_device_per_matrix) {
    on_device_.emplace(queue, accumulator_of(product.type), 1, 1, std::ssize(values_),
                       Placement{.offset = 3, .padding = phase});
    for (int64_t i = 0; i < std::ssize(values_); ++i) on_device_->set(0, 0, i, values_[i]);
    on_device_->upload();
  }
}

Argument TestScalar::scalar() const {
  if (on_device_) return {on_device_->view(), Source::device};
  return form_ == ScalarForm::per_matrix ? Argument(std::span(values_)) : Argument(values_[0]);
}

TestProduct::TestProduct(Queue& queue, const ProductCase& product)
    : a(queue, product.type, product.m, product.k, product.batch, product.a),
      b(queue, product.type, product.k, product.n, product.batch, product.b),
      c(queue, product.out_type, product.m, product.n, product.batch, product.c),
      queue_(queue),
      case_(product),
      alpha_(queue, product, product.alpha, product.alpha_form, 1),
      beta_(queue, product, product.beta, product.beta_form, 2) {
  std::mt19937_64 random(product.m + 1000 * product.n + 1'000'000 * product.k);
  for (int64_t matrix = 0; matrix < product.batch; ++matrix) {
    if (alpha_.of_matrix(matrix) != 0.0) {
      randomize(a, matrix, random);
      randomize(b, matrix, random);
    }
    if (beta_.of_matrix(matrix) != 0.0) randomize(c, matrix, random);
  }
  for (TestMatrix* operand : {&a, &b, &c}) operand->upload();
}

GemmArguments TestProduct::call() const {
  return {alpha_.scalar(), a.view(), b.view(), beta_.scalar(), c.view()};
}

Call TestProduct::lowered(const GemmArguments& given) const {
  Call gemm = {.arguments = {given.alpha, given.a, given.b, given.beta, given.c}};
  check_call(routine<"gemm">(), gemm.arguments, {});
  lower(routine<"gemm">(), gemm, case_.mode);
  return gemm;
}

void TestProduct::run(const GemmArguments& call, CallOptions options) const {
  options.mode = case_.mode;
  Call gemm = {.arguments = {call.alpha, call.a, call.b, call.beta, call.c}};
  call_routine(queue_, routine<"gemm">(), gemm, options);
}

AssertionResult TestProduct::is_right() const {
  std::vector<std::byte> result = c.download();
  for (int64_t matrix = 0; matrix < case_.batch; ++matrix) {
    const Exact alpha = case_.k > 0 ? alpha_.of_matrix(matrix) : 0;
    const Exact beta = beta_.of_matrix(matrix);
    const std::vector<Number> rows = rows_of(a, matrix, false);
    const std::vector<Number> cols = rows_of(b, matrix, true);
    const int64_t depth = alpha == 0.0L ? 0 : case_.k;

    for (int64_t element = 0; element < case_.m * case_.n; ++element) {
      const int64_t row = element % case_.m;
      const int64_t col = element / case_.m;
      Exact sum = 0;
      long double scale = 0;
      for (int64_t i = 0; i < depth; ++i) {
        const Exact left = rows[row * depth + i];
        const Exact right = cols[col * depth + i];
        sum += left * right;
        scale += magnitude(left) * magnitude(right);
      }
      const Exact old = beta == 0.0L ? 0 : c.at(row, col, matrix);
      const Exact exact = alpha * sum + beta * old;
      const long double allowed =
          tolerance(case_, magnitude(alpha) * scale + magnitude(beta) * magnitude(old), exact);

      const size_t at = c.byte_offset(row, col, matrix);
      const Exact actual = load_element(case_.out_type, &result[at]);
      const Exact error = actual - exact;
      const bool is_close = std::abs(error.real()) <= allowed && std::abs(error.imag()) <= allowed;
      if (!is_close) {
        return AssertionFailure() << "C(" << row << ", " << col << ") of matrix " << matrix
                                  << " is " << actual << ", not " << exact << " within " << allowed
                                  << "\n  " << to_string(case_);
      }
      std::memcpy(&result[at], &c.host_bytes()[at], size_of(case_.out_type));
    }
  }
  if (result != c.host_bytes() || a.download() != a.host_bytes() ||
      b.download() != b.host_bytes()) {
    return AssertionFailure() << "memory outside C changed\n  " << to_string(case_);
  }
  return AssertionSuccess();
}

bool TestProduct::is_untouched() const {
  return std::ranges::all_of(std::array{&a, &b, &c}, [](const TestMatrix* operand) {
    return operand->download() == operand->host_bytes();
  });
}

AssertionResult computes(Queue& queue, const ProductCase& product) {
  try {
    const TestProduct operands(queue, product);
    operands.run();
    return operands.is_right();
  } catch (const Error& error) {
    return AssertionFailure() << error.what() << "\n  " << to_string(product);
  }
}

bool uses(Queue& queue, const Problem& problem, const Config& config) {
  const Planned planned = plan(problem, config, queue.target());
  return std::holds_alternative<Plan>(planned) &&
         std::get<Plan>(planned).launches == queue.executable_for(problem).plan.launches;
}

}  // namespace temper::testing
