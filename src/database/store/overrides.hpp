#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "database/identity/identity.hpp"
#include "database/store/record.hpp"

namespace temper::impl {

/// A config that comes first whatever was measured. An empty condition always holds.
struct Override {
  std::string kernel;
  std::string device;  ///< A vendor, an architecture, or part of a model's name.
  std::string type;
  std::string out_type;
  std::string mode;
  std::string variant;
  std::map<std::string, std::pair<int64_t, int64_t>> extents;  ///< The least and the most.
  Config config;
  int64_t alignment = 0;
  std::optional<DeviceStrings> exact_device;
  std::string origin = "set in code";

  bool applies_to(const Task& task, const DeviceStrings& strings, const Identity& identity) const;
};

struct OverrideFile {
  std::vector<Override> overrides;
  std::string problem;  ///< Why the file was left out; empty if it was not.
};

/// The folder's overrides.json, which need not exist.
OverrideFile load_overrides(const std::string& user_dir);

}  // namespace temper::impl
