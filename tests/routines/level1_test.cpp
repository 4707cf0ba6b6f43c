#include <cmath>

#include "routines/matrix.hpp"

namespace temper::testing {
namespace {

using Level1 = InEachType;
INSTANTIATE_TEST_SUITE_P(, Level1, each_type(), name_of_type);

struct Spacing {
  int64_t size, x, y;
};
const std::vector<Spacing> kSpacings = {{20011, 1, 1}, {1237, -2, 3}};

long double magnitude(Complex x) { return std::abs(x.real()) + std::abs(x.imag()); }

Exact sum_over(int64_t size, const std::function<Exact(int64_t)>& term) {
  Exact sum;
  for (int64_t i = 0; i < size; ++i) sum = sum + term(i);
  // Short stretches are summed apart, so no term passes through more additions than this.
  sum.terms = std::min<int64_t>(sum.terms, 600);
  return sum;
}

auto always(const Exact& value) {
  return [value](int64_t, int64_t) { return value; };
}

template <typename Value>
Value result_of(void (*routine)(Queue&, const View&, const View&, const Options&),
                const std::vector<float>& values) {
  const Buffer x(queue(), values), result(queue(), std::vector<Value>{99});
  routine(queue(), vector_of(x, std::ssize(values)), element_of(result), {});
  std::vector<Value> host(1);
  result.read(queue(), host);
  return host.front();
}

TEST_P(Level1, ScalCopyAxpyAndSwap) {
  for (const auto [size, x_step, y_step] : share_of(kSpacings)) {
    Matrix x = vector(type, size, x_step), y = vector(type, size, y_step);
    axpy(queue(), scalar(alpha), x, y);
    EXPECT_TRUE(y.holds([&](int64_t i, int64_t) { return alpha * Exact(x(i)) + y(i); }));
    y.take();
    swap(queue(), x, y);
    EXPECT_TRUE(x.holds(std::cref(y), 0));
    EXPECT_TRUE(y.holds(std::cref(x), 0));
    x.take();
    copy(queue(), conjugated(x), y.poison());
    EXPECT_TRUE(y.holds([&](int64_t i, int64_t) { return std::conj(x(i)); }, 0));
    scal(queue(), scalar(alpha), x);
    EXPECT_TRUE(x.holds([&](int64_t i, int64_t) { return alpha * Exact(x(i)); }));
  }
}

TEST_P(Level1, Rot) {
  for (const auto [size, x_step, y_step] : share_of(kSpacings)) {
    const Matrix x = vector(type, size, x_step), y = vector(type, size, y_step);
    const Complex c = 0.5;
    rot(queue(), x, y, scalar(c), scalar(alpha));
    EXPECT_TRUE(x.holds([&](int64_t i, int64_t) { return c * Exact(x(i)) + alpha * Exact(y(i)); }));
    EXPECT_TRUE(y.holds(
        [&](int64_t i, int64_t) { return c * Exact(y(i)) + -std::conj(alpha) * Exact(x(i)); }));
  }
}

TEST_P(Level1, DotWithAndWithoutConjugation) {
  for (const auto [size, x_step, y_step] : share_of(kSpacings)) {
    for (const bool conjugates : {false, true}) {
      const Matrix x = vector(type, size, x_step, conjugates), y = vector(type, size, y_step);
      Matrix result = vector(type, 1);
      dot(queue(), x, y, result.poison());
      EXPECT_TRUE(
          result.holds(always(sum_over(size, [&](int64_t i) { return x(i) * Exact(y(i)); }))));
    }
  }
}

TEST_P(Level1, Nrm2AsumAndSum) {
  for (const auto [size, step, unused] : share_of(kSpacings)) {
    const Matrix x = vector(type, size, step);
    Matrix total = vector(type, 1), real = vector(real_of(type), 1);
    sum(queue(), x, total.poison());
    EXPECT_TRUE(total.holds(always(sum_over(size, [&](int64_t i) { return x(i); }))));
    asum(queue(), x, real.poison());
    EXPECT_TRUE(
        real.holds(always(sum_over(size, [&](int64_t i) { return Complex(magnitude(x(i))); }))));
    Exact norm = sum_over(size, [&](int64_t i) { return Complex(std::norm(x(i))); });
    norm.value = norm.size = std::sqrt(norm.size);
    nrm2(queue(), x, real.poison());
    EXPECT_TRUE(real.holds(always(norm)));
  }
}

TEST_P(Level1, IndicesAreOfTheFirstExtreme) {
  const std::vector<std::tuple<decltype(&iamax), int, bool>> routines = {
      {iamax, 1, true}, {iamin, -1, true}, {imax, 1, false}, {imin, -1, false}};
  for (const auto [size, step, unused] : share_of(kSpacings)) {
    Matrix x = vector(type, size, step);
    // The second half repeats the first, so that every extreme is a tie.
    x.fill([&, half = size / 2](int64_t i, int64_t) { return x(i % half); });
    for (const auto& [routine, sign, by_magnitude] : routines) {
      const auto key = [&](int64_t i) {
        return sign * (by_magnitude ? magnitude(x(i)) : x(i).real());
      };
      int64_t best = 0;
      for (int64_t i = 0; i < size; ++i) best = key(i) > key(best) ? i : best;
      const Matrix index = vector(Type::i64, 1);
      routine(queue(), x, index, {});
      EXPECT_TRUE(index.holds(always(Complex(best))));
    }
  }
}

TEST_P(Level1, RotgZeroesTheSecondElementAtAnyScale) {
  if (type == Type::f16 || type == Type::bf16) GTEST_SKIP() << "there is no 16-bit rotg";
  const long double huge = real_of(type) == Type::f32 ? 1e30L : 1e300L;
  for (const auto& [f, g] : std::vector<std::pair<Complex, Complex>>{{alpha, beta},
                                                                     {beta, alpha},
                                                                     {alpha, 0},
                                                                     {0, beta},
                                                                     {0, 0},
                                                                     {alpha * huge, beta * huge},
                                                                     {alpha / huge, beta / huge}}) {
    Matrix a = vector(type, 1), b = vector(type, 1), c = vector(real_of(type), 1),
           s = vector(type, 1);
    const Complex first = a.fill([f = f](int64_t, int64_t) { return f; })(0);
    const Complex second = b.fill([g = g](int64_t, int64_t) { return g; })(0);
    rotg(queue(), a, b, c, s);
    for (Matrix* number : {&a, &b, &c, &s}) number->take();
    EXPECT_TRUE(a.is_close(a(0), c(0) * Exact(first) + s(0) * Exact(second), 8)) << f << g;
    EXPECT_TRUE(a.is_close(0, c(0) * Exact(second) + -std::conj(s(0)) * Exact(first), 8)) << f << g;
    EXPECT_TRUE(a.is_close(std::norm(c(0)) + std::norm(s(0)), Complex(1), 16)) << f << g;
    if (is_complex(type)) continue;
    // The larger input gives r its sign, and b can rebuild the rotation.
    const bool a_leads = std::abs(first) > std::abs(second);
    EXPECT_GE(a(0).real() * (a_leads ? first : second).real(), 0);
    const Complex z = a_leads || g == 0.0L ? s(0) : (f == 0.0L ? 1 : 1.0L / c(0));
    EXPECT_TRUE(a.is_close(b(0), z, 4)) << f << g;
  }
}

TEST(Rotmg, ItsRotationZeroesYAndKeepsTheWeightedLength) {
  // Each flag in turn, and weights that need rescaling either way.
  for (const auto& [given, flag] :
       std::vector<std::pair<std::vector<double>, double>>{{{2, 1, 3, 1}, 0},
                                                           {{1, 2, 1, 3}, 1},
                                                           {{1, 1, 3, 0}, -2},
                                                           {{1e-9, 1e-9, 3, 1}, -1},
                                                           {{1e9, 1e18, 1, 3}, -1}}) {
    Matrix numbers(Type::f32, 4, 1), parameters = vector(Type::f32, 5, -2);
    const auto number = [&](int64_t i) {
      View view = numbers;
      view.rows = 1;
      view.offset = i;
      return view;
    };
    const Matrix& before = numbers.fill(given);
    const Complex length = before(0) * std::norm(before(2)) + before(1) * std::norm(before(3));
    Matrix x = vector(Type::f32, 1), y = vector(Type::f32, 1);
    rotmg(queue(), number(0), number(1), number(2), number(3), parameters.poison());
    rotm(queue(), x.fill({given[2]}), y.fill({given[3]}), parameters);
    for (Matrix* result : {&numbers, &parameters, &x, &y}) result->take();
    EXPECT_EQ(parameters(0).real(), flag);
    EXPECT_TRUE(x.is_close(x(0), numbers(2), 8));
    EXPECT_TRUE(x.is_close(numbers(0) * std::norm(x(0)), length, 32));
    EXPECT_LE(std::abs(numbers(1) * std::norm(y(0))), 1e-12 * length.real());
    EXPECT_TRUE(numbers(0).real() > 0x1p-24 && numbers(0).real() < 0x1p24);
  }
}

TEST(Rotm, AppliesEachFormOfMatrixWithoutReadingWhatItImplies) {
  for (const Type type : {Type::f32, Type::f64}) {
    if (type == Type::f64 && !queue().device().has_fp64) continue;
    for (const auto& [given, h] :
         std::vector<std::pair<std::vector<double>, std::array<Complex, 4>>>{
             {{-1, 2, 3, 4, 5}, {2, 3, 4, 5}},
             {{0, NAN, 3, 4, NAN}, {1, 3, 4, 1}},
             {{1, 2, NAN, NAN, 5}, {2, -1, 1, 5}},
             {{-2, NAN, NAN, NAN, NAN}, {1, 0, 0, 1}}}) {
      const Matrix x = vector(type, 301), y = vector(type, 301);
      rotm(queue(), x, y, vector(type, 5).fill(given));
      EXPECT_TRUE(x.holds(
          [&, h = h](int64_t i, int64_t) { return h[0] * Exact(x(i)) + h[2] * Exact(y(i)); }));
      EXPECT_TRUE(y.holds(
          [&, h = h](int64_t i, int64_t) { return h[1] * Exact(x(i)) + h[3] * Exact(y(i)); }));
    }
  }
}

TEST(Reductions, Nrm2NeitherOverflowsNorUnderflows) {
  EXPECT_FLOAT_EQ(result_of<float>(nrm2, {3e20f, 4e20f}), 5e20f);
  EXPECT_FLOAT_EQ(result_of<float>(nrm2, {3e-30f, 4e-30f}), 5e-30f);
  EXPECT_FLOAT_EQ(result_of<float>(nrm2, {3e38f, 1, 1e-38f}), 3e38f);
  // On both sides of each limit between the sums.
  EXPECT_FLOAT_EQ(result_of<float>(nrm2, {0x3p38f, 0x5p38f, 0x1p38f, 0x1p38f}), 0x6p38f);
  EXPECT_FLOAT_EQ(result_of<float>(nrm2, {0x3p-50f, 0x4p-50f}), 0x5p-50f);
  EXPECT_EQ(result_of<float>(nrm2, {1, INFINITY}), INFINITY);
  EXPECT_TRUE(std::isnan(result_of<float>(nrm2, {1e30f, NAN})));
}

TEST(Reductions, IamaxPassesOverNanUnlessItIsFirst) {
  EXPECT_EQ(result_of<int64_t>(iamax, {1, 9, 9, 2}), 1);
  EXPECT_EQ(result_of<int64_t>(iamax, {1, NAN, -3, 2}), 2);
  EXPECT_EQ(result_of<int64_t>(iamax, {NAN, 5}), 0);
  EXPECT_EQ(result_of<int64_t>(imax, {-INFINITY, -INFINITY}), 0);
}

TEST(Reductions, AnEmptyVectorGivesZeroOrMinusOne) {
  EXPECT_EQ(result_of<int64_t>(iamax, {}), -1);
  EXPECT_EQ(result_of<float>(nrm2, {}), 0);
  EXPECT_EQ(result_of<float>(asum, {}), 0);
}

TEST(Reductions, SixteenBitTypesSumInF32) {
  Matrix x = vector(Type::f16, 100'000);
  x.fill([](int64_t, int64_t) { return 0x1p-14; });
  for (const Type type : {Type::f16, Type::f32}) {
    const Matrix result = vector(type, 1);
    dot(queue(), x, x, result);
    EXPECT_TRUE(result.holds(always(Complex(100'000 * 0x1p-28))));
  }
}

TEST(Reductions, DsdotAndSdsdotSumInF64) {
  if (!queue().device().has_fp64) GTEST_SKIP() << "needs f64";
  Matrix x = vector(Type::f32, 3), y = vector(Type::f32, 3);
  const Matrix wide = vector(Type::f64, 1), narrow = vector(Type::f32, 1);
  dot(queue(), x.fill({4097, 1, -4096}), y.fill({4097, 0.25, 4098}), wide);
  EXPECT_TRUE(wide.holds(always(Complex(1.25))));
  sdsdot(queue(), 2, x, y, narrow);
  EXPECT_TRUE(narrow.holds(always(Complex(3.25))));
}

TEST(Vectors, MayHaveMoreThanTwoToThe31Elements) {
  constexpr int64_t kSize = (int64_t{1} << 31) + 5;
  if (queue().device().max_buffer_bytes < 2 * kSize) GTEST_SKIP() << "needs 4 GiB";
  Buffer x(queue(), Type::bf16, kSize);
  const View all = vector_of(x, kSize);
  Matrix nothing = vector(Type::bf16, 1);
  View repeated = nothing.fill({0.0});
  repeated.rows = kSize;
  repeated.row_stride = 0;
  copy(queue(), repeated, all);
  constexpr uint16_t kSeven = 0x40e0, kEight = 0x4100;
  x.write(queue(), std::vector<uint16_t>(4, kSeven));
  x.write(queue(), std::vector{kEight}, kSize - 2);
  const Matrix total = vector(Type::f32, 1), index = vector(Type::i64, 1);
  asum(queue(), all, total);
  EXPECT_TRUE(total.holds(always(Complex(36))));
  iamax(queue(), all, index);
  EXPECT_TRUE(index.holds(always(Complex(kSize - 2))));
}

TEST(Vectors, AResultOnTheDeviceScalesAComplexVector) {
  Matrix x = vector(Type::c32, 77), norm = vector(Type::f32, 1);
  const View factor = norm;
  nrm2(queue(), x, norm);
  scal(queue(), Scalar::on_device(factor), x);
  norm.take();
  EXPECT_TRUE(x.holds([&](int64_t i, int64_t) { return norm(0) * Exact(x(i)); }));
}

TEST(Vectors, AlphaZeroSparesAxpyButNotScal) {
  Matrix x = vector(Type::f32, 100), y = vector(Type::f32, 100), zero = vector(Type::f32, 1);
  const View on_device = zero.fill({0.0});
  axpy(queue(), 0, x.poison(), y);
  axpy(queue(), Scalar::on_device(on_device), x, y);
  EXPECT_TRUE(y.holds(std::cref(y), 0));
  scal(queue(), 0, x);
  x.take();
  EXPECT_TRUE(std::isnan(x(99).real()));
}

TEST(Vectors, AxpyTakesABatchWithAnAlphaForEach) {
  const Matrix x(Type::f32, 50, 3), y(Type::f32, 50, 3);
  const std::vector<std::complex<double>> alphas = {2, 0, -1};
  const std::vector<int64_t> offsets = {100, 0, 50};
  View first_x = x, first_y = y;
  first_x.cols = first_y.cols = 1;
  axpy(queue(), Scalar::per_matrix(alphas), batched(first_x, offsets), batched(first_y, 3, 50));
  EXPECT_TRUE(y.holds([&](int64_t i, int64_t j) {
    return Complex(alphas[j]) * Exact(x(i, offsets[j] / 50)) + y(i, j);
  }));
}

}  // namespace
}  // namespace temper::testing
