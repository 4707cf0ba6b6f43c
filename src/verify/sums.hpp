#pragma once

#include <cmath>

#include "verify/inputs.hpp"

// What the kinds of problem compute before any formula is applied. Each function draws the inputs
// that it needs, and works in the host's highest precision.
namespace temper::impl {

inline double unit_roundoff(DType type) {
  return is_integer(type) ? 0 : std::ldexp(1, -traits(type).precision);
}

inline double size_of(Number x) { return std::abs(x.real()) + std::abs(x.imag()); }

/// A sum, with what bounds its rounding error.
struct Sum {
  Number value;
  double size = 0;
  double terms = 0;

  void add(Number term, double times = 1) {
    value += times * term;
    size += times * size_of(term);
    terms += times;
  }

  /// `stored_as` is the type in which parts of the sum wait in memory, if they do.
  Bounded bounded(const Problem& problem, std::optional<DType> stored_as = {}) const;
};

Repeating<Bounded> sums_of(const MatMul& product, Inputs& inputs);
Repeating<Bounded> sums_of(const Solve& solve, Inputs& inputs);
Repeating<Bounded> sums_of(const Patches& patches, Inputs& inputs);

}  // namespace temper::impl
