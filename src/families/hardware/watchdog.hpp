#pragma once

#include "core/device_info.hpp"
#include "families/plan.hpp"

// The driver of a GPU that may show a display resets it when one launch takes too long.
namespace temper::impl {

/// The longest that a launch may be estimated to take; 0 for a device without a watchdog.
double longest_launch_seconds(const DeviceInfo& device);

/// Makes the plan's launches run in parts that are short enough.
void cut_for_watchdog(Plan& plan, const DeviceInfo& device);

}  // namespace temper::impl
