#include "core/device_info.hpp"

#include <cstdio>

#include "core/error.hpp"
#include "core/text.hpp"

namespace temper::impl {

std::string_view name_of(Backend backend) { return backend == Backend::cuda ? "cuda" : "opencl"; }

std::string_view name_of(DeviceType type) {
  if (type == DeviceType::gpu) return "GPU";
  return type == DeviceType::cpu ? "CPU" : "accelerator";
}

DeviceType parse_device_type(std::string_view name) {
  for (const DeviceType type : {DeviceType::gpu, DeviceType::cpu, DeviceType::accelerator}) {
    if (lowercase(name_of(type)) == lowercase(trimmed(name))) return type;
  }
  reject("'{}' is not a device type; use GPU, CPU or accelerator", printable(name));
}

Backend DeviceInfo::backend() const {
  return strings.platform == kCudaPlatform ? Backend::cuda : Backend::opencl;
}

int DeviceInfo::compute_capability() const {
  int major = 0;
  int minor = 0;
  std::sscanf(strings.compute_capability.c_str(), "%3d.%1d", &major, &minor);
  return 10 * major + minor;
}

int DeviceInfo::ptx_architecture() const {
  const bool nvidia =
      strings.platform == kCudaPlatform || strings.platform == kNvidiaOpenClPlatform;
  return nvidia ? compute_capability() : 0;
}

}  // namespace temper::impl
