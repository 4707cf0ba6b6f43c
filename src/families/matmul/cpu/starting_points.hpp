#pragma once

#include <vector>

#include "families/matmul/cpu/schedule.hpp"

namespace temper::impl::blocked {

/// Accepted blockings that differ in tile or in packing, best first by the cost model.
std::vector<Blocking> promising_blockings(const Product& product, const Target& target);

}  // namespace temper::impl::blocked
