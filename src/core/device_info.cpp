#include "core/device_info.hpp"

#include <charconv>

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
  const std::string& text = strings.compute_capability;
  uint8_t major = 0;
  const char* point = std::from_chars(text.data(), text.data() + text.size(), major).ptr;
  const bool has_minor = point[0] == '.' && point[1] >= '0' && point[1] <= '9';
  return 10 * major + (has_minor ? point[1] - '0' : 0);
}

int DeviceInfo::ptx_architecture() const {
  const bool nvidia =
      strings.platform == kCudaPlatform || strings.platform == kNvidiaOpenClPlatform;
  return nvidia ? compute_capability() : 0;
}

}  // namespace temper::impl
