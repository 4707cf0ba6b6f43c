// Routines whose sums several groups share must not depend on which group comes first.

#include "routines/triangles.hpp"

namespace temper::testing {
namespace {

void expect_repeats(Matrix output, const std::function<void(const Matrix& output)>& routine) {
  const auto elements = [&] {
    std::vector<Complex> all;
    all.reserve(output.rows() * output.cols());
    for (int64_t i = 0; i < output.rows() * output.cols(); ++i) {
      all.push_back(output(i % output.rows(), i / output.rows()));
    }
    return all;
  };
  const std::vector<Complex> start = elements();
  const auto result = [&] {
    routine(output.fill([&](int64_t i, int64_t j) { return start[i + j * output.rows()]; }));
    output.take();
    return elements();
  };
  const std::vector<Complex> first = result();
  EXPECT_NE(first, start);
  for (int again = 0; again < 5; ++again) EXPECT_EQ(result(), first);
}

TEST(Results, OfReductionsRepeatBitForBit) {
  const Matrix x = vector(Type::f32, 300'001), y = vector(Type::f32, x.rows());
  expect_repeats(vector(Type::f32, 1), [&](const Matrix& sum) { dot(queue(), x, y, sum); });
  expect_repeats(vector(Type::f32, 1), [&](const Matrix& norm) { nrm2(queue(), x, norm); });
}

TEST(Results, OfMatrixVectorProductsRepeatBitForBit) {
  for (const Matrix& a :
       {Matrix(Type::f32, 9, 30'001), Matrix(Type::f32, 9, 30'001, {.by_rows = true})}) {
    const Matrix x = vector(Type::f32, a.cols());
    expect_repeats(vector(Type::f32, a.rows()),
                   [&](const Matrix& y) { gemv(queue(), 2, a, x, 3, y); });
  }
  const Matrix a(Type::f32, 700, 700, {.kind = Kind::symmetric});
  const Matrix x = vector(Type::f32, a.cols());
  expect_repeats(vector(Type::f32, a.rows()),
                 [&](const Matrix& y) { symv(queue(), 2, a, x, 3, y); });
}

TEST(Results, OfSolvesRepeatBitForBit) {
  const Matrix a = solvable(Type::f32, 700, {.kind = Kind::triangular});
  expect_repeats(vector(Type::f32, a.rows()), [&](const Matrix& x) { trsv(queue(), a, x); });
  expect_repeats(Matrix(Type::f32, a.rows(), 5), [&](const Matrix& b) { trsm(queue(), 2, a, b); });
}

}  // namespace
}  // namespace temper::testing
