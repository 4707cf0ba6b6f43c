#pragma once

#include <cstdint>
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
    return values[row % rows + rows * (col % cols + cols * (matrix % batch))];
  }
};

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
