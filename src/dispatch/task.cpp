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

Target estimating(const DeviceInfo& device, const Target& like) {
  return {.device = device, .scratch_limit = like.scratch_limit, .only_estimates = true};
}

std::optional<double> cost_of(const Problem& problem, const Config& config, const Target& target) {
  const Family* family = find_family(config.family);
  if (family == nullptr || !family->solves(problem) || !family->suits(problem, target))
    return std::nullopt;
  const Planned planned = plan(problem, config, target);
  if (const auto* accepted = std::get_if<Plan>(&planned)) return accepted->estimated_seconds;
  return std::nullopt;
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

  // A look-up calls this many times, so it copies nothing for the problem that is asked about.
  query.cost = [problem, own_task = query.task, own_target = estimating(target.device, target)](
                   const Config& config, const Task& task,
                   const DeviceInfo& device) -> std::optional<double> {
    const bool is_own = task == own_task;
    if (is_own && device.id == own_target.device.id &&
        device.strings == own_target.device.strings && device.limits == own_target.device.limits)
      return cost_of(problem, config, own_target);
    const std::optional<Problem> other = is_own ? problem : problem.keys->problem_of(task);
    Target of_record = estimating(device, own_target);
    of_record.is_burst = true;
    return other ? cost_of(*other, config, of_record) : std::nullopt;
  };
  query.cost_model_id = target.scratch_limit + 1;
  query.starting_points = [problem, target] {
    std::vector<Config> configs;
    for (const Family* family : families_for(problem, target)) {
      std::ranges::move(family->starting_points(problem, target), std::back_inserter(configs));
    }
    return configs;
  };
  return query;
}

}  // namespace temper::impl
