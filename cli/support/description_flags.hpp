#pragma once

#include <optional>
#include <string>

#include "cli/support/command.hpp"
#include "cli/support/json.hpp"
#include "core/device_info.hpp"

namespace temper::impl::cli {

/// DESCRIPTION: a device as its driver would report it.
struct DescriptionFlags {
  DeviceStrings strings;  ///< But for the type.
  std::optional<std::string> type;
  DeviceLimits limits;  ///< But for fp64.
  bool no_fp64 = false;

  void add_to(Command& command);

  /// Whether any of the flags says something.
  bool given() const;

  DeviceInfo device() const;
};

/// The driver's strings, each under the name of its flag.
Json to_json(const DeviceStrings& strings);
Json to_json(const DeviceLimits& limits);

}  // namespace temper::impl::cli
