#pragma once

#include <vector>

#include "core/device_info.hpp"

namespace temper::testing {

/// With the limits that the shipped rules take for its architecture.
impl::DeviceInfo typical(const impl::DeviceStrings& strings);

/// GPUs that the tests cannot run on, with limits typical of what their drivers report.
std::vector<impl::DeviceInfo> absent_devices();

}  // namespace temper::testing
