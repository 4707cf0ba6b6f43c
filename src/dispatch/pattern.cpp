#include "dispatch/pattern.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace temper::impl {
namespace {

struct WideSum {
  long double re = 0;
  long double im = 0;
};

Pattern product_of(const Pattern& a, const Pattern& b, const Problem& problem) {
  const long double a_sign = problem.a.conjugated ? -1 : 1;
  const long double b_sign = problem.b.conjugated ? -1 : 1;
  Pattern c = {.rows = a.rows, .cols = b.cols, .batch = std::max(a.batch, b.batch)};
  for (int64_t matrix = 0; matrix < c.batch; ++matrix) {
    for (int64_t col = 0; col < c.cols; ++col) {
      // First add up the elements of b that meet the same column of a's table.
      std::vector<WideSum> folded(a.cols);
      const Number* column = &b.values[b.rows * (col + b.cols * (matrix % b.batch))];
      for (int64_t k = 0, in_a = 0, in_b = 0; k < problem.k(); ++k) {
        folded[in_a].re += column[in_b].real();
        folded[in_a].im += b_sign * column[in_b].imag();
        if (++in_a == a.cols) in_a = 0;
        if (++in_b == b.rows) in_b = 0;
      }
      for (int64_t row = 0; row < c.rows; ++row) {
        const Number* x = &a.values[row + a.rows * a.cols * (matrix % a.batch)];
        WideSum sum;
        for (int64_t k = 0; k < a.cols; ++k) {
          const WideSum& y = folded[k];
          const long double re = x[k * a.rows].real();
          const long double im = a_sign * x[k * a.rows].imag();
          sum.re += re * y.re - im * y.im;
          sum.im += re * y.im + im * y.re;
        }
        c.values.emplace_back(static_cast<double>(sum.re), static_cast<double>(sum.im));
      }
    }
  }
  return c;
}

}  // namespace

Pattern random_pattern(const Operand& operand, int64_t row_period, int64_t col_period,
                       std::mt19937_64& random) {
  constexpr int64_t kBatchPeriod = 3;
  Pattern pattern = {
      .rows = std::clamp<int64_t>(operand.rows, 1, row_period),
      .cols = std::clamp<int64_t>(operand.cols, 1, col_period),
      .batch = operand.batch_stride == 0 ? 1 : std::min(operand.batch, kBatchPeriod)};
  const double range = is_integer(operand.type) ? 127 : 1;
  std::uniform_real_distribution<double> draw(-range, range);
  pattern.values.resize(pattern.rows * pattern.cols * pattern.batch);
  for (Number& value : pattern.values) {
    value = rounded_to(operand.type, {draw(random), draw(random)});
  }
  return pattern;
}

double unit_roundoff(DType type) { return std::ldexp(1, -traits(type).precision); }

ProductPatterns::ProductPatterns(const Problem& problem) {
  std::mt19937_64 random(1);
  a = random_pattern(problem.a, 31, 1021, random);
  b = random_pattern(problem.b, 1019, 37, random);
  c = product_of(a, b, problem);
}

// The worst-case bound grows as k squared, and at large k would pass almost anything. This one is
// for random data. A product of two inputs has a standard deviation of 1/3, so the j-th partial
// sum is about sqrt(j) / 3.
double tolerance_of(const Problem& problem, Number exact) {
  if (is_integer(problem.c.type)) return 0;
  const double roundoff = unit_roundoff(accumulator_of(problem.a.type));
  const double terms = static_cast<double>(problem.k()) * (is_complex(problem.a.type) ? 2 : 1);
  const double largest_sum = 6 * std::sqrt(terms) / 3;

  // Independent roundings of those sums add up to about roundoff * terms / 10.
  double tolerance = 3 * roundoff * (terms + 2);
  if (size_of(problem.a.type) == 2 || problem.mode != MathMode::standard) {
    // Matrix units round a sum toward zero after every eight or more terms, which does not cancel.
    tolerance += roundoff * terms / 8 * largest_sum;
  }
  if (problem.mode == MathMode::tf32) tolerance += 2 * std::ldexp(1, -10) * largest_sum;
  // Rounding the result, and the expected value that it is compared with.
  return tolerance + (unit_roundoff(problem.c.type) + roundoff) * (std::abs(exact) + tolerance);
}

}  // namespace temper::impl
