#include "database/prune.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "database/evidence.hpp"

namespace temper::impl {
namespace {

using History = std::vector<const RecordFile::Series*>;

void drop_older_versions(RecordFile& file) {
  std::map<std::string, int64_t> newest;
  for (const RecordFile::Entry& entry : file.configs) {
    int64_t& version = newest.try_emplace(entry.config.family, entry.version).first->second;
    version = std::max(version, entry.version);
  }
  for (RecordFile::Series& series : file.series) {
    std::erase_if(series.results, [&](const RecordFile::Result& result) {
      const RecordFile::Entry& entry = file.configs[result.config];
      return entry.version != newest[entry.config.family];
    });
  }
}

std::set<uint32_t> choose_portfolio(const std::vector<History>& tasks, size_t size) {
  std::set<uint32_t> condemned;
  std::vector<std::vector<Timing>> timings_by_task;
  for (const History& history : tasks) {
    std::vector<Timing>& timings = timings_by_task.emplace_back();
    for (const RecordFile::Series* series : history) {
      for (const auto& [config, seconds, failure] : series->results) {
        if (!failure) timings.push_back({config, static_cast<float>(seconds)});
        if (failure && condemns_config(*failure)) condemned.insert(config);
      }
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

}  // namespace

RecordFile pruned(const RecordFile& file, size_t portfolio_size) {
  RecordFile latest = latest_records(file);
  drop_older_versions(latest);

  std::map<std::string, std::vector<History>> tasks_by_kind;
  for (History& history : series_by_task(latest)) {
    const Task& task = history.front()->task;
    tasks_by_kind[to_string(Task{task.kernel, task.type, task.out_type, task.mode})].push_back(
        history);
  }

  RecordFile result = latest;
  result.configs.clear();
  result.series.clear();
  std::map<uint32_t, uint32_t> positions;
  for (const auto& [kind, tasks] : tasks_by_kind) {
    const std::set<uint32_t> portfolio = choose_portfolio(tasks, portfolio_size);
    for (const History& history : tasks) {
      for (const RecordFile::Series* series : history) {
        RecordFile::Series kept = *series;
        std::erase_if(kept.results, [&](const RecordFile::Result& one) {
          return !one.failure && !portfolio.contains(one.config);
        });
        for (RecordFile::Result& one : kept.results) {
          const auto [found, is_new] = positions.try_emplace(one.config, positions.size());
          if (is_new) result.configs.push_back(latest.configs[one.config]);
          one = {found->second, rounded(one.seconds, 5), one.failure};
        }
        if (!kept.results.empty()) result.series.push_back(std::move(kept));
      }
    }
  }
  return result;
}

}  // namespace temper::impl
