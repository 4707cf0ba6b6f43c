#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "core/device_info.hpp"
#include "device/device.hpp"

namespace temper::impl {

/// The devices of both back ends. A back end whose driver is missing has none. Nor has one whose
/// driver fails, but that is asked again the next time.
std::vector<DeviceInfo> list_devices();

/// The same, as entries that last as long as the process.
std::vector<const DeviceInfo*> lasting_devices();

/// The device that `selector` names: an id, a back end, "gpu", "cpu", or part of a name. Among
/// several matches, and for an empty selector, the best: a GPU before a CPU, a card before an
/// integrated GPU, then the largest, then CUDA before OpenCL. Fails with ErrorKind::no_device,
/// listing what there is.
const DeviceInfo& select_device(std::span<const DeviceInfo> devices, std::string_view selector);

/// As select_device on this machine's devices, with TEMPER_DEVICE for an empty selector. The entry
/// lasts as long as the process. The message of a failure names any driver that failed.
const DeviceInfo& find_device(std::string_view selector);

/// Opens what find_device finds. All who hold the same device share one context.
std::shared_ptr<Device> open_device(std::string_view selector);

}  // namespace temper::impl
