#pragma once

#include <array>
#include <limits>
#include <optional>
#include <random>

#include "core/element.hpp"
#include "problems/problem.hpp"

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

/// The error of a value that a right result may have anything for.
inline constexpr double kUnknownError = std::numeric_limits<double>::infinity();

/// An exact value, and how far each part of a correctly computed one may lie from it.
struct Bounded {
  Number value;
  double error = 0;

  bool is_known() const { return error < kUnknownError; }
};

// Primes, so that no tile or step of a kernel lines up with one.
inline constexpr int64_t kVectorPeriod = 65521;
inline constexpr int64_t kRowPeriod = 61;
inline constexpr int64_t kColPeriod = 67;
inline constexpr int64_t kBatchPeriod = 3;

/// What an operand's memory holds before a call.
struct Contents {
  Pattern pattern;  ///< Without values, the operand is not read or is another one's memory.
  std::optional<Number> diagonal;
  /// In a vector, one element that stands out.
  std::optional<std::pair<int64_t, Number>> outlier;
};

/// Seeded random values for a problem's arrays.
class Inputs {
 public:
  Inputs(const Problem& problem, bool are_positive)
      : problem_(problem), are_positive_(are_positive) {}

  const Problem& problem() const { return problem_; }
  Contents& operator[](Slot slot) { return contents_[slot]; }
  const Contents& operator[](Slot slot) const { return contents_[slot]; }

  /// Each part of a value is uniform in (-1, 1), or in (0, 1) if they are positive. A product's
  /// integers take their type's whole range, and others are small, to give zeros and ties. An
  /// operand that has values keeps them.
  void draw(Slot slot, int64_t row_period, int64_t col_period);

  /// Multiplies the operand's values, and rounds them again.
  void scale(Slot slot, double factor);

  /// What an element stands for, under its operand's structure and conjugation.
  Number at(Slot slot, int64_t row, int64_t col, int64_t matrix) const;

  /// A table without entries, for a result that repeats with these periods.
  Repeating<Bounded> table(int64_t row_period, int64_t col_period) const;

 private:
  Problem problem_;
  bool are_positive_;
  std::array<Contents, kMostOperands> contents_;
  std::mt19937_64 random_{1};
};

}  // namespace temper::impl
