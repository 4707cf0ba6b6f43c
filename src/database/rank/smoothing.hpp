#pragma once

#include <span>
#include <vector>

#include "database/rank/portfolio.hpp"

namespace temper::impl {

// Among thousands of configs, a device's very best owes part of its lead to luck and to that one
// chip. A config travels better when the configs one step away are fast too, and when it asks for
// less.

/// Whether a device tried so many configs that this holds.
bool is_exhaustive(const Ratings& ratings);

struct Smoothed {
  std::vector<Ratings> ratings;   ///< By member; blended with those of the configs one step away.
  std::vector<double> handicaps;  ///< By config; larger for larger values of its parameters.
};

Smoothed smooth(Evidence& evidence, std::span<const Member> voters);

}  // namespace temper::impl
