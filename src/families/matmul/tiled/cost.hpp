#pragma once

#include "families/matmul/tiled/geometry.hpp"

namespace temper::impl::tiled {

/// The predicted time of a call among others back to back.
double estimated_seconds(const Product& product, const Geometry& geometry, const GpuModel& gpu);

}  // namespace temper::impl::tiled
