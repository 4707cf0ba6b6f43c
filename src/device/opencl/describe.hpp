#pragma once

#include "core/device_info.hpp"
#include "device/opencl/api.hpp"

namespace temper::impl::opencl {

/// Whether it lacks OpenCL C 1.2, as the devices of Mesa's Clover do.
bool is_too_old(cl_device_id device);

/// All but the id.
DeviceInfo describe(cl_device_id device);

}  // namespace temper::impl::opencl
