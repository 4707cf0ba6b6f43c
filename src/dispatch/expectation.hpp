#pragma once

#include <optional>
#include <vector>

#include "dispatch/pattern.hpp"

namespace temper::impl {

/// What an operand's memory holds before a call.
struct Contents {
  Pattern pattern;  ///< Without values, the operand is not read or is another one's memory.
  std::optional<Number> diagonal;
  /// In a vector, one element that stands out.
  std::optional<std::pair<int64_t, Number>> outlier;
};

struct Expected {
  Pattern exact;
  std::vector<double> tolerances;  ///< For each part of each value.
};

/// Seeded random inputs for any problem, and what it must make of them. The scalars are such that
/// repeating the call keeps the values in range.
struct Expectation {
  explicit Expectation(const Problem& problem);

  Contents a, b, c;
  Number alpha = 1;
  Number beta = 0;
  Expected new_c;
  std::optional<Expected> new_a;
};

}  // namespace temper::impl
