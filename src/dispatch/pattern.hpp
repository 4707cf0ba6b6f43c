#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include "core/element.hpp"
#include "core/problem.hpp"

namespace temper::impl {

/// A small table of values that repeats along the rows, the columns and the batch of an operand.
struct Pattern {
  int64_t rows = 1;
  int64_t cols = 1;
  int64_t batch = 1;
  std::vector<Number> values;  ///< Column-major.

  Number at(int64_t row, int64_t col, int64_t matrix) const {
    const auto wrap = [](int64_t index, int64_t period) {
      return index < period ? index : index % period;
    };
    return values[wrap(row, rows) + rows * (wrap(col, cols) + cols * wrap(matrix, batch))];
  }
};

/// Each part of a value is uniform in (-1, 1); integers take their type's whole range.
Pattern random_pattern(const Operand& operand, int64_t row_period, int64_t col_period,
                       std::mt19937_64& random);

double unit_roundoff(DType type);

/// Seeded random inputs for a product, and what it must give.
///
/// The periods are distinct primes, so no tile or step of a kernel lines up with one.
struct ProductPatterns {
  explicit ProductPatterns(const Problem& problem);

  Pattern a;
  Pattern b;
  Pattern c;  ///< Summed in extended precision, and not rounded to the output type.
};

/// How far a part of a correctly computed element of c may lie from `exact`, for inputs drawn as
/// ProductPatterns draws them.
double tolerance_of(const Problem& problem, Number exact);

}  // namespace temper::impl
