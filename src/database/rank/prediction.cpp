#include "database/rank/prediction.hpp"

#include <algorithm>
#include <cmath>

namespace temper::impl {
namespace {

/// These bound the calls of the cost model in one look-up.
constexpr size_t kNearestTasks = 8;
constexpr size_t kContendersPerTask = 24;

/// A task at distance 1 counts 25 times less than an equal one, and one at 2 another 3 times less.
double weight_at(double distance) { return 1 / ((0.25 + distance) * (0.25 + distance)); }

std::vector<Sample> nearest_in_class(std::span<const Sample> samples,
                                     size_t most_times = SIZE_MAX) {
  std::vector<Sample> nearest;
  size_t times = 0;
  for (const Sample& sample : samples) {
    if (!sample.in_class || sample.is_thin || sample.task->timings.empty()) continue;
    // Tasks that tie all count, so that a query without sizes draws on every size.
    const bool has_enough = nearest.size() >= kNearestTasks || times >= most_times;
    if (has_enough && sample.distance > nearest.back().distance) break;
    nearest.push_back(sample);
    times += sample.task->timings.size();
  }
  return nearest;
}

void sort_and_scale(Ratings& ratings, const Evidence& evidence) {
  std::ranges::sort(ratings, {}, [&](const Rating& rating) {
    return std::pair(-rating.performance, evidence.hash(rating.config));
  });
  if (ratings.empty()) return;
  const float best = ratings.front().performance;
  for (Rating& rating : ratings) rating.performance /= best;
}

struct WeightedMean {
  double sum = 0;
  double weight = 0;

  void add(double value, double of_weight) {
    sum += value * of_weight;
    weight += of_weight;
  }
  double mean() const { return sum / weight; }
};

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

/// What one tuned task says about one config, in logarithms of time.
struct Observation {
  ConfigId config;
  double error;       ///< Measured over modelled, on the tuned task.
  double correction;  ///< Modelled on the asked task over modelled on the tuned one.
};

/// Both values are relative to those of the task's fastest configs, so that tasks compare.
std::vector<Observation> observe(Evidence& evidence, const Sample& sample,
                                 const std::unordered_map<ConfigId, double>& log_costs) {
  constexpr size_t kReferenceConfigs = 5;
  std::vector<Observation> observations;
  std::vector<double> errors;
  std::vector<double> corrections;
  for (const auto [id, seconds] : evidence.timings_of(sample)) {
    const auto asked = log_costs.find(id);
    if (asked == log_costs.end()) continue;
    const auto cost = evidence.cost_on(sample, id);
    if (!cost || !std::isnormal(*cost) || *cost < 0) continue;
    observations.push_back({id, std::log(seconds / *cost), asked->second - std::log(*cost)});
    if (errors.size() < kReferenceConfigs) {
      errors.push_back(observations.back().error);
      corrections.push_back(observations.back().correction);
    }
  }
  if (observations.empty()) return {};
  const double usual_error = median(errors);
  const double usual_correction = median(corrections);
  for (Observation& observation : observations) {
    observation.error -= usual_error;
    observation.correction -= usual_correction;
  }
  return observations;
}

std::vector<ConfigId> contenders(Evidence& evidence, std::span<const Sample> samples) {
  std::vector<ConfigId> configs;
  for (const Sample& sample : nearest_in_class(samples)) {
    size_t runnable = 0;
    for (const Timing& timing : evidence.timings_of(sample)) {
      configs.push_back(timing.config);
      if (evidence.cost(timing.config) && ++runnable == kContendersPerTask) break;
    }
  }
  return configs;
}

}  // namespace

Ratings rate_by_times(Evidence& evidence, std::span<const Sample> samples, size_t most) {
  std::vector<Sample> nearest = nearest_in_class(samples, most);
  if (!nearest.empty() && nearest.front().exact) nearest.resize(1);

  Ratings ratings;
  if (nearest.size() == 1) {
    const std::vector<Timing> timings = evidence.timings_of(nearest.front(), most);
    ratings.reserve(timings.size());
    for (const auto [id, seconds] : timings)
      ratings.push_back({id, performance_of(seconds, timings)});
    std::ranges::stable_sort(ratings, std::greater(), &Rating::performance);
    return ratings;
  }

  std::unordered_map<ConfigId, WeightedMean> timed;
  WeightedMean typical;
  for (const Sample& sample : nearest) {
    const std::vector<Timing> timings = evidence.timings_of(sample, most);
    if (timings.empty()) continue;
    const double weight = weight_at(sample.distance);
    for (const auto [id, seconds] : timings)
      timed[id].add(performance_of(seconds, timings), weight);
    typical.add(performance_of(timings[timings.size() / 2].seconds, timings), weight);
  }
  for (auto& [id, performance] : timed) {
    // Where a config was not timed, take it for a little worse than a typical one.
    const double untimed = 0.9 * std::min(typical.mean(), performance.mean());
    performance.add(untimed, typical.weight - performance.weight);
    ratings.push_back({id, static_cast<float>(performance.mean())});
  }
  sort_and_scale(ratings, evidence);
  return ratings;
}

Ratings rate_by_model(Evidence& evidence, std::span<const Sample> samples,
                      std::span<const ConfigId> configs) {
  constexpr double kMostDistrust = 0.2;
  constexpr double kFewComparisons = 4;  // So few say little about how much the model misses.
  // The model's own word counts as much as a task two doublings away.
  constexpr double kUnconfirmedDistance = 4;

  std::unordered_map<ConfigId, double> log_costs;
  for (const ConfigId id : configs) {
    if (const auto cost = evidence.cost(id)) log_costs[id] = std::log(std::max(*cost, 1e-30));
  }

  std::vector<std::pair<double, std::vector<Observation>>> weighted;
  WeightedMean misses;
  double comparisons = 0;
  for (const Sample& sample : samples.first(std::min(samples.size(), kNearestTasks))) {
    const double weight = weight_at(sample.distance);
    std::vector<Observation> observations = observe(evidence, sample, log_costs);
    for (const Observation& observation : observations)
      misses.add(std::abs(observation.error), weight);
    if (observations.empty()) continue;
    comparisons += static_cast<double>(observations.size() - 1);
    weighted.emplace_back(weight, std::move(observations));
  }

  // The winner among many configs tends to be the one that the model is most wrong about. So the
  // more the model misses here, the less of a modelled gain is believed, and the slower a config is
  // taken to be that nothing near has confirmed.
  const double usual_miss = misses.weight > 0 ? std::min(0.7 * misses.mean(), kMostDistrust) : 0;
  const double distrust =
      std::lerp(usual_miss, kMostDistrust, kFewComparisons / (kFewComparisons + comparisons));
  std::unordered_map<ConfigId, WeightedMean> errors;
  double total_weight = 0;
  for (const auto& [weight, observations] : weighted) {
    for (const auto& [id, error, correction] : observations) {
      errors[id].add(error + distrust * std::clamp(-correction, 0.0, 1.0), weight);
    }
    total_weight += weight;
  }

  Ratings ratings;
  for (const auto& [id, log_cost] : log_costs) {
    WeightedMean error = errors[id];
    // Being absent from the nearest tasks counts a little against a config too.
    const double doubt = weight_at(kUnconfirmedDistance) + 0.1 * (total_weight - error.weight);
    error.add(distrust, doubt);
    ratings.push_back({id, static_cast<float>(std::exp(-log_cost - error.mean()))});
  }
  sort_and_scale(ratings, evidence);
  return ratings;
}

std::optional<ConfigId> modelled_upset(Evidence& evidence, std::span<const Sample> samples) {
  if (!evidence.query().starting_points) return std::nullopt;
  const std::vector<ConfigId> measured = contenders(evidence, samples);
  std::vector<ConfigId> configs = measured;
  for (Config& config : evidence.query().starting_points()) {
    configs.push_back(evidence.id_of(std::move(config)));
  }
  constexpr size_t kWinnersPerTask = 6;
  for (const Sample& sample : samples.first(std::min(samples.size(), kNearestTasks))) {
    for (const Timing& timing : evidence.timings_of(sample, kWinnersPerTask))
      configs.push_back(timing.config);
  }
  const Ratings ratings = rate_by_model(evidence, samples, configs);
  if (ratings.empty() || std::ranges::count(measured, ratings.front().config) > 0) {
    return std::nullopt;
  }
  return ratings.front().config;
}

Ratings rate(Evidence& evidence, std::span<const Sample> samples) {
  if (!evidence.query().cost) return rate_by_times(evidence, samples);
  return rate_by_model(evidence, samples, contenders(evidence, samples));
}

}  // namespace temper::impl
