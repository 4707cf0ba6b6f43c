#include "device/discovery.hpp"

#include <algorithm>
#include <tuple>

#include "core/error.hpp"
#include "core/text.hpp"
#include "device/cuda/backend.hpp"
#include "device/opencl/backend.hpp"
#include "os/log.hpp"
#include "os/settings.hpp"

namespace temper::impl {
namespace {

constexpr std::string_view kWhatToInstall =
    "install your GPU's OpenCL driver, or NVIDIA's driver with NVRTC, or PoCL to use the CPU "
    "(apt install pocl-opencl-icd). It needs OpenCL C 1.2, which Mesa has in rusticl: name your "
    "GPU's driver in RUSTICL_ENABLE, such as radeonsi, iris, panfrost or asahi";

auto merit(const DeviceInfo& device) {
  // Counts of compute units do not compare across vendors: an integrated GPU can report more than
  // the card beside it.
  return std::tuple(device.strings.type == DeviceType::gpu, device.strings.type == DeviceType::cpu,
                    device.ptx_architecture() > 0, !device.shares_host_memory,
                    device.limits.compute_units, device.backend() == Backend::cuda);
}

bool is_id(std::string_view selector) {
  return selector.starts_with("cuda:") || selector.starts_with("opencl:");
}

bool matches(const DeviceInfo& device, const std::string& selector) {
  if (is_id(selector)) return device.id == selector;
  if (selector == "cuda" || selector == "opencl") return name_of(device.backend()) == selector;
  if (selector == "cpu" || selector == "gpu") {
    return lowercase(name_of(device.strings.type)) == selector;
  }
  return lowercase(device.strings.name + '\n' + device.strings.board_name).find(selector) !=
         std::string::npos;
}

/// What the drivers list, and how they failed to.
struct Survey {
  explicit Survey(std::initializer_list<Backend> backends = {Backend::cuda, Backend::opencl}) {
    for (const Backend backend : backends) {
      try {
        const auto& listed =
            backend == Backend::cuda ? cuda::list_devices() : opencl::list_devices();
        for (const DeviceInfo& device : listed) devices.push_back(&device);
      } catch (const Error& error) {
        log::debug("{}: {}", name_of(backend), error.what());
        failures += fmt::format("; the {} driver failed: {}", name_of(backend), error.what());
      }
    }
  }

  std::vector<DeviceInfo> copies() const {
    std::vector<DeviceInfo> all(devices.size());
    std::ranges::transform(devices, all.begin(), [](const DeviceInfo* device) { return *device; });
    return all;
  }

  std::vector<const DeviceInfo*> devices;
  std::string failures;
};

}  // namespace

std::vector<DeviceInfo> list_devices() { return Survey().copies(); }

std::vector<const DeviceInfo*> lasting_devices() { return Survey().devices; }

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

const DeviceInfo& find_device(std::string_view selector) {
  const std::string wanted =
      selector.empty() ? Settings::from_environment().device : std::string(selector);
  // An id names its back end, so the other driver need not be started.
  if (is_id(wanted)) {
    const Survey own({wanted.starts_with("cuda") ? Backend::cuda : Backend::opencl});
    const auto found = std::ranges::find(own.devices, wanted, &DeviceInfo::id);
    if (found != own.devices.end()) return **found;
    if (!own.failures.empty()) {
      fail(ErrorKind::no_device, "there is no {}{}", printable(wanted), own.failures);
    }
  }
  const Survey all;
  const std::vector<DeviceInfo> devices = all.copies();
  try {
    return *all.devices[&select_device(devices, wanted) - devices.data()];
  } catch (const Error& error) {
    fail(error.kind(), "{}{}", error.what(), all.failures);
  }
}

std::shared_ptr<Device> open_device(std::string_view selector) {
  const DeviceInfo& info = find_device(selector);
  log::debug("device {}: {}", info.id, info.strings.name);
  return info.backend() == Backend::cuda ? cuda::open_device(info) : opencl::open_device(info);
}

}  // namespace temper::impl
