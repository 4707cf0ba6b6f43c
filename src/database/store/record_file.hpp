#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/device_info.hpp"
#include "database/store/json.hpp"
#include "database/store/record.hpp"

namespace temper::impl {

inline constexpr std::string_view kRecordFormat = "temper-records";

/// One device's records under one runtime, in the shape that they have on disk.
struct RecordFile {
  struct Entry {
    Config config;
    int64_t version = 1;
    UnknownFields unknown;
  };

  struct Result {
    uint32_t config = 0;  ///< A position in `configs`.
    double seconds = 0;
    std::optional<Failure> failure;
    int64_t logical_time = 0;  ///< See history.hpp; 0 if it has none.

    auto operator<=>(const Result&) const = default;
  };

  /// Configs tried on one task under the same conditions, none twice.
  struct Series {
    Task task;
    std::string driver_version;
    std::string date;
    std::string method;
    UnknownFields unknown;
    std::vector<Result> results;
    std::string revision;
    size_t configs_tried = 0;  ///< On the task, before an export left some out; otherwise 0.
  };

  DeviceInfo device;
  std::vector<Entry> configs;
  std::vector<Series> series;  ///< Of records with one logical time and date, the last is latest.
  UnknownFields unknown;
  UnknownFields unknown_of_device;
  UnknownFields unknown_of_limits;

  size_t record_count() const;

  /// Names the first date that is not valid; empty if all are.
  std::string date_problem() const;

  /// Oldest first, superseded ones included.
  std::vector<Record> records() const;
};

/// A file names a task or a config once, and readers repeat it for each record. So a small file
/// could fill memory, if the bytes of its records in full had no limit.
class ExpandedSize {
 public:
  /// Each rejects a total beyond the limit.
  void add(const RecordFile& file);
  void add(const RecordFile::Series& series, const Config& config);

 private:
  void grow(int64_t bytes);

  int64_t bytes_ = 0;
};

/// Rejects an invalid record.
RecordFile make_record_file(const DeviceInfo& device, std::span<const Record> records);

/// When a record counts as one that a file already has.
enum class Repeats {
  /// For new measurements, which follow all that the file has, whatever their clock said. One that
  /// equals a superseded record is still news.
  of_latest,
  of_any,  ///< For files, which may be imported again.
};

/// Adds the others' records and unknown fields. Returns how many records were new.
size_t merge(RecordFile& into, std::span<const RecordFile> others, Repeats repeats);

/// Each task's series, by date. Tasks are in a fixed order.
std::vector<std::vector<const RecordFile::Series*>> series_by_task(const RecordFile& file);

// In record_format.cpp; docs/database-files.md describes the text.

RecordFile read_record_file(const JsonValue& document);
RecordFile parse_record_file(std::string_view text);
std::string to_json(const RecordFile& file);

}  // namespace temper::impl
