#include "database/record_file.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_map>
#include <unordered_set>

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

bool same_conditions(const Series& a, const Series& b) {
  return std::tie(a.driver_version, a.date, a.method) ==
         std::tie(b.driver_version, b.date, b.method);
}

Series without_results(const Series& series) {
  return {series.task, series.driver_version, series.date, series.method, series.unknown, {}};
}

/// Adds records to a file so that each config and each series appears as few times as it can.
class Merger {
 public:
  Merger(RecordFile& file, Repeats repeats) : file_(file), repeats_(repeats) {
    for (uint32_t i = 0; i < file.configs.size(); ++i) positions_[key_of(file.configs[i])] = i;
    for (size_t i = 0; i < file.series.size(); ++i) {
      History& history = histories_[file.series[i].task];
      history.series.push_back(i);
      for (const Result& result : file.series[i].results) {
        history.trials[result.config].push_back({i, result});
      }
    }
  }

  size_t add(const RecordFile& other) {
    file_.unknown.insert(other.unknown.begin(), other.unknown.end());
    file_.unknown_of_device.insert(other.unknown_of_device.begin(), other.unknown_of_device.end());
    file_.unknown_of_limits.insert(other.unknown_of_limits.begin(), other.unknown_of_limits.end());

    std::vector<uint32_t> positions;
    positions.reserve(other.configs.size());
    for (const RecordFile::Entry& entry : other.configs) positions.push_back(position_of(entry));

    size_t added = 0;
    for (const Series& series : other.series) {
      History& history = histories_[series.task];
      for (Result result : series.results) {
        result.config = positions[result.config];
        if (is_repeat(history.trials[result.config], series, result)) continue;
        append(history, series, result);
        ++added;
      }
    }
    return added;
  }

 private:
  struct Trial {
    size_t series;
    Result result;
  };
  struct History {
    std::vector<size_t> series;
    std::unordered_map<uint32_t, std::vector<Trial>> trials;  ///< By config, oldest first.
  };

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

  bool is_repeat(const std::vector<Trial>& trials, const Series& series, Result result) const {
    const auto repeats = [&](const Trial& trial) {
      return trial.result == result && same_conditions(file_.series[trial.series], series);
    };
    if (repeats_ == Repeats::of_any) return std::ranges::any_of(trials, repeats);
    return !trials.empty() && repeats(trials.back());
  }

  // A result must follow the config's earlier ones, since order says which is the latest.
  void append(History& history, const Series& series, Result result) {
    std::vector<Trial>& trials = history.trials[result.config];
    const auto first = trials.empty()
                           ? history.series.begin()
                           : std::ranges::upper_bound(history.series, trials.back().series);
    const auto found = std::find_if(first, history.series.end(), [&](size_t i) {
      return same_conditions(file_.series[i], series) && file_.series[i].unknown == series.unknown;
    });
    const size_t place = found != history.series.end() ? *found : file_.series.size();
    if (place == file_.series.size()) {
      file_.series.push_back(without_results(series));
      history.series.push_back(place);
    }
    file_.series[place].results.push_back(result);
    trials.push_back({place, result});
  }

  RecordFile& file_;
  Repeats repeats_;
  std::unordered_map<std::string, uint32_t> positions_;
  std::map<Task, History, TaskOrder> histories_;
};

}  // namespace

size_t RecordFile::record_count() const {
  size_t count = 0;
  for (const Series& one : series) count += one.results.size();
  return count;
}

std::vector<Record> RecordFile::records() const {
  std::vector<Record> all;
  for (const auto& history : series_by_task(*this)) {
    for (const Series* one : history) {
      for (const Result& result : one->results) {
        const Entry& entry = configs[result.config];
        all.push_back({one->task, entry.config, entry.version, one->driver_version, one->date,
                       one->method, result.seconds, result.failure});
      }
    }
  }
  return all;
}

RecordFile make_record_file(const DeviceInfo& device, std::span<const Record> records) {
  RecordFile listed;
  for (const Record& record : records) {
    validate(record);
    const Result result = {.config = static_cast<uint32_t>(listed.configs.size()),
                           .seconds = record.failure ? 0 : record.seconds,
                           .failure = record.failure};
    listed.configs.push_back({record.config, record.version});
    listed.series.push_back(
        {record.task, record.driver_version, record.date, record.method, {}, {result}});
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

RecordFile latest_records(const RecordFile& file) {
  RecordFile latest = file;
  latest.series.clear();
  for (const auto& history : series_by_task(file)) {
    std::unordered_set<uint32_t> seen;
    for (size_t i = history.size(); i-- > 0;) {
      Series kept = without_results(*history[i]);
      for (const Result& result : history[i]->results) {
        if (seen.insert(result.config).second) kept.results.push_back(result);
      }
      if (!kept.results.empty()) latest.series.push_back(std::move(kept));
    }
  }
  return latest;
}

}  // namespace temper::impl
