#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/config.hpp"
#include "core/device_info.hpp"
#include "database/store/record.hpp"

namespace temper::impl {

/// Where an answer came from, most specific first.
enum class Level { override, device, architecture, neighbour, vendor, type, global, estimate };

std::string_view name_of(Level level);

/// A config's predicted seconds for a task on a device; nothing if it cannot run there.
using CostModel =
    std::function<std::optional<double>(const Config&, const Task&, const DeviceInfo&)>;

struct Query {
  Task task;  ///< An empty variant, an alignment of 0 or an extent left out matches any.
  DeviceInfo device;
  size_t top = 8;  ///< How many candidates are wanted.
  /// Levels more specific than this are passed over.
  Level narrowest = Level::override;

  /// Each family's present version. Records of other versions are starting points, not times.
  NamedIntegers versions;
  /// Of the families that `versions` leaves out; 0 for the newest that a file has.
  int64_t version = 0;
  /// Extents at or above these fill the device, and count as equal.
  NamedIntegers saturation;

  /// How many configs the kernel has, for counts_as_tuned(). If 0, the records show it.
  size_t config_count = 0;

  /// Both empty for a kernel without a cost model.
  CostModel cost;
  std::function<std::vector<Config>()> starting_points;
  /// If not 0, queries with the same value give the same costs for other tasks than their own.
  int64_t cost_model_id = 0;
};

struct Candidate {
  Config config;
  Level level = Level::estimate;
  std::string origin;  ///< In words: the record or the group that put it here.
};

struct Answer {
  std::vector<Candidate> candidates;  ///< Best first, none twice.
  std::vector<Candidate> refused;     ///< Would have ranked, but the cost model refuses them.
  std::vector<std::string> steps;     ///< What each level found, in words.
};

}  // namespace temper::impl
