#pragma once

#include <algorithm>
#include <cmath>
#include <random>

#include "core/arithmetic.hpp"
#include "dispatch/expectation.hpp"

namespace temper::impl::expectation {

// Primes, so that no tile or step of a kernel lines up with one.
inline constexpr int64_t kVectorPeriod = 65521;
inline constexpr int64_t kRowPeriod = 61;
inline constexpr int64_t kColPeriod = 67;
/// Where the host must work out whole columns of the result.
inline constexpr int64_t kFewColumns = 3;

/// A result, with what bounds its rounding error.
struct Sum {
  Number value;
  double size = 0;
  double terms = 0;

  void add(Number term, double times = 1) {
    value += times * term;
    size += times * (std::abs(term.real()) + std::abs(term.imag()));
    terms += times;
  }
};

inline Sum sum_of(std::initializer_list<Number> terms) {
  Sum sum;
  for (const Number term : terms) sum.add(term);
  return sum;
}

/// What an operand's elements stand for.
struct Input {
  const Operand& operand;
  const Contents& contents;

  Number operator()(int64_t row, int64_t col, int64_t matrix = 0) const {
    if (row == col && contents.diagonal) return *contents.diagonal;
    if (contents.outlier && row == contents.outlier->first) return contents.outlier->second;
    const bool is_stored = row - col <= operand.below && col - row <= operand.above;
    const Number x = contents.pattern.at(is_stored ? row : col, is_stored ? col : row, matrix);
    const bool is_hermitian = operand.structure == Structure::hermitian;
    if (is_hermitian && row == col) return x.real();
    return operand.conjugated != (is_hermitian && !is_stored) ? std::conj(x) : x;
  }

  /// The columns in which a row has elements.
  std::pair<int64_t, int64_t> span_of(int64_t row) const {
    const int64_t both = operand.is_mirrored() ? operand.below + operand.above : 0;
    return {std::max<int64_t>(row - std::max(operand.below, both), 0),
            std::min(row + std::max(operand.above, both) + 1, operand.cols)};
  }
};

/// Fills an Expectation. Each kind of routine has its part in a file of its own.
class Builder {
 public:
  Builder(const Problem& problem, Expectation& result) : problem_(problem), result_(result) {}

  void build();

 private:
  void build_first_outcome();
  void add_outcome(Number alpha, Number beta);
  void draw(Contents& contents, const Operand& operand, int64_t rows, int64_t cols);
  double tolerance_of(const Sum& sum) const;

  template <typename Element>
  Expected tabulate(int64_t rows, int64_t cols, const Element& element) const {
    Expected expected = {{.rows = std::min(rows, problem_.m()),
                          .cols = std::min(cols, problem_.n()),
                          .batch = result_.a.pattern.batch}};
    for (int64_t matrix = 0; matrix < expected.exact.batch; ++matrix) {
      for (int64_t col = 0; col < expected.exact.cols; ++col) {
        for (int64_t row = 0; row < expected.exact.rows; ++row) {
          const Sum sum = element(row, col, matrix);
          expected.exact.values.push_back(sum.value);
          expected.tolerances.push_back(tolerance_of(sum));
        }
      }
    }
    return expected;
  }

  // In products.cpp.
  void multiply();
  void multiply_into_pattern();
  void apply_structured_matrix();

  // In vectors.cpp.
  void map();
  void reduce();
  void find_index();
  void construct_rotation();

  // In patches.cpp.
  int64_t pixel_at(int64_t position, int64_t tap) const;
  void move_patches();

  const Problem& problem_;
  Expectation& result_;
  std::mt19937_64 random_{1};
  Input a_{problem_.a, result_.a};
  Input b_{problem_.b, result_.b};
  Input c_{problem_.c, result_.c};
};

}  // namespace temper::impl::expectation
