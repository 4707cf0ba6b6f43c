#pragma once

#include <memory>
#include <vector>

#include "device/device.hpp"

namespace temper::impl::opencl {

/// If a failure leaves none, it is thrown, and the next call tries again.
const std::vector<DeviceInfo>& list_devices();

/// Takes an entry of list_devices.
std::shared_ptr<Device> open_device(const DeviceInfo& info);

/// Retains a caller's cl_command_queue, and its context.
DeviceStream borrow_stream(void* queue);

/// Retains a caller's cl_event.
std::unique_ptr<Event> borrow_event(void* event);

}  // namespace temper::impl::opencl
