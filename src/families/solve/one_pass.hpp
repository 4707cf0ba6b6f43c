#pragma once

#include "families/family.hpp"
#include "families/solve/blocking.hpp"

namespace temper::impl::triangular {

/// Solves for one column without a launch for each block: by one item if `threads` is 1, else by a
/// relay of groups. The triangle is a lower one, once `rebinding` has shifted the operands.
Planned plan_one_pass(const Problem& problem, const Blocking& blocking, const Rebinding& rebinding,
                      const Target& target);

}  // namespace temper::impl::triangular
