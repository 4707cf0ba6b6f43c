#pragma once

#include "expressions/fusion.hpp"

namespace temper::impl::fused {

/// Kernels that store the roots, in an order in which they can run. Roots from `first_late` on get
/// kernels of their own, after all others. `stored` has the roots, and gains what lies between
/// kernels.
std::vector<Fusion> cut(const Graph& graph, Stored& stored, int first_late);

}  // namespace temper::impl::fused
