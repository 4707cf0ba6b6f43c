#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "database/identity/identity.hpp"
#include "database/store/cost_cache.hpp"
#include "database/store/folder.hpp"
#include "os/cache_folder.hpp"

namespace temper::impl {

// The index is what look-up reads in place of JSON: for each record file, a block of bytes that
// holds its device's identity and its latest results. A copy in the cache folder saves the next
// process the parsing. Tables and tasks are views into the block.

struct Timing {
  uint32_t config;
  float seconds;
};

struct Failed {
  uint32_t config;
  Failure kind;
  uint8_t padding[3] = {};
};

struct IndexedTask {
  std::string_view variant;
  int64_t time = 0;                        ///< The logical time of its latest record.
  size_t configs_tried = 0;                ///< As an export states it; otherwise 0.
  std::span<const uint32_t> extent_names;  ///< Positions in the table's `names`.
  std::span<const int64_t> extents;
  int64_t alignment = 0;
  std::span<const Timing> timings;  ///< Fastest first.
  std::span<const Failed> failures;
};

/// What a table's configs share with one another.
struct ConfigLayout {
  std::string_view family;
  int64_t version = 1;
  std::span<const uint32_t> parameter_names;  ///< Positions in the table's `names`.
};

struct IndexedConfig {
  uint64_t hash;  ///< Of the family and parameters: the same in every file.
  uint32_t layout;
  uint32_t first_value;  ///< Where its values begin in the table's `values`.
};

struct DecodedConfigs;

/// One file's results for one kernel, pair of types and mode.
struct IndexedTable {
  Task kind;  ///< Without variant, extents or alignment.
  std::vector<std::string_view> names;
  std::vector<ConfigLayout> layouts;
  std::span<const IndexedConfig> configs;
  std::string_view values;  ///< Decimal, each followed by a space.
  std::vector<IndexedTask> tasks;

  Config config_at(uint32_t position) const;
  Task task_of(const IndexedTask& task) const;
  bool has_extents(const NamedIntegers& extents) const;

  /// As config_at, but it is decoded once and kept. Any thread may call it.
  const Config& decoded_config(uint32_t position) const;
  std::shared_ptr<DecodedConfigs> decoded;
};

uint64_t hash_of(const Config& config);

/// A record file, wherever it lies.
struct Origin {
  std::string name;  ///< A path, or "db/NAME.json" for a shipped file.
  bool shipped = false;
  std::string fingerprint;
  std::function<LoadedFile()> load;
};

class IndexedFile {
 public:
  /// From the cache if its copy is whole and current; otherwise from the file, which it then
  /// caches. Given a driver version, it leaves out the failures under others.
  static std::shared_ptr<const IndexedFile> open(Origin origin, const IdentityRules& rules,
                                                 const CacheFolder* cache = nullptr,
                                                 const std::string& driver_version = "");

  IndexedFile(Origin from, std::string block);
  IndexedFile(IndexedFile&&) = delete;

  /// The table of the task's kernel, types and mode, or null.
  const IndexedTable* table_for(const Task& task) const;

  Origin origin;
  std::vector<std::string_view> problems;
  DeviceInfo device;
  Identity identity;
  int64_t latest_time = 0;  ///< The largest logical time.
  mutable CostCache costs;
  /// Those that its records name. Empty if no failure names one, since then they do not matter.
  std::vector<std::string_view> driver_versions;
  std::vector<IndexedTable> tables;

 private:
  std::string block_;
};

using IndexedFiles = std::vector<std::shared_ptr<const IndexedFile>>;

/// The same for one model however it is spelled, and different for different models.
std::string model_key(const Identity& identity, const DeviceLimits& limits);

}  // namespace temper::impl
