#pragma once

#include <cstdint>
#include <vector>

#include "core/element.hpp"

namespace temper::impl {

/// A small table that repeats along the rows, the columns and the batch of an operand.
template <typename Entry>
struct Repeating {
  int64_t rows = 1;
  int64_t cols = 1;
  int64_t batch = 1;
  std::vector<Entry> values;  ///< Column-major.

  const Entry& at(int64_t row, int64_t col, int64_t matrix) const {
    const auto wrap = [](int64_t index, int64_t period) {
      return index < period ? index : index % period;
    };
    return values[wrap(row, rows) + rows * (wrap(col, cols) + cols * wrap(matrix, batch))];
  }

  /// Gives each entry the value of `entry(row, col, matrix)`.
  template <typename Make>
  void fill(const Make& entry) {
    for (int64_t matrix = 0; matrix < batch; ++matrix) {
      for (int64_t col = 0; col < cols; ++col) {
        for (int64_t row = 0; row < rows; ++row) values.push_back(entry(row, col, matrix));
      }
    }
  }
};

using Pattern = Repeating<Number>;

/// An exact value, and how far each part of a correctly computed one may lie from it.
struct Bounded {
  Number value;
  double error = 0;
};

}  // namespace temper::impl
