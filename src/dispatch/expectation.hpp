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

/// What a call with these scalars must make of this c.
struct Outcome {
  Number alpha = 1;
  Number beta = 0;
  Contents c;
  Expected new_c;
};

/// Seeded random inputs for any problem, and what it must make of them. The scalars are such that
/// repeating the call keeps the values in range.
struct Expectation : Outcome {
  explicit Expectation(const Problem& problem);

  Contents a, b;
  std::optional<Expected> new_a;
  /// With other scalars, for each way in which a kernel can store its result.
  std::vector<Outcome> others;
};

}  // namespace temper::impl
