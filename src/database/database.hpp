#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/device_info.hpp"
#include "database/identity/identity.hpp"
#include "database/query.hpp"
#include "database/store/index.hpp"
#include "database/store/overrides.hpp"
#include "database/store/record.hpp"

namespace temper::impl {

/// Measurements of kernels on devices, and the configs that follow from them. Thread-safe.
class Database {
 public:
  struct Sources {
    std::string user_dir;   ///< The user's records; empty for none.
    std::string cache_dir;  ///< Holds the disposable index; empty for none.
    bool shipped = true;    ///< Whether the records built in from db/ count.
  };

  /// Reads nothing until it is asked something.
  explicit Database(const Sources& sources);
  ~Database();

  /// The process's database: the shipped records and the folders that the environment names.
  static std::shared_ptr<Database> shared();

  /// Never fails because of a file: one that cannot be used is named in a warning and skipped.
  Answer look_up(const Query& query) const;

  /// Whether there is a record of these very extents, or any override of the kernel.
  bool singles_out(const Task& task) const;

  /// This model's records of a kernel that count under the device's runtime and driver. For a task
  /// and config there is at most one shipped record, and after it one of the user's.
  std::vector<Record> latest_records_of(const DeviceInfo& device, const std::string& kernel) const;

  /// Adds to the user's records, atomically and safely between processes. Later look-ups see them.
  /// They supersede all that is there, whatever the dates say.
  /// An empty date or driver version stands for today's and the device's.
  void store(const DeviceInfo& device, std::span<const Record> records);

  /// Takes precedence over earlier overrides and over those of the user's file.
  void add_override(Override entry);

  /// Removes what add_override() added for a kernel.
  void clear_overrides(const std::string& kernel);

  const Sources& sources() const;
  const IdentityRules& rules() const;

  /// Every record file as it is now, shipped ones first.
  IndexedFiles files() const;

  /// The same as a look-up for this device reads them: see combine().
  IndexedFiles combined_files(const DeviceStrings& device = {}) const;

  /// Changes whenever an earlier answer may be out of date. As cheap as an atomic load.
  uint64_t generation() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace temper::impl
