#include "device/discovery.hpp"

#include <algorithm>
#include <tuple>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/settings.hpp"
#include "core/text.hpp"
#include "device/cuda/backend.hpp"
#include "device/opencl/backend.hpp"

namespace temper::impl {
namespace {

constexpr std::string_view kWhatToInstall =
    "install your GPU's OpenCL driver, or NVIDIA's driver with NVRTC, or PoCL to use the CPU "
    "(apt install pocl-opencl-icd)";

auto merit(const DeviceInfo& device) {
  // Counts of compute units do not compare across vendors: an integrated GPU can report more than
  // the NVIDIA card beside it.
  return std::tuple(device.strings.type == DeviceType::gpu, device.strings.type == DeviceType::cpu,
                    device.ptx_architecture() > 0, device.limits.compute_units,
                    device.backend() == Backend::cuda);
}

bool is_id(std::string_view selector) {
  return selector.starts_with("cuda:") || selector.starts_with("opencl:");
}

bool matches(const DeviceInfo& device, const std::string& selector) {
  if (is_id(selector)) return device.id == selector;
  if (selector == "cuda" || selector == "opencl") return name_of(device.backend()) == selector;
  return lowercase(device.strings.name + '\n' + device.strings.board_name).find(selector) !=
         std::string::npos;
}

}  // namespace

std::vector<DeviceInfo> list_devices() {
  std::vector<DeviceInfo> devices = cuda::list_devices();
  for (const DeviceInfo& device : opencl::list_devices()) devices.push_back(device);
  return devices;
}

const DeviceInfo& select_device(std::span<const DeviceInfo> devices, std::string_view selector) {
  if (devices.empty()) {
    fail(ErrorKind::no_device, "no OpenCL or CUDA device was found; {}", kWhatToInstall);
  }
  const std::string wanted = lowercase(trimmed(selector));
  const DeviceInfo* best = nullptr;
  for (const DeviceInfo& device : devices) {
    if (!matches(device, wanted)) continue;
    if (best == nullptr || merit(device) > merit(*best)) best = &device;
  }
  if (best != nullptr) return *best;

  std::string known;
  for (const DeviceInfo& device : devices) {
    known += fmt::format("{}{} ({})", known.empty() ? "" : ", ", device.id, device.strings.name);
  }
  fail(ErrorKind::no_device, "no device matches '{}'; this machine has {}", printable(selector),
       printable(known));
}

DeviceInfo find_device(std::string_view selector) {
  const std::string wanted =
      selector.empty() ? Settings::from_environment().device : std::string(selector);
  // An id names its back end, so the other driver need not be started.
  if (is_id(wanted)) {
    const auto& devices =
        wanted.starts_with("cuda") ? cuda::list_devices() : opencl::list_devices();
    const auto found = std::ranges::find(devices, wanted, &DeviceInfo::id);
    if (found != devices.end()) return *found;
  }
  return select_device(list_devices(), wanted);
}

std::shared_ptr<Device> open_device(std::string_view selector) {
  const DeviceInfo info = find_device(selector);
  log::debug("device {}: {}", info.id, info.strings.name);
  return info.backend() == Backend::cuda ? cuda::open_device(info) : opencl::open_device(info);
}

}  // namespace temper::impl
