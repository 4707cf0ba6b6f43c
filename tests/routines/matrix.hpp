#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <optional>
#include <temper/temper.hpp>

// Operands for the public routines, laid out by the formulas of BLAS's documentation, and a
// reference that shares nothing with the library but the encoding of elements.
namespace temper::testing {

using Complex = std::complex<long double>;

/// A result with the sum of its terms' sizes, which bounds its rounding error.
struct Exact {
  Complex value;
  long double size = 0;
  int64_t terms = 0;

  Exact() = default;
  Exact(Complex term)
      : value(term), size(std::abs(term.real()) + std::abs(term.imag())), terms(1) {}
};
Exact operator+(const Exact& x, const Exact& y);
Exact operator*(Complex factor, const Exact& x);

enum class Kind { general, symmetric, hermitian, triangular };
enum class Store { dense, banded, packed };

struct Form {
  Kind kind = Kind::general;
  Store store = Store::dense;
  bool upper = false;
  bool unit = false;
  bool by_rows = false;
  bool conjugated = false;
  int64_t sub = 0, super = 0;  ///< Of a band.
  int64_t padding = 0;         ///< Before the first element, and after each line.
  int64_t increment = 0;       ///< Makes it a vector.
};
std::ostream& operator<<(std::ostream& out, const Form& form);

Queue& queue();
bool is_complex(Type type);
Type real_of(Type type);

/// Random values in (-1, 1). All else in its memory is NaN, as is whatever BLAS must not read.
class Matrix {
 public:
  using Elements = std::function<Complex(int64_t row, int64_t col)>;

  Matrix(Type type, int64_t rows, int64_t cols, const Form& form = {});

  /// Sets the stored elements.
  Matrix& fill(const Elements& elements);
  Matrix& fill(const std::vector<double>& column);
  Matrix& poison();

  View view() const;
  operator View() const { return view(); }

  /// What an element stood for when it was last set or taken.
  Complex operator()(int64_t i, int64_t j = 0) const;
  int64_t rows() const { return rows_; }
  int64_t cols() const { return cols_; }

  /// The stored elements are within the bound on rounding error, and no other byte has changed.
  /// `roundings` is how often a result may be rounded to the element type.
  ::testing::AssertionResult holds(const std::function<Exact(int64_t, int64_t)>& expected,
                                   int roundings = 1) const;

  /// The same bound, for a result that is not in memory.
  bool is_close(Complex actual, const Exact& exact, int roundings, bool rounds_terms = false) const;

  /// Takes the device's values as its own. Fails the test if any other byte has changed.
  void take();

 private:
  std::optional<int64_t> index_of(int64_t i, int64_t j) const;
  int64_t leading_dimension() const;
  Complex load(const std::vector<std::byte>& bytes, int64_t index) const;

  Type type_;
  int64_t rows_, cols_;
  Form form_;
  std::vector<std::byte> bytes_;
  std::optional<Buffer> buffer_;
};

inline Matrix vector(Type type, int64_t size, int64_t increment = 1, bool conjugated = false) {
  return {type,
          size,
          1,
          {.conjugated = conjugated, .padding = increment == 1 ? 0 : 3, .increment = increment}};
}

/// Of row i of a and column j of b, over the elements that a has.
Exact product_at(const Matrix& a, const Matrix& b, int64_t i, int64_t j);

/// Runs a test in each floating-point type that the device has.
class InEachType : public ::testing::TestWithParam<Type> {
 protected:
  void SetUp() override;

  /// A CPU runtime takes a second for each kernel, so there f32 and c64 take all of the cases, and
  /// the other types share them out.
  template <typename Case>
  std::vector<Case> share_of(const std::vector<Case>& cases) const {
    std::vector<Case> own;
    for (size_t i = 0; i < cases.size(); ++i) {
      if (takes(i, cases.size())) own.push_back(cases[i]);
    }
    return own;
  }

  /// Every triangle, layout and storage of a kind, with bands of this width.
  std::vector<Form> forms_of(Kind kind, const std::vector<Store>& stores, int64_t band = 0) const;

  /// Symmetric, and Hermitian too for a complex type.
  std::vector<Form> mirrored_forms(const std::vector<Store>& stores, int64_t band = 0) const;

  static Scalar scalar(Complex value) { return std::complex<double>(value); }

  const Type type = GetParam();
  const Complex alpha = {0.75, is_complex(type) ? -0.5 : 0};
  const Complex beta = {-1.25, is_complex(type) ? 0.25 : 0};

 private:
  bool takes(size_t index, size_t count) const;
};

std::string name_of_type(const ::testing::TestParamInfo<Type>& info);

inline auto each_type() {
  return ::testing::Values(Type::f16, Type::bf16, Type::f32, Type::f64, Type::c32, Type::c64);
}

}  // namespace temper::testing
