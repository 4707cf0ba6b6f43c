#pragma once

#include <string>
#include <vector>

#include "database/query.hpp"
#include "database/store/index.hpp"

namespace temper::impl {

/// How well a device would have been served without its own records: its best time over that of
/// the configs that look-up chooses from the others. A failure scores 0. Means over its tasks.
struct DeviceScore {
  std::string name;
  Identity identity;
  Level level = Level::device;  ///< The widest that answered.
  size_t tasks = 0;
  double of_default = 0;
  double of_best_of_5 = 0;
};

/// Leaves out each model in turn. Only configs that every device attempted count, and a partial
/// submission is not scored. Empty if no two devices share a size class.
std::vector<DeviceScore> evaluate(const IndexedFiles& files, const std::string& kernel);

}  // namespace temper::impl
