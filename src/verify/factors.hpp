#pragma once

#include "verify/reference.hpp"

namespace temper::impl {

/// Draws inputs that are so well conditioned that their factors, pivots and signs are beyond doubt,
/// and works out each element of the results. That takes the host as many operations as the device.
std::vector<Expected> results_of(const Factorization& factors, Inputs& inputs);

}  // namespace temper::impl
