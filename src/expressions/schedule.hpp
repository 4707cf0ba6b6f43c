#pragma once

#include "expressions/lower.hpp"

namespace temper::impl::fused {

/// How an output's memory lies to an input's.
enum class Sharing : uint8_t { apart, same_elements, overlapping };

/// The calls that evaluate an expression on arrays of given layouts, wherever those lie.
struct Schedule {
  /// Where an argument has its memory or its value.
  struct Home {
    enum class Kind : uint8_t { input, output, temporary, number };
    Kind kind;
    int64_t place;  ///< In bytes among the temporaries, or else a place in its kind's list.
  };

  struct Step : Lowered {
    std::vector<Home> homes;  ///< By slot.
    std::string text;         ///< What it stores.
  };

  std::vector<Step> steps;
  /// What the host works out first. A node's arguments are places in this list.
  std::vector<Node> numbers;
  int64_t temporary_bytes = 0;
};

/// Every output gets what the inputs held before any was written. `sharing` has the inputs for the
/// first output, then for the second.
Schedule schedule_of(const Expression& expression, std::span<const Array> inputs,
                     std::span<const Array> outputs, std::span<const Sharing> sharing,
                     MathMode mode);

}  // namespace temper::impl::fused
