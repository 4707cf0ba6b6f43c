#pragma once

#include <vector>

#include "core/device_info.hpp"
#include "routines/example.hpp"

// What the commands run where the user gives no workload.
namespace temper::impl::cli {

/// Shapes of all kinds, sized for the device, in f32. The first few make a fair short sample.
std::vector<Shape> spread_of(const Routine& routine, const DeviceInfo& device);

/// A built-in shape as its type can have it: blocks are whole, and run along k.
Shape fitted_to_blocks(Shape shape);

/// Those that a command takes where none is named: gemm, then the commonest of each other family.
std::vector<const Routine*> usual_routines();

}  // namespace temper::impl::cli
