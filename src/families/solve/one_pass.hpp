#pragma once

#include "families/family.hpp"
#include "families/solve/launch.hpp"

namespace temper::impl::triangular {

/// Solves for one column without a launch for each block: by one item if `threads` is 1, else by a
/// relay of groups.
Planned plan_one_pass(const TriangularSystem& problem, const Blocking& blocking,
                      const Target& target);

}  // namespace temper::impl::triangular
