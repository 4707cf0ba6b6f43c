#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/arithmetic.hpp"
#include "core/hardware.hpp"

namespace temper::impl {

enum class Backend : uint8_t { opencl, cuda };
enum class DeviceType : uint8_t { gpu, cpu, accelerator };

std::string_view name_of(Backend backend);

/// "GPU", "CPU" or "accelerator".
std::string_view name_of(DeviceType type);
DeviceType parse_device_type(std::string_view name);

inline constexpr std::string_view kPoclPlatform = "Portable Computing Language";
/// What the CUDA back end, whose driver has no such string, reports as its platform.
inline constexpr std::string_view kCudaPlatform = "CUDA";
/// The platform name of NVIDIA's OpenCL driver.
inline constexpr std::string_view kNvidiaOpenClPlatform = "NVIDIA CUDA";

/// A device as its driver describes it, untouched. Any string may be empty.
struct DeviceStrings {
  std::string platform;
  std::string vendor;
  std::string name;
  std::string device_version;
  std::string driver_version;
  std::string board_name;
  std::string compute_capability;  ///< "8.6"; NVIDIA only.
  DeviceType type = DeviceType::gpu;

  bool operator==(const DeviceStrings&) const = default;
};

/// The defaults describe a modest GPU, for a device whose limits nobody gave.
struct DeviceLimits {
  int64_t compute_units = 16;
  int64_t clock_mhz = 1000;
  int64_t max_work_group = 256;
  int64_t local_memory_bytes = 32 * kKiB;  ///< The most that one work-group may use.
  int64_t cache_bytes = kMiB;              ///< The last level.
  int64_t global_memory_bytes = 4096 * kMiB;
  int64_t max_allocation_bytes = 1024 * kMiB;
  int64_t vector_bytes = 4;  ///< The width of a work-item's native float vector.
  bool fp64 = true;

  bool operator==(const DeviceLimits&) const = default;
};

struct DeviceInfo {
  std::string id;  ///< "cuda:0" or "opencl:1"; empty for a device that is only described.
  DeviceStrings strings;
  DeviceLimits limits;
  Hardware hardware;  ///< From the identity rules.
  Extensions extensions;
  bool shares_host_memory = false;  ///< As an integrated GPU does.
  bool lacks_sm90a = false;         ///< A Hopper GPU whose compiler is too old for that target.

  Backend backend() const;

  /// 10 * major + minor; 0 if there is none.
  int compute_capability() const;

  /// The compute capability where kernels may hold inline PTX; otherwise 0.
  int ptx_architecture() const;
};

}  // namespace temper::impl
