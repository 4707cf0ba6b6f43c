#pragma once

#include <string>
#include <vector>

#include "database/evidence.hpp"

namespace temper::impl {

/// The sources that one level draws on.
struct Group {
  std::string name;  ///< "NVIDIA GPUs"; or why there are none.
  std::vector<Source*> sources;
};

/// For the levels from `device` to `global`. Sources need not have the query's size class.
Group group_at(Level level, Evidence& evidence, const Identity& identity);

/// Whether the runtimes are the same, or may be.
bool same_runtime(const Identity& a, const Identity& b);

/// Splits sources into those that count first, second and so on: the user's before shipped ones,
/// and within each the device's runtime before another.
std::vector<std::vector<Source*>> tiers_of(const std::vector<Source*>& sources,
                                           const Identity& identity);

/// All of the sources' samples: nearest first, then newest.
std::vector<Sample> samples_of(const std::vector<Source*>& sources);

}  // namespace temper::impl
