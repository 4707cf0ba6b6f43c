#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "cli/support/command.hpp"
#include "cli/support/json.hpp"
#include "core/device_info.hpp"
#include "database/store/device_fields.hpp"

namespace temper::impl::cli {

/// DESCRIPTION: a device as its driver would report it.
struct DescriptionFlags {
  DeviceStrings strings;  ///< But for the type.
  std::optional<std::string> type;
  std::array<std::optional<int64_t>, kDeviceLimitFields.size()> limits;
  bool no_fp64 = false;

  void add_to(Command& command);

  /// Whether any of the flags says something.
  bool given() const;

  /// The limits that no flag gives are those of `otherwise`.
  DeviceInfo device(const DeviceLimits& otherwise = {}) const;

  /// With what is typical of its architecture for all that no flag gives. That is added to
  /// `assumed`, under the names that JSON gives it.
  DeviceInfo typical_device(Json& assumed) const;
};

/// The driver's strings, each under the name of its flag.
Json to_json(const DeviceStrings& strings);
Json to_json(const DeviceLimits& limits);

}  // namespace temper::impl::cli
