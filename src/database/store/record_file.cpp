#include "database/store/record_file.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>
#include <unordered_map>

#include "core/error.hpp"
#include "database/store/history.hpp"

namespace temper::impl {
namespace {

using Series = RecordFile::Series;
using Result = RecordFile::Result;

struct TaskOrder {
  static auto key(const Task& task) {
    return std::tie(task.kernel, task.type, task.out_type, task.mode, task.variant, task.extents,
                    task.alignment);
  }
  bool operator()(const Task& a, const Task& b) const { return key(a) < key(b); }
};

constexpr int64_t kMaxExpandedBytes = 512 * kMiB;

int64_t bytes_of(const NamedIntegers& values) {
  int64_t bytes = 0;
  for (const auto& [name, value] : values) bytes += std::ssize(name) + int64_t{sizeof value};
  return bytes;
}

int64_t bytes_of(const Config& config) {
  return std::ssize(config.family) + bytes_of(config.parameters);
}

int64_t bytes_of(const Series& series) {
  const Task& task = series.task;
  int64_t bytes = bytes_of(task.extents);
  for (const std::string* text :
       {&task.kernel, &task.type, &task.out_type, &task.mode, &task.variant, &series.driver_version,
        &series.date, &series.method, &series.revision}) {
    bytes += std::ssize(*text);
  }
  for (const auto& [name, json] : series.unknown) bytes += std::ssize(name) + std::ssize(json);
  return bytes;
}

Series without_results(const Series& series) {
  return {series.task, series.driver_version, series.date, series.method, series.unknown,
          {},          series.revision};
}

/// Adds records to a file so that each config and each series appears as few times as it can.
class Merger {
 public:
  Merger(RecordFile& file, Repeats repeats) : file_(file), repeats_(repeats) {
    for (uint32_t i = 0; i < file.configs.size(); ++i) positions_[key_of(file.configs[i])] = i;
    for (size_t i = 0; i < file.series.size(); ++i) {
      const Context context = context_of(file.series[i]);
      context.places.push_back(i);
      for (const Result& result : file.series[i].results) note(context, i, result);
    }
  }

  size_t add(const RecordFile& other) {
    file_.unknown.insert(other.unknown.begin(), other.unknown.end());
    file_.unknown_of_device.insert(other.unknown_of_device.begin(), other.unknown_of_device.end());
    file_.unknown_of_limits.insert(other.unknown_of_limits.begin(), other.unknown_of_limits.end());

    std::vector<uint32_t> positions;
    positions.reserve(other.configs.size());
    for (const RecordFile::Entry& entry : other.configs) positions.push_back(position_of(entry));

    // A file may hold one result twice, with another in between.
    std::map<std::pair<const Sitting*, Result>, size_t> occurrences;
    size_t added = 0;
    for (const Series& series : other.series) {
      const Context context = context_of(series);
      for (Result result : series.results) {
        result.config = positions[result.config];
        if (is_repeat(context, result, ++occurrences[{&context.sitting, result}])) continue;
        if (repeats_ == Repeats::of_latest && moment_of(series, result) < context.task.last) {
          result.logical_time = context.task.last.first + 1;
        }
        append(context, series, result);
        ++added;
      }
    }
    return added;
  }

 private:
  /// What a task has under one driver version, date, method and revision.
  struct Sitting {
    std::map<Result, size_t> counts;
    std::map<UnknownFields, std::vector<size_t>> places;  ///< Of its series, in order.
  };
  struct Trial {
    const Sitting* sitting;
    size_t place;
    Result result;
  };
  using Moment = std::pair<int64_t, std::string>;  ///< A logical time and a date.
  struct TaskState {
    std::map<std::array<std::string, 4>, Sitting> sittings;
    std::unordered_map<uint32_t, Trial> latest;  ///< By config.
    Moment last;
  };
  /// Where a series belongs.
  struct Context {
    TaskState& task;
    Sitting& sitting;
    std::vector<size_t>& places;
  };

  Context context_of(const Series& series) {
    TaskState& task = tasks_[series.task];
    Sitting& sitting =
        task.sittings[{series.driver_version, series.date, series.method, series.revision}];
    return {task, sitting, sitting.places[series.unknown]};
  }

  static Moment moment_of(const Series& series, const Result& result) {
    return {time_of(series, result), series.date};
  }

  static std::string key_of(const RecordFile::Entry& entry) {
    std::string key = entry.config.family + '\0' + std::to_string(entry.version);
    for (const auto& [name, value] : entry.config.parameters) {
      key.append(1, '\0').append(name).append(1, '\0').append(std::to_string(value));
    }
    return key;
  }

  uint32_t position_of(const RecordFile::Entry& entry) {
    const auto [found, is_new] = positions_.try_emplace(key_of(entry), file_.configs.size());
    if (is_new) file_.configs.push_back(entry);
    file_.configs[found->second].unknown.insert(entry.unknown.begin(), entry.unknown.end());
    return found->second;
  }

  bool is_repeat(const Context& context, const Result& result, size_t occurrence) const {
    if (repeats_ == Repeats::of_any || result.logical_time != 0) {
      const auto found = context.sitting.counts.find(result);
      return found != context.sitting.counts.end() && found->second >= occurrence;
    }
    const auto latest = context.task.latest.find(result.config);
    return latest != context.task.latest.end() && latest->second.sitting == &context.sitting &&
           latest->second.result == result;
  }

  void note(const Context& context, size_t place, const Result& result) {
    ++context.sitting.counts[result];
    context.task.last = std::max(context.task.last, moment_of(file_.series[place], result));
    context.task.latest[result.config] = {&context.sitting, place, result};
  }

  // A result must follow the config's earlier ones, since order says which is the latest.
  void append(const Context& context, const Series& series, const Result& result) {
    std::vector<size_t>& places = context.places;
    const auto latest = context.task.latest.find(result.config);
    const auto found = latest == context.task.latest.end()
                           ? places.begin()
                           : std::ranges::upper_bound(places, latest->second.place);
    const size_t place = found != places.end() ? *found : file_.series.size();
    if (place == file_.series.size()) {
      file_.series.push_back(without_results(series));
      places.push_back(place);
    }
    Series& chosen = file_.series[place];
    chosen.results.push_back(result);
    chosen.configs_tried = std::max(chosen.configs_tried, series.configs_tried);
    note(context, place, result);
  }

  RecordFile& file_;
  Repeats repeats_;
  std::unordered_map<std::string, uint32_t> positions_;
  std::map<Task, TaskState, TaskOrder> tasks_;
};

}  // namespace

size_t RecordFile::record_count() const {
  size_t count = 0;
  for (const Series& one : series) count += one.results.size();
  return count;
}

std::string RecordFile::date_problem() const {
  const auto found = std::ranges::find_if_not(series, is_valid_date, &Series::date);
  if (found == series.end()) return {};
  return fmt::format("the date '{}' is not YYYY-MM-DD, so the latest record cannot be told",
                     found->date.substr(0, 60));
}

std::vector<Record> RecordFile::records() const {
  std::vector<Record> all;
  for (const History& history : histories_of(*this)) {
    for (const Measurement& one : history) all.push_back(record_at(*this, one));
  }
  return all;
}

void ExpandedSize::add(const RecordFile& file) {
  for (const Series& series : file.series) {
    const int64_t of_series = bytes_of(series);
    for (const Result& result : series.results) {
      grow(of_series + bytes_of(file.configs[result.config].config));
    }
  }
}

void ExpandedSize::add(const Series& series, const Config& config) {
  grow(bytes_of(series) + bytes_of(config));
}

void ExpandedSize::grow(int64_t bytes) {
  bytes_ += bytes;
  if (bytes_ <= kMaxExpandedBytes) return;
  reject("its records, each written out in full, pass the limit of {} MiB",
         kMaxExpandedBytes / kMiB);
}

RecordFile make_record_file(const DeviceInfo& device, std::span<const Record> records) {
  RecordFile listed;
  for (const Record& record : records) {
    validate(record);
    const Result result = {.config = static_cast<uint32_t>(listed.configs.size()),
                           .seconds = record.failure ? 0 : record.seconds,
                           .failure = record.failure};
    listed.configs.push_back({record.config, record.version});
    listed.series.push_back({record.task,
                             record.driver_version,
                             record.date,
                             record.method,
                             {},
                             {result},
                             record.revision});
  }
  RecordFile file = {.device = device};
  Merger(file, Repeats::of_latest).add(listed);
  return file;
}

size_t merge(RecordFile& into, std::span<const RecordFile> others, Repeats repeats) {
  Merger merger(into, repeats);
  size_t added = 0;
  for (const RecordFile& other : others) added += merger.add(other);
  return added;
}

std::vector<std::vector<const Series*>> series_by_task(const RecordFile& file) {
  std::map<Task, std::vector<const Series*>, TaskOrder> histories;
  for (const Series& series : file.series) histories[series.task].push_back(&series);

  std::vector<std::vector<const Series*>> result;
  for (auto& [task, history] : histories) {
    std::ranges::stable_sort(history, {}, &Series::date);
    result.push_back(std::move(history));
  }
  return result;
}

}  // namespace temper::impl
