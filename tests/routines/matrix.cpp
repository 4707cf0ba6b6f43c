#include "routines/matrix.hpp"

#include <cmath>
#include <random>

#include "core/element.hpp"

namespace temper::testing {
namespace {

impl::DType dtype_of(Type type) {
  return static_cast<impl::DType>(static_cast<int>(type) - TEMPER_F16);
}
int64_t bytes_of(Type type) { return impl::size_of(dtype_of(type)); }
long double roundoff_of(impl::DType type) {
  return std::ldexp(1.0L, -impl::traits(type).precision);
}

}  // namespace

Exact operator+(const Exact& x, const Exact& y) {
  Exact sum = x;
  sum.value += y.value;
  sum.size += y.size;
  sum.terms += y.terms;
  return sum;
}

Exact operator*(Complex factor, const Exact& x) {
  Exact product = x;
  product.value *= factor;
  product.size *= Exact(factor).size;
  return product;
}

std::ostream& operator<<(std::ostream& out, const Form& form) {
  return out << "kind " << static_cast<int>(form.kind) << ", store " << static_cast<int>(form.store)
             << (form.upper ? ", upper" : "") << (form.unit ? ", unit" : "")
             << (form.by_rows ? ", by rows" : "") << (form.conjugated ? ", conjugated" : "")
             << ", diagonals " << form.sub << '+' << form.super << ", padding " << form.padding;
}

Queue& queue() {
  static Queue shared;
  return shared;
}

bool is_complex(Type type) { return type == Type::c32 || type == Type::c64; }
Type real_of(Type type) {
  return type == Type::c32 ? Type::f32 : (type == Type::c64 ? Type::f64 : type);
}

Matrix::Matrix(Type type, int64_t rows, int64_t cols, const Form& form)
    : type_(type), rows_(rows), cols_(cols), form_(form) {
  const int64_t size = form.increment != 0 ? rows * std::abs(form.increment)
                                           : leading_dimension() * (form.by_rows ? rows : cols);
  bytes_.resize((form.padding + size + 1) * bytes_of(type));
  const double poison = type == Type::i64 ? -7 : std::nan("");
  for (size_t at = 0; at < bytes_.size(); at += bytes_of(type)) {
    impl::store_element(dtype_of(type), {poison, poison}, &bytes_[at]);
  }
  buffer_.emplace(queue(), type, std::ssize(bytes_) / bytes_of(type));
  std::mt19937_64 random(rows * 1009 + cols);
  static uint64_t made = 0;
  random.discard(++made % 7);
  std::uniform_real_distribution<long double> draw(-1, 1);
  fill([&](int64_t, int64_t) { return Complex(draw(random), draw(random)); });
}

Matrix& Matrix::fill(const Elements& elements) {
  for (int64_t j = 0; j < cols_; ++j) {
    for (int64_t i = 0; i < rows_; ++i) {
      const std::optional<int64_t> index = index_of(i, j);
      if (!index) continue;
      impl::Number value(elements(i, j));
      if (form_.kind == Kind::hermitian && i == j) value.imag(std::nan(""));
      impl::store_element(dtype_of(type_), value, &bytes_[*index * bytes_of(type_)]);
    }
  }
  buffer_->write(queue(), bytes_);
  return *this;
}

Matrix& Matrix::fill(const std::vector<double>& column) {
  return fill([&](int64_t i, int64_t j) { return column.at(i + j * rows_); });
}

Matrix& Matrix::poison() {
  return fill([](int64_t, int64_t) { return Complex(NAN, NAN); });
}

int64_t Matrix::leading_dimension() const {
  if (form_.store == Store::banded) return form_.sub + form_.super + 1 + form_.padding;
  return (form_.by_rows ? cols_ : rows_) + form_.padding;
}

std::optional<int64_t> Matrix::index_of(int64_t i, int64_t j) const {
  const int64_t first = form_.padding;
  if (form_.increment != 0)
    return first + (form_.increment > 0 ? i : i - (rows_ - 1)) * form_.increment;
  if (form_.kind != Kind::general && ((form_.upper ? i > j : i < j) || (form_.unit && i == j)))
    return {};
  const int64_t line = form_.by_rows ? i : j;
  const int64_t along = form_.by_rows ? j : i;
  if (form_.store == Store::packed) {
    const bool lines_grow = form_.upper != form_.by_rows;
    return first + along + (lines_grow ? line * (line + 1) : line * (2 * rows_ - line - 1)) / 2;
  }
  if (form_.store == Store::dense) return first + along + line * leading_dimension();
  if (i - j > form_.sub || j - i > form_.super) return {};
  return first + (form_.by_rows ? form_.sub : form_.super) + along - line +
         line * leading_dimension();
}

View Matrix::view() const {
  const int64_t first = form_.padding;
  const int64_t ld = leading_dimension();
  const auto laid_out = [&] {
    if (form_.increment != 0) return vector_of(*buffer_, rows_, form_.increment, first);
    if (form_.store == Store::packed) {
      return (form_.by_rows ? packed_row_major : packed_column_major)(*buffer_, rows_, first);
    }
    if (form_.store == Store::banded) {
      return (form_.by_rows ? banded_row_major : banded_column_major)(
          *buffer_, rows_, cols_, form_.sub, form_.super, ld, first);
    }
    return form_.by_rows ? row_major(*buffer_, rows_, cols_, ld, first)
                         : column_major(*buffer_, rows_, cols_, ld, first);
  };
  View result = laid_out();
  if (form_.kind == Kind::symmetric)
    result = (form_.upper ? upper_symmetric : lower_symmetric)(result);
  if (form_.kind == Kind::hermitian)
    result = (form_.upper ? upper_hermitian : lower_hermitian)(result);
  if (form_.kind == Kind::triangular)
    result = (form_.upper ? upper_triangular : lower_triangular)(result);
  if (form_.unit) result = unit_diagonal(result);
  return form_.conjugated ? conjugated(result) : result;
}

Complex Matrix::load(const std::vector<std::byte>& bytes, int64_t index) const {
  return impl::load_element(dtype_of(type_), &bytes[index * bytes_of(type_)]);
}

Complex Matrix::operator()(int64_t i, int64_t j) const {
  if (form_.unit && i == j) return 1;
  Complex value = 0;
  if (const auto index = index_of(i, j)) {
    value = load(bytes_, *index);
  } else if (form_.kind == Kind::symmetric || form_.kind == Kind::hermitian) {
    if (const auto mirror = index_of(j, i)) value = load(bytes_, *mirror);
    if (form_.kind == Kind::hermitian) value = std::conj(value);
  }
  if (form_.kind == Kind::hermitian && i == j) value.imag(0);
  return form_.conjugated ? std::conj(value) : value;
}

bool Matrix::is_close(Complex actual, const Exact& exact, int roundings, bool rounds_terms) const {
  if (type_ == Type::i64) return actual == exact.value;
  const impl::DType type = dtype_of(type_);
  const long double of_sums =
      roundoff_of(impl::accumulator_of(type)) * (exact.terms + 4) * (is_complex(type_) ? 2 : 1);
  const long double subnormal = type_ == Type::f16 ? 0x1p-24L : 0;
  const long double of_output =
      roundoff_of(type) * (rounds_terms || roundings > 1 ? exact.size : std::abs(exact.value));
  const long double bound = of_sums * exact.size + roundings * (of_output + subnormal);
  const Complex error = actual - exact.value;
  return actual == exact.value ||
         (std::abs(error.real()) <= bound && std::abs(error.imag()) <= bound);
}

::testing::AssertionResult Matrix::holds(const std::function<Exact(int64_t, int64_t)>& expected,
                                         int roundings) const {
  std::vector<std::byte> after(bytes_.size());
  buffer_->read(queue(), after);
  for (int64_t j = 0; j < cols_; ++j) {
    for (int64_t i = 0; i < rows_; ++i) {
      const std::optional<int64_t> index = index_of(i, j);
      if (!index) continue;
      const Exact exact = expected(i, j);
      const Complex actual = load(after, *index);
      const bool must_be_real = form_.kind == Kind::hermitian && i == j;
      if (!is_close(actual, exact, roundings) || (must_be_real && actual.imag() != 0)) {
        return ::testing::AssertionFailure()
               << "(" << i << ", " << j << ") of " << rows_ << "x" << cols_ << " is " << actual
               << ", not " << exact.value;
      }
      std::copy_n(&bytes_[*index * bytes_of(type_)], bytes_of(type_),
                  &after[*index * bytes_of(type_)]);
    }
  }
  return ::testing::AssertionResult(after == bytes_) << "an element outside the result has changed";
}

void Matrix::take() {
  std::vector<std::byte> after(bytes_.size());
  buffer_->read(queue(), after);
  for (int64_t j = 0; j < cols_; ++j) {
    for (int64_t i = 0; i < rows_; ++i) {
      if (const auto index = index_of(i, j)) {
        std::copy_n(&after[*index * bytes_of(type_)], bytes_of(type_),
                    &bytes_[*index * bytes_of(type_)]);
      }
    }
  }
  EXPECT_TRUE(after == bytes_) << "an element outside the result has changed";
}

Exact product_at(const Matrix& a, const Matrix& b, int64_t i, int64_t j) {
  Exact sum;
  for (int64_t k = 0; k < a.cols(); ++k) {
    const Complex factor = a(i, k);
    if (factor != Complex(0)) sum = sum + factor * Exact(b(k, j));
  }
  return sum;
}

void InEachType::SetUp() {
  if (real_of(type) == Type::f64 && !queue().device().has_fp64) GTEST_SKIP() << "needs f64";
}

bool InEachType::takes(size_t index, size_t count) const {
  if (queue().device().type != TEMPER_CPU || type == Type::f32 || type == Type::c64) return true;
  constexpr std::array kSharers = {Type::f16, Type::bf16, Type::f64, Type::c32};
  const size_t turn = std::ranges::find(kSharers, type) - kSharers.begin();
  // Neighbours in a list differ least, and so share most of their kernels.
  return index == turn * count / kSharers.size() + turn % 2 * (count >= 8 ? 1 : 0);
}

std::vector<Form> InEachType::forms_of(Kind kind, const std::vector<Store>& stores,
                                       int64_t band) const {
  std::vector<Form> forms;
  for (const Store store : stores) {
    for (const bool by_rows : {false, true}) {
      for (const bool upper : {false, true}) {
        forms.push_back({.kind = kind,
                         .store = store,
                         .upper = upper,
                         .by_rows = by_rows,
                         .sub = upper ? 0 : band,
                         .super = upper ? band : 0,
                         .padding = 3});
      }
    }
  }
  return forms;
}

std::vector<Form> InEachType::mirrored_forms(const std::vector<Store>& stores, int64_t band) const {
  std::vector<Form> forms = share_of(forms_of(Kind::symmetric, stores, band));
  if (!is_complex(type)) return forms;
  for (const Form& form : share_of(forms_of(Kind::hermitian, stores, band))) forms.push_back(form);
  return forms;
}

std::string name_of_type(const ::testing::TestParamInfo<Type>& info) {
  return std::string(impl::name_of(dtype_of(info.param)));
}

}  // namespace temper::testing
