#pragma once

#include <string>
#include <utility>
#include <vector>

#include "database/rank/evidence.hpp"

namespace temper::impl {

/// The sources that one level draws on.
struct Group {
  std::string name;  ///< "NVIDIA GPUs"; or why there are none.
  std::vector<Submission*> sources;
};

/// For the levels from `device` to `global`. Sources need not have the query's size class.
Group group_at(Level level, Evidence& evidence, const Identity& identity);

/// The members that have the device's runtime, or may have; and the others.
std::pair<Group, Group> split_by_runtime(const Group& group, const Identity& identity);

/// Splits sources into the user's, which count first, and the shipped ones. None is empty.
std::vector<std::vector<Submission*>> tiers_of(const std::vector<Submission*>& sources);

/// All of the sources' samples: nearest first, then newest.
std::vector<Sample> samples_of(const std::vector<Submission*>& sources);

}  // namespace temper::impl
