#include "database/rank/evaluate.hpp"

#include <algorithm>
#include <map>

#include "database/rank/look_up.hpp"

namespace temper::impl {
namespace {

/// The configs that every thorough device attempted on its nearest task of the class.
ConfigFilter common_configs(Evidence& evidence) {
  std::map<std::string_view, ConfigFilter> attempted;
  for (const Submission& source : evidence.sources()) {
    if (evidence.thoroughness(source) == 0) continue;
    const IndexedTask& task = *std::ranges::find(source.samples, true, &Sample::in_class)->task;
    ConfigFilter& configs = attempted[source.model];
    for (const Timing& one : task.timings) configs.insert(source.table->configs[one.config].hash);
    for (const Failed& one : task.failures) configs.insert(source.table->configs[one.config].hash);
  }
  if (attempted.size() < 2) return {};
  ConfigFilter common = attempted.begin()->second;
  std::erase_if(common, [&](uint64_t config) {
    return std::ranges::any_of(attempted,
                               [&](const auto& one) { return !one.second.contains(config); });
  });
  return common;
}

void score_task(const IndexedFiles& files, const IndexedFile& file, const IndexedTable& table,
                const IndexedTask& task, DeviceScore& score) {
  const Query query = {.task = table.task_of(task), .device = file.device, .top = 5};
  Evidence everyone(query, files);
  const Submission& own = *std::ranges::find(everyone.sources(), &file, &Submission::file);
  if (everyone.thoroughness(own) == 0) return;
  ConfigFilter common = common_configs(everyone);
  // A choice cannot be scored by an impossible time.
  for (const Timing& one : task.timings.first(count_impossible(task.timings))) {
    common.erase(table.configs[one.config].hash);
  }

  std::vector<Timing> timings(task.timings.begin(), task.timings.end());
  std::erase_if(
      timings, [&](const Timing& one) { return !common.contains(table.configs[one.config].hash); });
  if (timings.empty()) return;
  std::unordered_map<uint64_t, double> performance;
  for (const auto [config, seconds] : timings) {
    performance.emplace(table.configs[config].hash, performance_of(seconds, timings));
  }

  IndexedFiles others = files;
  std::erase_if(others, [&](const auto& other) {
    return model_key(other->identity, other->device.limits) == own.model;
  });
  Evidence evidence(query, others, &common);
  const Answer answer = look_up(evidence, file.identity, {});

  ++score.tasks;
  if (answer.candidates.empty()) return;
  score.level = std::max(score.level, answer.candidates.front().level);
  score.of_default += performance[hash_of(answer.candidates.front().config)];
  double best_of_5 = 0;
  for (const Candidate& candidate : answer.candidates) {
    best_of_5 = std::max(best_of_5, performance[hash_of(candidate.config)]);
  }
  score.of_best_of_5 += best_of_5;
}

}  // namespace

std::vector<DeviceScore> evaluate(const IndexedFiles& files, const std::string& kernel) {
  std::map<std::string, DeviceScore> by_model;
  for (const auto& file : files) {
    const DeviceScore unscored = {.name = display_name(file->device.strings),
                                  .identity = file->identity};
    DeviceScore& score =
        by_model.try_emplace(model_key(file->identity, file->device.limits), unscored)
            .first->second;
    for (const IndexedTable& table : file->tables) {
      if (table.kind.kernel != kernel) continue;
      for (const IndexedTask& task : table.tasks) score_task(files, *file, table, task, score);
    }
  }
  std::vector<DeviceScore> scores;
  for (auto& [model, score] : by_model) {
    if (score.tasks == 0) continue;
    score.of_default /= static_cast<double>(score.tasks);
    score.of_best_of_5 /= static_cast<double>(score.tasks);
    scores.push_back(std::move(score));
  }
  return scores;
}

}  // namespace temper::impl
