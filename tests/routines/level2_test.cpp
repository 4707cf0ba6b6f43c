#include <cmath>

#include "routines/triangles.hpp"

namespace temper::testing {
namespace {

using Level2 = InEachType;
INSTANTIATE_TEST_SUITE_P(, Level2, each_type(), name_of_type);

const std::vector kAllStores = {Store::dense, Store::banded, Store::packed};
constexpr int64_t kOrder = 301;
constexpr int64_t kBand = 70;

/// With beta 0, y starts as NaN; with alpha 0, a and x do.
void check_product(decltype(&gemv) routine, Type type, Matrix a, Complex alpha, Complex beta) {
  Matrix x = vector(type, a.cols(), -2, true), y = vector(type, a.rows(), 3);
  const auto run = [&](Complex times_product, Complex times_y) {
    routine(queue(), std::complex<double>(times_product), a, x, std::complex<double>(times_y), y,
            {});
  };
  run(alpha, beta);
  EXPECT_TRUE(y.holds(
      [&](int64_t i, int64_t) { return alpha * product_at(a, x, i, 0) + beta * Exact(y(i)); }));
  y.poison();
  run(alpha, 0);
  EXPECT_TRUE(y.holds([&](int64_t i, int64_t) { return alpha * product_at(a, x, i, 0); }));
  y.take();
  a.poison();
  x.poison();
  run(0, beta);
  EXPECT_TRUE(y.holds([&](int64_t i, int64_t) { return beta * Exact(y(i)); }));
}

TEST_P(Level2, Gemv) {
  for (const bool by_rows : share_of<bool>({false, true})) {
    check_product(gemv, type,
                  {type, kOrder, 517, {.by_rows = by_rows, .conjugated = by_rows, .padding = 3}},
                  alpha, beta);
  }
}

TEST_P(Level2, Gbmv) {
  for (const bool by_rows : share_of<bool>({false, true})) {
    for (const auto [rows, cols, sub, super] : std::vector<std::array<int64_t, 4>>{
             {kOrder, 517, kBand, 131}, {517, kOrder, 2, 0}, {40, 50, 0, 0}, {5, 3, 9, 9}}) {
      const Form form = {.store = Store::banded,
                         .by_rows = by_rows,
                         .conjugated = by_rows,
                         .sub = sub,
                         .super = super,
                         .padding = sub == 0 ? 0 : 3};
      SCOPED_TRACE(form);
      check_product(gemv, type, {type, rows, cols, form}, alpha, beta);
    }
  }
}

TEST_P(Level2, SymvInEachStorage) {
  for (const Store store : kAllStores) {
    for (const Form& form : mirrored_forms({store}, kBand)) {
      SCOPED_TRACE(form);
      for (const int64_t order : {kOrder, int64_t{1}})
        check_product(symv, type, {type, order, order, form}, alpha, beta);
    }
  }
}

TEST_P(Level2, TrmvInEachStorage) {
  for (const Store store : kAllStores) {
    for (const Form& form : with_variants(share_of(forms_of(Kind::triangular, {store}, kBand)))) {
      const Matrix a(type, kOrder, kOrder, form), x = vector(type, kOrder, -2);
      trmv(queue(), a, x);
      EXPECT_TRUE(x.holds([&](int64_t i, int64_t) { return product_at(a, x, i, 0); })) << form;
    }
  }
}

TEST_P(Level2, TrsvInEachStorage) {
  for (const Store store : kAllStores) {
    for (const Form& form : with_variants(share_of(forms_of(Kind::triangular, {store}, kBand)))) {
      const Matrix a = solvable(type, kOrder, form);
      Matrix x = vector(type, kOrder, -2);
      trsv(queue(), a, x);
      EXPECT_TRUE(solves(a, 1, x, roundings_in_place(type))) << form;
    }
  }
}

TEST_P(Level2, GerWithAndWithoutConjugation) {
  for (const bool by_rows : share_of<bool>({false, true})) {
    for (const bool conjugates : {false, true}) {
      const Matrix a(type, kOrder, 77, {.by_rows = by_rows, .padding = 3});
      const Matrix x = vector(type, kOrder), y = vector(type, 77, -2, conjugates);
      ger(queue(), scalar(alpha), x, y, a);
      EXPECT_TRUE(
          a.holds([&](int64_t i, int64_t j) { return alpha * (x(i) * Exact(y(j))) + a(i, j); }));
    }
  }
}

TEST_P(Level2, SyrAndSyr2DenseAndPacked) {
  for (const Store store : {Store::dense, Store::packed}) {
    for (const Form& form : mirrored_forms({store})) {
      const auto mirror = [&](Complex z) {
        return form.kind == Kind::hermitian ? std::conj(z) : z;
      };
      const Matrix a(type, 101, 101, form), b(type, 101, 101, form);
      const Matrix x = vector(type, 101), y = vector(type, 101);
      const Complex factor = form.kind == Kind::hermitian ? alpha.real() : alpha;
      syr(queue(), scalar(factor), x, a);
      EXPECT_TRUE(a.holds([&](int64_t i, int64_t j) {
        return factor * (x(i) * Exact(mirror(x(j)))) + a(i, j);
      })) << form;
      syr2(queue(), scalar(alpha), x, y, b);
      EXPECT_TRUE(b.holds([&](int64_t i, int64_t j) {
        return alpha * (x(i) * Exact(mirror(y(j)))) + mirror(alpha) * (y(i) * Exact(mirror(x(j)))) +
               b(i, j);
      })) << form;
    }
  }
}

TEST(Level2Edges, AnEmptyMatrixChangesNothing) {
  const Matrix a(Type::f32, 3, 0), none = vector(Type::f32, 0), y = vector(Type::f32, 3);
  gemv(queue(), 1, a, none, 2, y);
  ger(queue(), 1, y, none, a);
  trsv(queue(), Matrix(Type::f32, 0, 0, {.kind = Kind::triangular}), none);
  EXPECT_TRUE(y.holds(std::cref(y), 0));
}

TEST(Level2Edges, AnInfinityInXMeetsNoElementThatIsNotStored) {
  for (const Form& form :
       {Form{.kind = Kind::triangular}, {.kind = Kind::triangular, .by_rows = true}}) {
    const Matrix a(Type::f32, kOrder, kOrder, form);
    Matrix x = vector(Type::f32, kOrder, -2);
    x.fill([](int64_t i, int64_t) { return i == kOrder - 1 ? INFINITY : 1; });
    trmv(queue(), a, x);
    x.take();
    for (int64_t i = 0; i < kOrder - 1; ++i) ASSERT_TRUE(std::isfinite(x(i).real())) << i;
  }
}

TEST(Level2Edges, NeedNoScratchMemory) {
  queue().set_scratch_limit(0);
  for (const bool upper : {false, true}) {
    const Matrix a(Type::f32, kOrder, kOrder,
                   {.kind = Kind::triangular, .store = Store::packed, .upper = upper});
    const Matrix x = vector(Type::f32, kOrder);
    trmv(queue(), a, x);
    EXPECT_TRUE(x.holds([&](int64_t i, int64_t) { return product_at(a, x, i, 0); }));
  }
  check_product(symv, Type::f32, {Type::f32, kOrder, kOrder, {.kind = Kind::symmetric}}, 2, 3);
  queue().set_scratch_limit(64 << 20);
}

}  // namespace
}  // namespace temper::testing
