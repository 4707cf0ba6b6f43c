#pragma once

#include <vector>

#include "families/matmul/tiled/geometry.hpp"

namespace temper::impl::tiled {

/// The tilings that the cost model likes best for the problem, among a spread of sound ones.
std::vector<Tiling> promising_tilings(const Product& product, const Target& target);

}  // namespace temper::impl::tiled
