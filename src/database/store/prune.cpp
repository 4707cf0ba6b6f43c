#include "database/store/prune.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "database/rank/evidence.hpp"
#include "database/store/history.hpp"

namespace temper::impl {
namespace {

/// By kernel, pair of types and mode. Without the records of a family's older versions.
std::map<std::string, std::vector<History>> histories_by_kind(const RecordFile& file) {
  std::map<std::string, int64_t> newest;
  for (const RecordFile::Entry& entry : file.configs) {
    int64_t& version = newest.try_emplace(entry.config.family, entry.version).first->second;
    version = std::max(version, entry.version);
  }
  std::map<std::string, std::vector<History>> by_kind;
  for (History& history : histories_of(file)) {
    const Task& task = history.front().series->task;
    std::erase_if(history, [&](const Measurement& one) {
      const RecordFile::Entry& entry = file.configs[one.result->config];
      return entry.version != newest[entry.config.family];
    });
    if (history.empty()) continue;
    by_kind[to_string(Task{task.kernel, task.type, task.out_type, task.mode})].push_back(
        std::move(history));
  }
  return by_kind;
}

/// Under the driver that was used last.
std::set<uint32_t> choose_portfolio(const std::vector<History>& tasks, size_t size) {
  const auto newest =
      std::ranges::max_element(tasks, {}, [](const History& one) { return one.back().time; });
  std::set<uint32_t> condemned;
  std::vector<std::vector<Timing>> timings_by_task;
  for (const History& history : tasks) {
    std::vector<Timing>& timings = timings_by_task.emplace_back();
    for (const Measurement& one : latest_under(history, newest->back().series->driver_version)) {
      const auto& [config, seconds, failure, time] = *one.result;
      if (!failure) timings.push_back({config, static_cast<float>(seconds)});
      if (failure && condemns_config(*failure)) condemned.insert(config);
    }
  }

  std::set<uint32_t> portfolio;
  std::map<uint32_t, double> merits;
  for (std::vector<Timing>& timings : timings_by_task) {
    std::erase_if(timings, [&](const Timing& timing) { return condemned.contains(timing.config); });
    std::ranges::stable_sort(timings, {}, &Timing::seconds);
    const auto believed = std::span(timings).subspan(count_impossible(timings));
    if (!believed.empty()) portfolio.insert(believed.front().config);
    for (const auto [config, seconds] : believed) {
      // The fourth power, because only a config that comes close is of any use.
      const double performance = believed.front().seconds / seconds;
      merits[config] += performance * performance * performance * performance;
    }
  }
  std::vector<std::pair<uint32_t, double>> ranked(merits.begin(), merits.end());
  std::ranges::stable_sort(ranked, std::greater(), &std::pair<uint32_t, double>::second);
  for (const auto& [config, merit] : ranked) {
    if (portfolio.size() < size) portfolio.insert(config);
  }
  return portfolio;
}

/// The task's `fastest` configs, and those that ever failed on it or had a time better than the
/// present best.
std::set<uint32_t> needed_for(const History& history, const History& latest, size_t fastest) {
  std::multimap<double, uint32_t> timed;
  for (const Measurement& one : latest) {
    if (!one.result->failure) timed.emplace(one.result->seconds, one.result->config);
  }
  const double best =
      timed.empty() ? std::numeric_limits<double>::infinity() : timed.begin()->first;
  std::set<uint32_t> configs;
  for (const auto& [seconds, config] : timed) {
    if (configs.size() < fastest) configs.insert(config);
  }
  for (const Measurement& one : history) {
    if (one.result->failure || one.result->seconds < best) configs.insert(one.result->config);
  }
  return configs;
}

}  // namespace

RecordFile pruned(const RecordFile& file, size_t portfolio_size,
                  const std::set<Config>& published) {
  RecordFile copy = file;
  copy.configs.clear();
  copy.series.clear();
  std::map<uint32_t, uint32_t> positions;
  for (const auto& [kind, tasks] : histories_by_kind(file)) {
    const std::set<uint32_t> portfolio = choose_portfolio(tasks, portfolio_size);
    for (const History& history : tasks) {
      const History latest = without_superseded(history);
      const std::set<uint32_t> needed = needed_for(history, latest, portfolio_size / 3);
      std::map<std::string_view, History> by_revision;
      std::map<const RecordFile::Series*, std::vector<RecordFile::Result>> kept;
      for (const Measurement& one : latest) {
        by_revision[one.series->revision].push_back(one);
        RecordFile::Result result = *one.result;
        const RecordFile::Entry& entry = file.configs[result.config];
        if (!portfolio.contains(result.config) && !needed.contains(result.config) &&
            !published.contains(entry.config)) {
          continue;
        }
        const auto [found, is_new] = positions.try_emplace(result.config, positions.size());
        if (is_new) copy.configs.push_back(entry);
        result.config = found->second;
        result.seconds = rounded(result.seconds, 5);
        kept[one.series].push_back(result);
      }
      std::map<std::string_view, size_t> tried;
      for (const auto& [revision, own] : by_revision) tried[revision] = configs_tried(own);
      for (auto& [series, results] : kept) {
        RecordFile::Series& added = copy.series.emplace_back(*series);
        added.results = std::move(results);
        added.configs_tried = tried[series->revision];
      }
    }
  }
  return copy;
}

}  // namespace temper::impl
