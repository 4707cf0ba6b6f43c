#pragma once

#include "core/device_info.hpp"
#include "device/opencl/api.hpp"

namespace temper::impl::opencl {

/// All but the id.
DeviceInfo describe(cl_device_id device);

}  // namespace temper::impl::opencl
