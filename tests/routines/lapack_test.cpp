#include <cmath>
#include <random>
#include <temper/lapack.hpp>

#include "routines/matrix.hpp"

namespace temper::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Vector = std::vector<Complex>;
using Sizes = std::vector<std::pair<int64_t, int64_t>>;

/// Pivots or info, in memory that starts with other values.
class Integers {
 public:
  explicit Integers(int64_t size)
      : size_(size), buffer_(queue(), std::vector<int32_t>(size + 1, -7)) {}

  View view() const { return vector_of(buffer_, size_); }
  operator View() const { return view(); }

  std::vector<int32_t> read() const {
    std::vector<int32_t> values(size_ + 1);
    buffer_.read(queue(), values);
    EXPECT_EQ(values.back(), -7);
    values.pop_back();
    return values;
  }

 private:
  int64_t size_;
  Buffer buffer_;
};

/// A copy on the host. It multiplies vectors, so that a check takes no longer than reading it.
struct Dense {
  Dense(const Matrix& matrix) : Dense(matrix.rows(), matrix.cols(), std::cref(matrix)) {}
  Dense(int64_t height, int64_t width, const Matrix::Elements& elements)
      : rows(height), cols(width) {
    for (int64_t i = 0; i < rows * cols; ++i) values.push_back(elements(i % rows, i / rows));
  }

  Complex operator()(int64_t i, int64_t j = 0) const { return values[i + j * rows]; }

  Vector operator*(const Vector& x) const {
    Vector y(rows);
    for (int64_t i = 0; i < rows * cols; ++i) y[i % rows] += values[i] * x[i / rows];
    return y;
  }

  Dense under(Trans trans) const {
    if (trans == Trans::none) return *this;
    return {cols, rows, [&](int64_t i, int64_t j) {
              return trans == Trans::transpose ? (*this)(j, i) : std::conj((*this)(j, i));
            }};
  }
  Dense adjoint() const { return under(Trans::conjugate_transpose); }

  Dense upper() const {
    return {std::min(rows, cols), cols,
            [&](int64_t i, int64_t j) { return i <= j ? (*this)(i, j) : 0; }};
  }
  Dense unit_lower() const {
    return {rows, std::min(rows, cols),
            [&](int64_t i, int64_t j) { return i > j ? (*this)(i, j) : Complex(i == j); }};
  }

  int64_t rows, cols;
  Vector values;
};

long double norm_of(const Vector& x) {
  long double squares = 0;
  for (const Complex value : x) squares += std::norm(value);
  return std::sqrt(squares);
}

/// Its elements all have one size, so that no column of a matrix is overlooked.
Vector probe(int64_t size) {
  std::mt19937_64 random(size);
  Vector x(size);
  for (Complex& value : x) value = random() % 2 == 0 ? 1 : -1;
  return x;
}

/// The product of the reflectors, times x.
Vector q_times(const Dense& a, const Dense& tau, Vector x) {
  x.resize(a.rows);
  for (int64_t j = tau.rows; j-- > 0;) {
    Complex along = x[j];
    for (int64_t i = j + 1; i < a.rows; ++i) along += std::conj(a(i, j)) * x[i];
    x[j] -= tau(j) * along;
    for (int64_t i = j + 1; i < a.rows; ++i) x[i] -= a(i, j) * tau(j) * along;
  }
  return x;
}

class Lapack : public InEachType {
 protected:
  void SetUp() override {
    InEachType::SetUp();
    const std::string_view name = ::testing::UnitTest::GetInstance()->current_test_info()->name();
    if (queue().device().type == TEMPER_CPU && (type == Type::f64 || type == Type::c32) &&
        name.find("Stable") == std::string_view::npos) {
      GTEST_SKIP() << "a CPU compiles slowly, so it leaves this to f32 and c64";
    }
  }

  /// To a share of `size` that grows with the order, as in LAPACK's testers, whose limit is 30
  /// where this has 2.
  ::testing::AssertionResult agree(Vector x, const Vector& y, int64_t order,
                                   long double size) const {
    for (size_t i = 0; i < x.size(); ++i) x[i] -= y.at(i);
    const long double bound = 2 * roundoff * (order + 8) * size;
    if (norm_of(x) <= bound) return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure() << "the residual is " << norm_of(x) << ", over " << bound;
  }

  /// Returns `info`.
  int32_t check_lu(Matrix& a) const {
    const Dense before = a;
    const Integers pivots(std::min(a.rows(), a.cols())), info(1);
    getrf(queue(), a, pivots, info);
    a.take();
    const Vector x = probe(a.cols());
    Vector expected = before * x;
    int64_t row = 0;
    for (const int32_t pivot : pivots.read()) {
      EXPECT_GT(pivot, row);
      std::swap(expected.at(row++), expected.at(pivot - 1));
    }
    const Dense after = a, lower = after.unit_lower();
    // Pivots are the largest by |re| + |im|.
    for (const Complex value : lower.values) {
      if (!(std::abs(value) <= (is_complex(type) ? 1.415 : 1 + 8 * roundoff)))
        ADD_FAILURE() << value;
    }
    EXPECT_TRUE(agree(lower * (after.upper() * x), expected, row, norm_of(before.values)));
    return info.read()[0];
  }

  void check_cholesky(Matrix& a, bool upper) const {
    const Dense before = a;
    const Integers info(1);
    potrf(queue(), a, info);
    a.take();
    EXPECT_THAT(info.read(), ElementsAre(0));
    const Dense factor = Dense(a).upper();
    const Vector x = probe(a.rows());
    EXPECT_TRUE(
        agree(factor.adjoint() * (factor * x), before * x, a.rows(), norm_of(before.values)))
        << upper;
  }

  Matrix check_qr(Matrix& a) const {
    const Dense before = a;
    Matrix tau = vector(type, std::min(a.rows(), a.cols()), 2);
    geqrf(queue(), a, tau);
    a.take();
    tau.take();
    const Dense after = a;
    const Vector x = probe(a.cols()), y = probe(a.rows());
    const int64_t order = std::max(a.rows(), a.cols());
    EXPECT_TRUE(
        agree(q_times(after, tau, after.upper() * x), before * x, order, norm_of(before.values)));
    EXPECT_TRUE(agree({norm_of(q_times(after, tau, y))}, {norm_of(y)}, order, norm_of(y)));
    for (int64_t i = 0; i < tau.rows(); ++i) EXPECT_EQ(after(i, i).imag(), 0);
    return tau;
  }

  void check_solution(const Dense& a, Matrix& b, const Dense& sides) const {
    b.take();
    const Vector x = Dense(b) * probe(b.cols());
    EXPECT_TRUE(agree(a * x, sides * probe(b.cols()), a.rows,
                      norm_of(a.values) * norm_of(Dense(b).values) / std::sqrt(a.rows)));
  }

  Matrix definite(int64_t order, bool upper = false, bool by_rows = false) const {
    Matrix a(type, order, order,
             {.kind = is_complex(type) ? Kind::hermitian : Kind::symmetric,
              .upper = upper,
              .by_rows = by_rows,
              .padding = 3});
    const Dense random = a;
    a.fill([&](int64_t i, int64_t j) {
      return random(i, j) + Complex(i == j ? 2 * std::sqrt(order) + 2 : 0);
    });
    return a;
  }

  static void set(Matrix& a,
                  const std::function<std::optional<Complex>(int64_t, int64_t)>& change) {
    const Dense old = a;
    a.fill([&](int64_t i, int64_t j) { return change(i, j).value_or(old(i, j)); });
  }

  /// A GPU also takes sizes at which several groups share a panel, and blocks are at their widest.
  Sizes with_large(Sizes sizes, const Sizes& large) const {
    if (queue().device().type != TEMPER_CPU) sizes.insert(sizes.end(), large.begin(), large.end());
    return sizes;
  }

  const bool is_single = real_of(type) == Type::f32;
  const long double roundoff = is_single ? 0x1p-24L : 0x1p-53L;
  const Sizes shapes = with_large(
      {{1, 1}, {7, 1}, {1, 40}, {33, 33}, {150, 150}, {170, 69}, {45, 170}}, {{2101, 1100}});
};

INSTANTIATE_TEST_SUITE_P(, Lapack, ::testing::Values(Type::f32, Type::f64, Type::c32, Type::c64),
                         name_of_type);

TEST_P(Lapack, LuIsStableInEveryShape) {
  for (const auto& [m, n] : shapes) {
    SCOPED_TRACE(::testing::PrintToString(std::pair(m, n)));
    Matrix a(type, m, n, {.by_rows = m == 170, .padding = 3});
    EXPECT_EQ(check_lu(a), 0);
  }
}

TEST_P(Lapack, LuOfASingularMatrixIsCompleteAndNamesTheFirstZero) {
  for (const int64_t zero : {0, 40, 149}) {
    Matrix a(type, 150, 150, {.padding = 3});
    set(a, [&](int64_t, int64_t j) {
      return j == zero || j == 149 ? std::optional(0.0L) : std::nullopt;
    });
    EXPECT_EQ(check_lu(a), zero + 1);
  }
}

TEST_P(Lapack, LuTakesTheFirstOfEqualPivots) {
  Matrix a(type, 150, 2, {.padding = 3});
  a.fill([](int64_t i, int64_t j) { return j == 0 ? (i % 50 == 20 ? -2 : 1) : (i > 100 ? 3 : 0); });
  const Integers pivots(2), info(1);
  getrf(queue(), a, pivots, info);
  EXPECT_THAT(pivots.read(), ElementsAre(21, 102));
}

TEST_P(Lapack, ANanSpoilsNoEarlierColumnAndNoPivot) {
  Matrix a(type, 150, 150, {.padding = 3}), same(type, 150, 150, {.padding = 3});
  set(a, [](int64_t i, int64_t j) {
    return i == 77 && j == 70 ? std::optional<Complex>(NAN) : std::nullopt;
  });
  same.fill(std::cref(a));
  const Integers pivots(150), info(1);
  Matrix tau = vector(type, 150);
  getrf(queue(), a, pivots, info);
  geqrf(queue(), same, tau);
  EXPECT_THAT(info.read(), ElementsAre(0));
  EXPECT_THAT(pivots.read(),
              ::testing::Each(::testing::AllOf(::testing::Ge(1), ::testing::Le(150))));
  for (Matrix* factors : {&a, &same}) {
    factors->take();
    EXPECT_TRUE(std::isfinite(norm_of(Dense(150, 70, std::cref(*factors)).values)));
    EXPECT_TRUE(std::isnan(norm_of(Dense(*factors).values)));
  }
}

TEST_P(Lapack, GetrsSolvesWithEachTranspose) {
  Matrix a(type, 150, 150, {.padding = 3});
  const Dense before = a;
  const Integers pivots(150), info(1);
  getrf(queue(), a, pivots, info);
  for (const Trans trans : {Trans::none, Trans::transpose, Trans::conjugate_transpose}) {
    Matrix b(type, 150, trans == Trans::none ? 1 : 21, {.padding = 3});
    const Dense sides = b;
    getrs(queue(), trans, a, pivots, b);
    check_solution(before.under(trans), b, sides);
  }
}

TEST_P(Lapack, GesvSolvesOrLeavesTheSidesAlone) {
  for (const bool is_singular : {false, true}) {
    Matrix a(type, 150, 150, {.padding = 3}), b(type, 150, 21, {.padding = 3});
    if (is_singular)
      set(a, [](int64_t, int64_t j) { return j == 99 ? std::optional(0.0L) : std::nullopt; });
    const Dense before = a, sides = b;
    const Integers pivots(150), info(1);
    gesv(queue(), a, pivots, b, info);
    EXPECT_THAT(info.read(), ElementsAre(is_singular ? 100 : 0));
    if (!is_singular) check_solution(before, b, sides);
    b.take();
    EXPECT_EQ(Dense(b).values == sides.values, is_singular);
  }
}

TEST_P(Lapack, CholeskyIsStableInEitherTriangle) {
  for (const auto& [order, upper] :
       with_large({{1, 0}, {33, 1}, {150, 0}, {150, 1}}, {{1601, 0}})) {
    Matrix a = definite(order, upper != 0);
    check_cholesky(a, upper != 0);
  }
}

TEST_P(Lapack, CholeskyNamesTheFirstMinorThatIsNotDefinite) {
  for (const auto& [at, value] : {std::pair<int64_t, long double>{0, 0}, {70, -1}, {149, NAN}}) {
    Matrix a = definite(150), b(type, 150, 21, {.padding = 3});
    set(a, [first = at, bad = value](int64_t i, int64_t j) {
      return i == j && (i == first || i == 149) ? std::optional(bad) : std::nullopt;
    });
    const Dense sides = b;
    const Integers info(1);
    posv(queue(), a, b, info);
    b.take();
    EXPECT_THAT(info.read(), ElementsAre(at + 1));
    EXPECT_EQ(Dense(b).values, sides.values);
  }
}

TEST_P(Lapack, CholeskyTakesPivotsOfAnySize) {
  const long double tiny = is_single ? 0x1p-62L : 0x1p-510L, huge = is_single ? 0x1p62L : 0x1p510L;
  for (const long double root : {tiny, 7.0L, 3 * huge, HUGE_VALL}) {
    Matrix a = definite(2);
    const long double below = std::isinf(root) ? 0 : 3;
    a.fill([&](int64_t i, int64_t j) {
      if (i != j) return Complex(std::isinf(root) ? 1 : below * root);
      return Complex(i == 0 ? root * root : below * below + 16);
    });
    const Integers info(1);
    potrf(queue(), a, info);
    a.take();
    const Dense factor = a;
    EXPECT_THAT(info.read(), ElementsAre(0)) << root;
    EXPECT_EQ(factor(0, 0), Complex(root));
    EXPECT_LE(std::abs(factor(1, 0) - below), 4 * roundoff * below) << root;
    EXPECT_LE(std::abs(factor(1, 1) - 4.0L), 16 * roundoff) << root;
  }
}

TEST_P(Lapack, PosvAndPotrsSolve) {
  for (const bool upper : {false, true}) {
    Matrix a = definite(150, upper), b(type, 150, 21, {.padding = 3}),
           c(type, 150, 21, {.padding = 3});
    const Dense before = a, sides = b, other_sides = c;
    const Integers info(1);
    posv(queue(), a, b, info);
    potrs(queue(), a, c);
    EXPECT_THAT(info.read(), ElementsAre(0));
    check_solution(before, b, sides);
    check_solution(before, c, other_sides);
  }
}

TEST_P(Lapack, QrIsStableInEveryShape) {
  for (const auto& [m, n] : shapes) {
    SCOPED_TRACE(::testing::PrintToString(std::pair(m, n)));
    Matrix a(type, m, n, {.by_rows = m == 170, .padding = 3});
    check_qr(a);
  }
}

TEST_P(Lapack, QrTakesHugeTinyZeroAndRepeatedColumns) {
  const int extreme = is_single ? 100 : 960;
  for (const int exponent : {extreme, -extreme}) {
    Matrix a(type, 150, 70, {.padding = 3});
    const Dense random = a;
    a.fill([&](int64_t i, int64_t j) {
      return j % 30 == 0 ? 0 : random(i, j == 9 ? 8 : j) * std::ldexp(1.0L, exponent);
    });
    EXPECT_EQ(check_qr(a)(0), Complex(0));
  }
  // The reflectors must stay orthogonal where all that is left of a column is tiny.
  Matrix graded(type, 150, 70, {.padding = 3});
  const Dense random = graded;
  graded.fill(
      [&](int64_t i, int64_t j) { return random(i, j) * std::ldexp(1.0L, i < 5 ? 0 : -extreme); });
  check_qr(graded);
}

TEST_P(Lapack, OrgqrFormsTheFirstColumnsOfQ) {
  for (const int64_t reflectors : {0, 33, 140}) {
    Matrix a(type, 170, 140, {.padding = 3});
    const Matrix all = check_qr(a);
    const Dense factors = a, tau(reflectors, 1, std::cref(all));
    orgqr(queue(), a, block_of(all, 0, 0, reflectors, 1));
    a.take();
    EXPECT_TRUE(
        agree(Dense(a) * probe(140), q_times(factors, tau, probe(140)), 170, std::sqrt(140)));
  }
}

TEST_P(Lapack, OrmqrMultipliesOnEitherSideWithEachTranspose) {
  constexpr int64_t kOrder = 150;
  Matrix a(type, kOrder, 140, {.padding = 3});
  const Matrix tau = check_qr(a);
  const Dense factors = a, scalars = tau;
  Dense q(kOrder, 0, nullptr);
  for (; q.cols < kOrder; ++q.cols) {
    Vector unit(kOrder);
    unit[q.cols] = 1;
    for (const Complex value : q_times(factors, scalars, unit)) q.values.push_back(value);
  }
  for (const Side side : {Side::left, Side::right}) {
    for (const Trans trans : {Trans::none, Trans::transpose, Trans::conjugate_transpose}) {
      const bool is_left = side == Side::left;
      Matrix c(type, is_left ? kOrder : 21, is_left ? 21 : kOrder, {.padding = 3});
      const Dense before = c;
      ormqr(queue(), side, trans, a, tau, c);
      c.take();
      const Vector x = probe(c.cols());
      EXPECT_TRUE(agree(Dense(c) * x,
                        is_left ? q.under(trans) * (before * x) : before * (q.under(trans) * x),
                        kOrder, norm_of(before.values)));
    }
  }
}

TEST_P(Lapack, AnEmptyMatrixHasAnInfoOfZero) {
  for (const auto& [m, n] : Sizes{{0, 0}, {0, 90}, {90, 0}}) {
    const Matrix a(type, m, n, {.padding = 3});
    const Integers info(1);
    getrf(queue(), a, Integers(0), info);
    geqrf(queue(), a, vector(type, 0));
    EXPECT_THAT(info.read(), ElementsAre(0));
  }
  const Integers info(1), other(1);
  posv(queue(), definite(0), Matrix(type, 0, 4, {.padding = 3}), info);
  EXPECT_THAT(info.read(), ElementsAre(0));
  // Without right-hand sides, the matrix is still factored.
  gesv(queue(), Matrix(type, 1, 1).fill({0.0}), Integers(1), Matrix(type, 1, 0), other);
  EXPECT_THAT(other.read(), ElementsAre(1));
}

TEST_P(Lapack, EachMatrixOfABatchHasItsOwnResult) {
  constexpr int64_t kBatch = 5;
  for (const int64_t order : {7, 32, 70}) {
    Matrix a(type, order, order * kBatch), b(type, order, kBatch);
    set(a, [&](int64_t, int64_t j) {
      return j == 3 * order + 4 ? std::optional(0.0L) : std::nullopt;
    });
    const Dense before = a, sides = b;
    const Integers pivots(order * kBatch), info(kBatch);
    const auto batch = [&](const View& all, int64_t rows, int64_t cols) {
      return batched(block_of(all, 0, 0, rows, cols), kBatch, rows * cols);
    };
    gesv(queue(), batch(a, order, order), batch(pivots, order, 1), batch(b, order, 1),
         batch(info, 1, 1));
    b.take();
    EXPECT_THAT(info.read(), ElementsAre(0, 0, 0, 5, 0));
    for (int64_t p = 0; p < kBatch; ++p) {
      const Dense own(order, order, [&](int64_t i, int64_t j) { return before(i, p * order + j); });
      const Vector x = Dense(order, 1, [&](int64_t i, int64_t) { return b(i, p); }).values;
      const Vector side = Dense(order, 1, [&](int64_t i, int64_t) { return sides(i, p); }).values;
      EXPECT_TRUE(p == 3 ? agree(x, side, 0, 0)
                         : agree(own * x, side, order, norm_of(own.values) * norm_of(x)));
    }
  }
}

TEST_P(Lapack, LittleScratchMemoryMakesNarrowBlocks) {
  if (type != Type::f32) GTEST_SKIP() << "it would only compile more kernels";
  queue().set_scratch_limit(16'000);
  Matrix a(type, 150, 70, {.padding = 3}), square(type, 150, 150, {.padding = 3}),
      b(type, 150, 21, {.padding = 3});
  check_qr(a);
  const Dense before = square, sides = b;
  gesv(queue(), square, Integers(150), b, Integers(1));
  check_solution(before, b, sides);
  queue().set_scratch_limit(0);
  EXPECT_THAT([&] { geqrf(queue(), a, vector(type, 70)); },
              ::testing::ThrowsMessage<Error>(HasSubstr("bytes of scratch memory")));
  queue().set_scratch_limit(64 << 20);
}

TEST(LapackErrors, SayWhatWouldBeRight) {
  const auto says = [](const char* words) {
    return ::testing::ThrowsMessage<Error>(HasSubstr(words));
  };
  const Matrix a(Type::f32, 5, 4), wide(Type::f32, 4, 5), tau = vector(Type::f32, 4);
  const Integers pivots(4), info(1);
  EXPECT_THAT([&] { getrf(queue(), a, Integers(5), info); },
              says("pivots has 5 elements; it must have 4"));
  EXPECT_THAT([&] { getrf(queue(), a, tau, info); }, says("pivots is f32; it must be i32 or i64"));
  EXPECT_THAT([&] { getrf(queue(), a, pivots, block_of(pivots, 1, 0, 1, 1)); }, says("overlaps"));
  EXPECT_THAT([&] { getrf(queue(), Matrix(Type::f16, 4, 4), pivots, info); },
              says("it must be f32 or f64 or c32 or c64"));
  EXPECT_THAT([&] { getrs(queue(), Trans::none, a, pivots, wide); },
              says("A is 5x4; it must be 5x5"));
  EXPECT_THAT([&] { getrs(queue(), static_cast<Trans>(3), a, pivots, wide); },
              says("3 is not a temper_transpose"));
  EXPECT_THAT([&] { potrf(queue(), Matrix(Type::f32, 4, 4), info); },
              says("it must be symmetric or Hermitian"));
  EXPECT_THAT([&] { potrf(queue(), Matrix(Type::c32, 4, 4, {.kind = Kind::symmetric}), info); },
              says("it must be Hermitian"));
  EXPECT_THAT([&] { orgqr(queue(), wide, tau); },
              says("there are 5 columns, but A has only 4 rows"));
  EXPECT_THAT([&] { getrf(queue(), batched(block_of(a, 0, 0, 5, 2), 2, 10), Integers(2), info); },
              says("each matrix needs its own"));
}

}  // namespace
}  // namespace temper::testing
