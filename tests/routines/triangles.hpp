#pragma once

#include "routines/matrix.hpp"

namespace temper::testing {

/// With a solution of moderate size, even in f16.
inline Matrix solvable(Type type, int64_t order, const Form& form) {
  Matrix a(type, order, order, form);
  const Matrix random(type, order, order);
  a.fill([&](int64_t i, int64_t j) {
    return i == j ? random(i, j) + 2.0L : random(i, j) / std::sqrt(static_cast<long double>(order));
  });
  return a;
}

/// How often work in place may round to the element type.
inline int roundings_in_place(Type type) { return type == Type::f16 || type == Type::bf16 ? 1 : 3; }

/// The backward error is within the bound of substitution. `x` holds the right-hand sides.
inline ::testing::AssertionResult solves(const Matrix& a, Complex alpha, Matrix& x, int roundings) {
  std::vector<Complex> sides;
  sides.reserve(x.rows() * x.cols());
  for (int64_t i = 0; i < x.rows() * x.cols(); ++i)
    sides.push_back(alpha * x(i % x.rows(), i / x.rows()));
  x.take();
  for (int64_t i = 0; i < std::ssize(sides); ++i) {
    // Rounding the solution moves each of the residual's terms.
    if (!x.is_close(sides[i], product_at(a, x, i % x.rows(), i / x.rows()), roundings, true)) {
      return ::testing::AssertionFailure()
             << "row " << i % x.rows() << " of column " << i / x.rows() << " is not met";
    }
  }
  return ::testing::AssertionSuccess();
}

/// Adds unit diagonals and conjugation, which change no kernel.
inline std::vector<Form> with_variants(const std::vector<Form>& forms) {
  std::vector<Form> all = forms;
  for (Form form : forms) {
    form.unit = true;
    all.push_back(form);
    form.unit = false;
    form.conjugated = true;
    all.push_back(form);
  }
  return all;
}

}  // namespace temper::testing
