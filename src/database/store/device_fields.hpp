#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "core/device_info.hpp"

namespace temper::impl {

/// A device's strings and numeric limits, under the names that files give them.
inline constexpr std::array<std::pair<std::string_view, std::string DeviceStrings::*>, 7>
    kDeviceStringFields = {{
        {"platform", &DeviceStrings::platform},
        {"vendor", &DeviceStrings::vendor},
        {"name", &DeviceStrings::name},
        {"device_version", &DeviceStrings::device_version},
        {"driver_version", &DeviceStrings::driver_version},
        {"board_name", &DeviceStrings::board_name},
        {"compute_capability", &DeviceStrings::compute_capability},
    }};

inline constexpr std::array<std::pair<std::string_view, int64_t DeviceLimits::*>, 8>
    kDeviceLimitFields = {{
        {"compute_units", &DeviceLimits::compute_units},
        {"clock_mhz", &DeviceLimits::clock_mhz},
        {"max_work_group", &DeviceLimits::max_work_group},
        {"local_memory_bytes", &DeviceLimits::local_memory_bytes},
        {"cache_bytes", &DeviceLimits::cache_bytes},
        {"global_memory_bytes", &DeviceLimits::global_memory_bytes},
        {"max_allocation_bytes", &DeviceLimits::max_allocation_bytes},
        {"vector_bytes", &DeviceLimits::vector_bytes},
    }};

/// Far above any device's. Cost models multiply limits, and a file or a flag may hold any number.
constexpr int64_t largest_value_of(int64_t DeviceLimits::*limit) {
  const bool is_of_memory =
      limit == &DeviceLimits::local_memory_bytes || limit == &DeviceLimits::cache_bytes ||
      limit == &DeviceLimits::global_memory_bytes || limit == &DeviceLimits::max_allocation_bytes;
  return int64_t{1} << (is_of_memory ? 48 : 20);
}

}  // namespace temper::impl
