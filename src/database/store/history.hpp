#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "database/store/record_file.hpp"

namespace temper::impl {

// Which of a file's records count. Their order is that of their logical times: microseconds since
// 1970, raised where the clock would put a record before one that was already there.

/// The clock's reading as a logical time.
int64_t time_now();

/// The result's logical time; without one, the start of its date, or 0.
int64_t time_of(const RecordFile::Series& series, const RecordFile::Result& result);

/// A date after the file was `written` comes from a wrong clock. Such a record moves to just after
/// the one that it is known to follow, so that it outlasts no later measurement.
void correct_future_dates(RecordFile& file, int64_t written);

/// A view of one record in a RecordFile.
struct Measurement {
  const RecordFile::Series* series;
  const RecordFile::Result* result;
  int64_t time;
};

/// One task's records, oldest first.
using History = std::vector<Measurement>;

/// None is empty. Tasks are in a fixed order.
std::vector<History> histories_of(const RecordFile& file);

/// Each config's latest record under each driver, unless the task was since tuned with other code.
History without_superseded(const History& history);

/// At most one record for each config: its failure under this driver, or else its latest time.
/// An empty driver version, here or in a record, matches any.
History latest_under(const History& history, std::string_view driver_version);

/// How many different configs were tried, those that an export left out included.
size_t configs_tried(const History& history);

Record record_at(const RecordFile& file, const Measurement& measurement);

}  // namespace temper::impl
