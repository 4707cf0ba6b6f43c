#pragma once

#include <vector>

#include "core/device_info.hpp"

namespace temper::testing {

/// GPUs that the tests cannot run on, with limits typical of what their drivers report. The first
/// is AMD's gfx90a.
std::vector<impl::DeviceInfo> absent_devices();

}  // namespace temper::testing
