#include "routines/triangles.hpp"

// In f16 and bf16, only a final result is rounded to 16 bits.
namespace temper::testing {
namespace {

constexpr int64_t kOrder = 300;
constexpr int64_t kOther = 21;
constexpr int64_t kUsualLimit = 64 << 20;
constexpr int64_t kSmallLimit = 48 << 10;  // Holds a few columns, or a small tile.

class SixteenBits : public InEachType {
 protected:
  void TearDown() override { queue().set_scratch_limit(kUsualLimit); }

  Matrix filled(int64_t rows, int64_t cols, long double value, const Form& form = {}) const {
    Matrix matrix(type, rows, cols, form);
    matrix.fill(
        [&](int64_t i, int64_t j) { return form.kind == Kind::general || i == j ? value : 0; });
    return matrix;
  }
};
INSTANTIATE_TEST_SUITE_P(, SixteenBits, ::testing::Values(Type::f16, Type::bf16), name_of_type);

TEST_P(SixteenBits, AlphaMayTakeTheRightHandSideOutOfRange) {
  for (const int64_t limit : {kUsualLimit, int64_t{0}}) {
    queue().set_scratch_limit(limit);
    for (const long double scale : {0x1p10L, 0x1p-14L}) {
      Matrix factor = vector(Type::f32, 1);
      const View on_device = factor.fill({static_cast<double>(scale)});
      for (const Scalar& given : {scalar(scale), Scalar::on_device(on_device)}) {
        const Matrix b = filled(40, 3, scale), c = filled(40, 3, scale);
        trsm(queue(), given, filled(40, 40, scale, {.kind = Kind::triangular}), b);
        trmm(queue(), given, filled(40, 40, 1 / scale, {.kind = Kind::triangular}), c);
        EXPECT_TRUE(b.holds(std::cref(b), 0)) << limit;
        EXPECT_TRUE(c.holds(std::cref(c), 0)) << limit;
      }
    }
  }
}

TEST_P(SixteenBits, TheHalvesOfSyr2kMayCancelBeyondTheRange) {
  for (const int64_t limit : {kUsualLimit, int64_t{0}}) {
    queue().set_scratch_limit(limit);
    Matrix a(type, 2, 2), b(type, 2, 2), c(type, 2, 2, {.kind = Kind::symmetric});
    syr2k(queue(), 1, a.fill({300, 0, 0, 300}), b.fill({0, -300, 300, 0}), 1, c);
    EXPECT_TRUE(c.holds(std::cref(c))) << limit;
  }
}

TEST_P(SixteenBits, ProductsAreRoundedOnceWithAnyScratchLimit) {
  for (const int64_t limit : {kSmallLimit, int64_t{0}}) {
    queue().set_scratch_limit(limit);
    const bool upper = type == Type::f16;
    const Form layout = {.by_rows = !upper, .padding = 3};
    const Matrix t(type, kOrder, kOrder, {.kind = Kind::triangular, .upper = upper});
    const Matrix a(type, kOrder, kOther, layout), b(type, kOrder, kOther, layout);
    const Matrix c(type, kOrder, kOrder,
                   {.kind = Kind::symmetric, .upper = upper, .by_rows = upper});
    syr2k(queue(), scalar(alpha), a, b, scalar(beta), c);
    EXPECT_TRUE(c.holds([&](int64_t i, int64_t j) {
      Exact sum;
      for (int64_t k = 0; k < kOther; ++k) sum = sum + a(i, k) * b(j, k) + b(i, k) * a(j, k);
      return alpha * sum + beta * Exact(c(i, j));
    })) << limit;
    trmm(queue(), scalar(alpha), t, b);
    EXPECT_TRUE(b.holds([&](int64_t i, int64_t j) { return alpha * product_at(t, b, i, j); }))
        << limit;
  }
}

TEST_P(SixteenBits, ASolutionIsThatOfF32RoundedOnce) {
  queue().set_scratch_limit(kSmallLimit);
  const Matrix a = solvable(type, kOrder, {.kind = Kind::triangular, .by_rows = type == Type::f16});
  for (const int64_t cols : {kOther, int64_t{1}}) {
    const Matrix b(type, kOrder, cols);
    std::vector<Exact> exact(kOrder * cols);
    for (int64_t at = 0; at < kOrder * cols; ++at) {
      const int64_t i = at % kOrder;
      Exact rest = b(i, at / kOrder);
      for (int64_t k = 0; k < i; ++k) rest = rest + -a(i, k) * exact[at - i + k].value;
      exact[at] = 1.0L / a(i, i) * rest;
    }
    cols == 1 ? trsv(queue(), a, b) : trsm(queue(), 1, a, b);
    EXPECT_TRUE(b.holds([&](int64_t i, int64_t j) { return exact[i + j * kOrder]; })) << cols;
  }
}

TEST_P(SixteenBits, SolvesMeetTheirBoundWithoutScratchMemory) {
  queue().set_scratch_limit(0);
  Matrix b(type, kOrder, kOther), x = vector(type, kOrder, -2);
  const Matrix a = solvable(type, kOrder, {.kind = Kind::triangular, .upper = true});
  trsm(queue(), scalar(alpha), a, b);
  EXPECT_TRUE(solves(a, alpha, b, 1));
  const Matrix band =
      solvable(type, kOrder, {.kind = Kind::triangular, .store = Store::banded, .sub = 70});
  trsv(queue(), band, x);
  EXPECT_TRUE(solves(band, 1, x, 1));
}

}  // namespace
}  // namespace temper::testing
