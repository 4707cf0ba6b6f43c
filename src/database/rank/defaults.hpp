#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "database/query.hpp"
#include "database/store/index.hpp"

namespace temper::impl {

struct ChangedDefault {
  Level level = Level::global;
  std::string group;
  Task task;
  std::optional<Config> before;
  std::optional<Config> after;
};

struct ChangedDefaults {
  std::vector<ChangedDefault> changes;
  size_t unexamined_tasks = 0;
};

/// The defaults of architectures, vendors, types and everything that differ, on the tasks of the
/// records that were added. Of many tasks it examines an even sample, since each is a look-up among
/// all the others.
ChangedDefaults changed_defaults(const IndexedFiles& before, const IndexedFiles& after,
                                 std::span<const RecordFile> added);

}  // namespace temper::impl
