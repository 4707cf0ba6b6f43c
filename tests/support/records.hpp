#pragma once

#include "database/database.hpp"

namespace temper::impl {

/// This model's records of a kernel under this runtime. Each file's are oldest first, superseded
/// ones included.
inline std::vector<Record> records_of(const Database& database, const DeviceInfo& device,
                                      std::string_view kernel) {
  const Identity identity = database.rules().identify(device.strings);
  std::vector<Record> records;
  for (const auto& file : database.files()) {
    if (model_key(file->identity, file->device.limits) != model_key(identity, device.limits) ||
        file->identity.runtime != identity.runtime) {
      continue;
    }
    for (Record& record : file->origin.load().content.records()) {
      if (record.task.kernel == kernel) records.push_back(std::move(record));
    }
  }
  return records;
}

}  // namespace temper::impl
