#pragma once

#include <memory>
#include <vector>

#include "device/device.hpp"

namespace temper::impl::cuda {

/// The devices that the driver has and that an installed NVRTC can compile for.
/// If a failure leaves none, it is thrown, and the next call tries again.
const std::vector<DeviceInfo>& list_devices();

/// Takes an entry of list_devices, and uses its primary context, as the CUDA runtime does.
std::shared_ptr<Device> open_device(const DeviceInfo& info);

/// Uses a caller's stream, which must outlive the result. The default stream is that of the current
/// context or, without one, of device 0.
DeviceStream borrow_stream(void* stream);

/// Uses a caller's event, which must outlive the result.
std::unique_ptr<Event> borrow_event(void* event);

}  // namespace temper::impl::cuda
