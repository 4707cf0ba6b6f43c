#include "database/store/history.hpp"

#include <algorithm>
#include <chrono>
#include <map>
#include <ranges>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "core/text.hpp"

namespace temper::impl {
namespace {

int64_t start_of(std::string_view date) {
  using namespace std::chrono;
  if (date.empty() || !is_valid_date(date)) return 0;
  const auto number = [&](size_t at, size_t size) {
    return *parse_number<int>(date.substr(at, size));
  };
  const sys_days start = year(number(0, 4)) / number(5, 2) / number(8, 2);
  return std::max<int64_t>(microseconds(start.time_since_epoch()).count(), 0);
}

/// The newest revision that was tuned, and any newer ones. Where none was tuned, the newest of
/// those that got furthest stands in for it.
std::set<std::string_view> current_revisions(const History& history) {
  std::vector<std::string_view> newest_first;
  std::map<std::string_view, History> by_revision;
  for (const Measurement& one : std::views::reverse(history)) {
    History& own = by_revision[one.series->revision];
    if (own.empty()) newest_first.emplace_back(one.series->revision);
    own.push_back(one);
  }
  const auto furthest = std::ranges::max_element(newest_first, {}, [&](std::string_view revision) {
    return std::min(configs_tried(by_revision[revision]), kTrialsToTune);
  });
  return {newest_first.begin(), furthest + 1};
}

}  // namespace

int64_t time_now() {
  using namespace std::chrono;
  return duration_cast<microseconds>(system_clock::now().time_since_epoch()).count();
}

int64_t time_of(const RecordFile::Series& series, const RecordFile::Result& result) {
  return result.logical_time != 0 ? result.logical_time : start_of(series.date);
}

void correct_future_dates(RecordFile& file, int64_t written) {
  // Other programs date their results by the local time, which may be this far ahead of UTC.
  constexpr std::chrono::microseconds kLargestOffset = std::chrono::hours(14);
  const auto is_future = [&](const RecordFile::Series& series) {
    return start_of(series.date) > written + kLargestOffset.count();
  };
  if (std::ranges::none_of(file.series, is_future)) return;

  std::unordered_map<const RecordFile::Result*, int64_t> corrected;
  for (const History& history : histories_of(file)) {
    int64_t previous = 0;
    for (const auto& [series, result, time] : history) {
      if (!is_future(*series) || time <= written) {
        previous = corrected[result] = time;
      } else if (result->logical_time != 0) {
        previous = corrected[result] = std::min(time, previous + 1);
      } else {
        corrected[result] = 1;  // Only its date gave it a place, so it follows nothing.
      }
    }
  }
  for (RecordFile::Series& series : file.series | std::views::filter(is_future)) {
    for (RecordFile::Result& result : series.results) result.logical_time = corrected.at(&result);
  }
}

std::vector<History> histories_of(const RecordFile& file) {
  std::vector<History> histories;
  for (const auto& of_task : series_by_task(file)) {
    History history;
    for (const RecordFile::Series* series : of_task) {
      for (const RecordFile::Result& result : series->results) {
        history.push_back({series, &result, time_of(*series, result)});
      }
    }
    std::ranges::stable_sort(history, {}, &Measurement::time);
    if (!history.empty()) histories.push_back(std::move(history));
  }
  return histories;
}

History without_superseded(const History& history) {
  const std::set<std::string_view> revisions = current_revisions(history);
  std::map<std::string_view, std::unordered_set<uint32_t>> seen_by_driver;
  History kept;
  for (const Measurement& one : std::views::reverse(history)) {
    if (revisions.contains(one.series->revision) &&
        seen_by_driver[one.series->driver_version].insert(one.result->config).second) {
      kept.push_back(one);
    }
  }
  std::ranges::reverse(kept);
  return kept;
}

History latest_under(const History& history, std::string_view driver_version) {
  History latest = without_superseded(history);
  // By config: its latest time under any driver, and a failure that stands under this one.
  std::unordered_map<uint32_t, const RecordFile::Result*> timed;
  std::unordered_map<uint32_t, const RecordFile::Result*> failed;
  for (const auto& [series, result, time] : latest) {
    const bool matches = driver_version.empty() || series->driver_version.empty() ||
                         series->driver_version == driver_version;
    if (!result->failure) timed[result->config] = result;
    if (matches && result->failure) failed[result->config] = result;
    if (matches && !result->failure) failed.erase(result->config);
  }
  std::erase_if(latest, [&](const Measurement& one) {
    const uint32_t config = one.result->config;
    return one.result != (failed.contains(config) ? failed : timed)[config];
  });
  return latest;
}

size_t configs_tried(const History& history) {
  std::unordered_set<uint32_t> configs;
  size_t stated = 0;
  for (const Measurement& one : history) {
    configs.insert(one.result->config);
    stated = std::max(stated, one.series->configs_tried);
  }
  return std::max(configs.size(), stated);
}

Record record_at(const RecordFile& file, const Measurement& measurement) {
  const auto& [series, result, time] = measurement;
  const RecordFile::Entry& entry = file.configs[result->config];
  return {series->task,   entry.config,    entry.version,   series->driver_version, series->date,
          series->method, result->seconds, result->failure, series->revision};
}

}  // namespace temper::impl
