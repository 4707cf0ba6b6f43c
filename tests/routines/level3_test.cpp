#include <cmath>

#include "routines/triangles.hpp"

namespace temper::testing {
namespace {

using Level3 = InEachType;
INSTANTIATE_TEST_SUITE_P(, Level3, each_type(), name_of_type);

constexpr int64_t kOrder = 150;  // Two leaves of a triangle, and several tiles.
constexpr int64_t kOther = 21;

TEST_P(Level3, SymmOnEitherSide) {
  for (const Form& form : mirrored_forms({Store::dense})) {
    const bool on_right = form.upper != form.by_rows;
    const int64_t rows = on_right ? kOther : kOrder, cols = on_right ? kOrder : kOther;
    const Form layout = {.by_rows = on_right, .padding = 3};
    const Matrix a(type, kOrder, kOrder, form), b(type, rows, cols, layout),
        c(type, rows, cols, layout);
    const Matrix &left = on_right ? b : a, &right = on_right ? a : b;
    symm(queue(), scalar(alpha), left, right, scalar(beta), c);
    EXPECT_TRUE(c.holds([&](int64_t i, int64_t j) {
      return alpha * product_at(left, right, i, j) + beta * Exact(c(i, j));
    })) << form;
  }
}

TEST_P(Level3, SyrkAndSyr2k) {
  for (const Form& form : mirrored_forms({Store::dense})) {
    const bool is_hermitian = form.kind == Kind::hermitian;
    const auto mirror = [&](Complex z) { return is_hermitian ? std::conj(z) : z; };
    const Form layout = {
        .by_rows = form.by_rows, .conjugated = is_hermitian && form.by_rows, .padding = 3};
    const Matrix a(type, kOrder, kOther, layout), b(type, kOrder, kOther, layout);
    const auto product = [&](const Matrix& x, const Matrix& y, int64_t i, int64_t j) {
      Exact sum;
      for (int64_t k = 0; k < kOther; ++k) sum = sum + x(i, k) * Exact(mirror(y(j, k)));
      return sum;
    };
    const Complex real_alpha = is_hermitian ? alpha.real() : alpha,
                  real_beta = is_hermitian ? beta.real() : beta;
    Matrix c(type, kOrder, kOrder, form);
    syrk(queue(), scalar(real_alpha), a, scalar(real_beta), c);
    EXPECT_TRUE(c.holds([&](int64_t i, int64_t j) {
      return real_alpha * product(a, a, i, j) + real_beta * Exact(c(i, j));
    })) << form;
    syr2k(queue(), scalar(alpha), a, b, 0, c.poison());
    EXPECT_TRUE(c.holds(
        [&](int64_t i, int64_t j) {
          return alpha * product(a, b, i, j) + mirror(alpha) * product(b, a, i, j);
        },
        std::min(roundings_in_place(type), 2)))
        << form;
  }
}

TEST_P(Level3, Gemmt) {
  for (const Form& form : share_of(forms_of(Kind::triangular, {Store::dense}))) {
    const Matrix a(type, kOrder, kOther, {.by_rows = form.by_rows, .padding = 3});
    const Matrix b(type, kOther, kOrder, {.by_rows = !form.by_rows, .padding = 3});
    const Matrix c(type, kOrder, kOrder, form);
    gemmt(queue(), scalar(alpha), a, b, scalar(beta), c);
    EXPECT_TRUE(c.holds([&](int64_t i, int64_t j) {
      return alpha * product_at(a, b, i, j) + beta * Exact(c(i, j));
    })) << form;
  }
}

// A right-hand side by rows is how BLAS's side R arrives.
TEST_P(Level3, TrmmAndTrsm) {
  for (const Form& form : with_variants(share_of(forms_of(Kind::triangular, {Store::dense})))) {
    const Matrix a = solvable(type, kOrder, form);
    Matrix b(type, kOrder, kOther, {.by_rows = form.upper, .padding = 3});
    const int roundings = roundings_in_place(type);
    trmm(queue(), scalar(alpha), a, b);
    EXPECT_TRUE(
        b.holds([&](int64_t i, int64_t j) { return alpha * product_at(a, b, i, j); }, roundings))
        << form;
    b.take();
    trsm(queue(), scalar(beta), a, b);
    EXPECT_TRUE(solves(a, beta, b, roundings)) << form;
  }
}

// An inverse would miss the last bit of some quotients, and leave the range at both ends.
TEST_P(Level3, SolvesGiveExactQuotientsAtAnyScale) {
  if (type == Type::f16 || type == Type::bf16) GTEST_SKIP() << "the products would be rounded";
  const bool is_double = real_of(type) == Type::f64;
  const std::array exponents = {is_double ? -1060 : -140, 0, is_double ? 1013 : 117};
  const auto diagonal = [&](int64_t i) {
    const Complex turn = i % 2 == 0 ? Complex(2, 1) : Complex(-1, 2);
    return std::ldexp(2.0L * i + 1, exponents[i % 3]) * (is_complex(type) ? turn : 2);
  };
  const auto solution = [](int64_t i, int64_t j) {
    return Complex(std::ldexp(1.0L + (i + j) % 29, i % 3 == 2 ? -5 : 0));
  };
  Matrix a(type, kOrder, kOrder, {.kind = Kind::triangular, .padding = 3});
  a.fill([&](int64_t i, int64_t j) { return i == j ? diagonal(i) : 0; });
  Matrix b(type, kOrder, kOther, {.padding = 3}), x = vector(type, kOrder, -2);
  const auto product = [&](int64_t i, int64_t j) { return diagonal(i) * solution(i, j); };
  trsm(queue(), 1, a, b.fill(product));
  trsv(queue(), a, x.fill(product));
  for (Matrix* result : {&b, &x}) {
    result->take();
    for (int64_t i = 0; i < result->rows() * result->cols(); ++i) {
      ASSERT_EQ((*result)(i % kOrder, i / kOrder), solution(i % kOrder, i / kOrder)) << i;
    }
  }
}

TEST_P(Level3, ComplexSolvesStayInRangeWhereTheQuotientDoes) {
  if (!is_complex(type)) GTEST_SKIP() << "a real quotient is one operation";
  const long double top = type == Type::c64 ? 0x1p1023L : 0x1p127L;
  const long double least = type == Type::c64 ? 0x1p-1074L : 0x1p-149L;
  const std::vector<std::array<Complex, 2>> divisors_and_quotients = {
      {Complex(top, top), Complex(0.5, -0.5)},
      {Complex(-1.5L * top, top), Complex(0, 1)},
      {Complex(1, 1), Complex(top, 0)},
      {Complex(0.5, -0.5), Complex(top, 1.5L * top)},
      {Complex(top, top), Complex(0x1p-100L, 0)},
      {Complex(least, least), Complex(3, -2)},
      {Complex(0x1p-90L, 0), Complex(3 * least * 0x1p90L, 0)}};
  for (const auto& pair : divisors_and_quotients) {
    Matrix a(type, 1, 1, {.kind = Kind::triangular}), b(type, 1, kOther), x = vector(type, 1);
    a.fill([&](int64_t, int64_t) { return pair[0]; });
    const auto dividend = [&](int64_t, int64_t) { return pair[0] * pair[1]; };
    trsm(queue(), 1, a, b.fill(dividend));
    trsv(queue(), a, x.fill(dividend));
    for (const Matrix* result : {&b, &x}) {
      EXPECT_TRUE(result->holds([&](int64_t, int64_t) { return pair[1]; })) << pair[0];
    }
  }
}

TEST(Trsm, SolvesASmallSystemExactly) {
  Matrix a(Type::f32, 3, 3, {.kind = Kind::triangular}), b(Type::f32, 3, 1);
  trsm(queue(), 1, a.fill({1, 2, 3, 0, -1, -2, 0, 0, 1}), b.fill({-1, -1, 0.5}));
  b.take();
  EXPECT_THAT((std::array{b(0), b(1), b(2)}), ::testing::ElementsAre(-1.0L, -1.0L, 1.5L));
}

TEST(Trsm, IsBackwardStableOnAnIllConditionedTriangle) {
  for (const int64_t order : {16, 60}) {
    const Matrix random(Type::f32, order, order), truth(Type::f32, order, kOther);
    Matrix a(Type::f32, order, order, {.kind = Kind::triangular}), b(Type::f32, order, kOther);
    a.fill([&](int64_t i, int64_t j) { return i == j ? 0.7L : -0.6L + 0.2L * random(i, j); });
    // A small solution, whose rounding errors an inverse would magnify.
    b.fill([&](int64_t i, int64_t j) { return product_at(a, truth, i, j).value; });
    trsm(queue(), 1, a, b);
    EXPECT_TRUE(solves(a, 1, b, 1)) << order;
  }
}

TEST(Level3Edges, AlphaZeroReadsNoInput) {
  Matrix a(Type::f32, kOrder, kOrder, {.padding = 3}), zero = vector(Type::f32, 1);
  const View general = a.poison(), on_device = zero.fill({0.0});
  for (const Scalar& alpha : {Scalar(0), Scalar::on_device(on_device)}) {
    Matrix c(Type::f32, kOrder, kOrder, {.padding = 3});
    symm(queue(), alpha, lower_symmetric(general), general, 2, c);
    EXPECT_TRUE(c.holds([&](int64_t i, int64_t j) { return 2.0L * c(i, j); }));
    for (const auto routine : {trmm, trsm}) {
      routine(queue(), alpha, lower_triangular(general), c.poison(), {});
      EXPECT_TRUE(c.holds([](int64_t, int64_t) { return Complex(0); }));
    }
  }
  const Matrix c(Type::f32, kOrder, kOrder, {.kind = Kind::symmetric, .padding = 3});
  syr2k(queue(), 0, general, general, 2, c);
  EXPECT_TRUE(c.holds([&](int64_t i, int64_t j) { return 2.0L * c(i, j); }));
}

TEST(Level3Edges, Her2kConjugatesAnAlphaOnTheDevice) {
  const Matrix a(Type::c32, 9, 1), b(Type::c32, 9, 1),
      c(Type::c32, 9, 9, {.kind = Kind::hermitian});
  const Matrix alpha = vector(Type::c32, 1);
  const View on_device = alpha;
  syr2k(queue(), Scalar::on_device(on_device), a, b, 1, c);
  EXPECT_TRUE(c.holds(
      [&](int64_t i, int64_t j) {
        return alpha(0) * (a(i) * Exact(std::conj(b(j)))) +
               std::conj(alpha(0)) * (b(i) * Exact(std::conj(a(j)))) + c(i, j);
      },
      2));
}

TEST(Level3Edges, SymmWorksInPanelsOrWithoutScratchMemory) {
  for (const int64_t limit : {int64_t{0}, 64 * kOrder * 8}) {
    queue().set_scratch_limit(limit);
    const Matrix a(Type::f32, kOrder, kOrder, {.kind = Kind::symmetric});
    const Matrix b(Type::f32, kOrder, kOther, {.padding = 3}),
        c(Type::f32, kOrder, kOther, {.padding = 3});
    symm(queue(), 1, a, b, 1, c);
    EXPECT_TRUE(c.holds([&](int64_t i, int64_t j) { return product_at(a, b, i, j) + c(i, j); }))
        << limit;
  }
  queue().set_scratch_limit(64 << 20);
}

}  // namespace
}  // namespace temper::testing
