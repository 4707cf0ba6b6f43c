#include "dispatch/task.hpp"

#include <algorithm>
#include <cmath>

#include "device/kernel_source.hpp"

namespace temper::impl {
namespace {

/// Beyond these, growing an extent only adds more of the same work.
NamedIntegers saturation_of(const Problem& problem, const DeviceLimits& limits) {
  const auto units_a_side = static_cast<int64_t>(std::ceil(std::sqrt(limits.compute_units)));
  const bool is_vector = problem.keys->is_on_vectors();
  return {{"m", 256 * units_a_side},
          {"n", is_vector ? 65536 * limits.compute_units : 256 * units_a_side},
          {"k", 4096},
          {"batch", 4 * limits.compute_units}};
}

}  // namespace

Record record_of(const Problem& problem, const Config& config) {
  return {.task = task_of(problem),
          .config = config,
          .version = find_family(config.family)->version,
          .revision = kernel_revision()};
}

size_t config_count_of(const Problem& problem, const Target& target) {
  size_t count = 0;
  for (const Family* family : families_for(problem, target)) {
    size_t own = 1;
    for (const Parameter& parameter : family->parameters) {
      own = std::min(own * parameter.values.size(), kTrialsToTune);
    }
    count += own;
  }
  return std::min(count, kTrialsToTune);
}

Query query_for(const Problem& problem, const Target& target) {
  Query query = {.task = task_of(problem),
                 .device = target.device,
                 .saturation = saturation_of(problem, target.device.limits),
                 .config_count = config_count_of(problem, target)};
  for (const Family* family : all_families()) query.versions.emplace(family->name, family->version);

  query.cost = [problem, own_task = query.task, limit = target.scratch_limit](
                   const Config& config, const Task& task,
                   const DeviceInfo& device) -> std::optional<double> {
    const std::optional<Problem> asked =
        task == own_task ? problem : problem.keys->problem_of(task);
    if (!asked) return std::nullopt;
    const Target described = {.device = device, .scratch_limit = limit};
    const Family* family = find_family(config.family);
    if (family == nullptr || !family->solves(*asked) || !family->suits(*asked, described))
      return std::nullopt;
    const Planned planned = plan(*asked, config, described);
    if (const auto* accepted = std::get_if<Plan>(&planned)) return accepted->estimated_seconds;
    return std::nullopt;
  };
  query.starting_points = [problem, target] {
    std::vector<Config> configs;
    for (const Family* family : families_for(problem, target)) {
      const std::vector<Config> own = family->starting_points(problem, target);
      configs.insert(configs.end(), own.begin(), own.end());
    }
    return configs;
  };
  return query;
}

}  // namespace temper::impl
