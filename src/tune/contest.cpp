#include "tune/contest.hpp"

#include <algorithm>
#include <limits>

#include "os/log.hpp"

namespace temper::impl {
namespace {

constexpr size_t kFinalists = 5;
constexpr size_t kMostInDuel = 6;

/// A CPU device shares its cores with the system, and needs longer rounds to average that out.
double short_round(DeviceType type) { return type == DeviceType::cpu ? 0.008 : 0.002; }

TimingMethod duel_method(DeviceType type) { return {3, short_round(type)}; }

TimingMethod final_method(DeviceType type) {
  return {type == DeviceType::cpu ? 21 : 7, 2 * short_round(type)};
}

}  // namespace

double screen(Timer& timer, const Problem& problem, const Config& config, const TimedConfig& leader,
              DeviceType device_type) {
  // A first launch may load the kernel. On a CPU device it may even compile it, for any time.
  constexpr double kLongestLoad = 0.02;
  const bool is_cpu = device_type == DeviceType::cpu;
  const double pace = leader.seconds;
  const double first = timer.check(problem, config, pace);
  if (!is_cpu && first > 1.5 * pace + kLongestLoad) return first;

  const int64_t calls = calls_per_round(short_round(device_type), pace);
  std::vector<double> ratios;
  for (const double hopeless : {1.6, 1.12, 1.0}) {
    double seconds = timer.time(problem, config, calls, pace);
    // Only an interruption makes a call much slower than the first, and one round may be all.
    if (seconds > 2 * first) seconds = timer.time(problem, config, calls, pace);
    // A CPU's speed drifts by more than configs differ, so there the leader runs alongside.
    ratios.push_back(seconds / (is_cpu ? timer.time(problem, leader.config, calls, pace) : pace));
    if (median(ratios) > hopeless) break;
  }
  return pace * median(ratios);
}

std::vector<double> run_heat(Timer& timer, const Problem& problem, std::span<const Config> configs,
                             double pace, const TimingMethod& method, double* noise) {
  std::vector<Round> rounds;
  for (const Config& config : configs) {
    const double first = timer.check(problem, config, pace);
    rounds.emplace_back([&, usual = pace > 0 ? pace : first](int64_t calls) {
      return timer.time(problem, config, calls, usual);
    });
  }
  constexpr double kDropRatio = 1.2;
  return time_in_contest(rounds, method, kDropRatio, noise);
}

void Contest::recall(const Record& record) {
  stored_.erase(record.config);
  if (!record.failure) stored_[record.config] = record.seconds;
}

std::optional<double> Contest::enter(const Config& config) {
  if (!leader_) {
    settle({config}, duel_method(device_type_), kMostInDuel);
  } else if (config != leader_->config) {
    challenge(config);
  }
  const auto found = stored_.find(config);
  return found != stored_.end() ? std::optional(found->second) : std::nullopt;
}

void Contest::challenge(const Config& config) {
  try {
    // A GPU's times stand as they are taken; a CPU's are scaled to the leader's stored time.
    const double stored = stored_.at(leader_->config);
    const TimedConfig leader = {leader_->config, device_type_ == DeviceType::cpu ? stored : pace()};
    const double seconds = screen(timer_, problem_, config, leader, device_type_);
    if (seconds > std::max(leader.seconds, stored)) {
      store_times({{config, seconds}},
                  device_type_ == DeviceType::cpu ? "screening, scaled" : "screening");
    } else {
      // A scaled time says only that it leads. If it were kept, each lucky ratio would multiply the
      // last, until the stored time was one that no call ever took.
      const double screened = device_type_ == DeviceType::cpu ? 0.9999 * stored : seconds;
      settle({config, leader_->config}, duel_method(device_type_), kMostInDuel, screened);
    }
  } catch (const ConfigFailed& failed) {
    store_failure(failed);
  }
}

double Contest::seconds_for_trial() const {
  constexpr double kLoadAndStore = 0.004;
  return kLoadAndStore + 2 * pace() + 2 * std::max(pace(), short_round(device_type_));
}

void Contest::disqualify(const Config& config) {
  stored_.erase(config);
  if (!leader_ || leader_->config != config) return;
  leader_.reset();
  for (const auto& [other, seconds] : stored_) {
    if (!leader_ || seconds < leader_->seconds) leader_ = {other, seconds};
  }
}

std::vector<Config> Contest::finalists() const {
  if (!leader_) return {};
  const double margin = device_type_ == DeviceType::cpu ? 1.2 : 1.08;
  std::multimap<double, const Config*> by_time;
  for (const auto& [config, seconds] : stored_) by_time.emplace(seconds, &config);
  std::vector<Config> configs;
  for (const auto& [seconds, config] : by_time) {
    if (configs.size() == kFinalists ||
        (!configs.empty() && seconds > margin * by_time.begin()->first))
      break;
    configs.push_back(*config);
  }
  if (before_ && stored_.contains(before_->config) &&
      std::ranges::count(configs, before_->config) == 0) {
    configs.push_back(before_->config);
  }
  return configs;
}

void Contest::hold_final() {
  settle(finalists(), final_method(device_type_), std::numeric_limits<size_t>::max());
  if (!noises_.empty()) noises_ = {noises_.back()};
}

std::optional<double> Contest::noise() const {
  return noises_.empty() ? std::nullopt : std::optional(median(noises_));
}

double Contest::seconds_for_final() const {
  const TimingMethod method = final_method(device_type_);
  const double round = pace() + (pace() < method.seconds_per_round ? method.seconds_per_round : 0);
  return static_cast<double>(std::min(stored_.size(), kFinalists + 1)) * (method.rounds + 2) *
         round;
}

/// `screened` is a time just measured for the first entrant.
void Contest::settle(std::vector<Config> entrants, const TimingMethod& method, size_t most_entrants,
                     std::optional<double> screened) {
  std::map<Config, double> earlier = stored_;
  if (screened) earlier[entrants.front()] = *screened;
  for (;;) {
    const std::vector<double> times = time_survivors(entrants, method);
    if (entrants.empty()) return;
    std::vector<TimedConfig> results;
    results.reserve(times.size());
    for (size_t i = 0; i < times.size(); ++i) results.push_back({entrants[i], times[i]});
    std::ranges::stable_sort(results, {}, &TimedConfig::seconds);
    for (const TimedConfig& result : results) {
      if (!before_ || before_->config == result.config) before_ = result;
    }
    const TimedConfig winner = results.front();

    const auto outsiders_below = [&](double seconds) {
      std::vector<Config> outsiders;
      for (const auto& [config, stored] : stored_) {
        if (stored <= seconds && std::ranges::count(entrants, config) == 0)
          outsiders.push_back(config);
      }
      return outsiders;
    };
    // If the machine is slower than it was, the winner keeps the time that it had then, and the
    // others keep their ratios to it.
    std::string label = "side by side";
    if (earlier.contains(winner.config) && earlier.at(winner.config) < winner.seconds &&
        !outsiders_below(winner.seconds).empty()) {
      const double scale = earlier.at(winner.config) / winner.seconds;
      for (TimedConfig& result : results) result.seconds *= scale;
      label += ", scaled";
    }
    const std::vector<Config> outsiders = outsiders_below(results.front().seconds);
    if (outsiders.empty()) {
      leader_ = winner;
      return store_times(results, label);
    }
    if (entrants.size() + outsiders.size() > most_entrants) {
      // Too many to time again just now. The lead stays where it is until the final.
      if (!leader_) leader_ = winner;
      std::erase_if(results,
                    [&](const TimedConfig& result) { return stored_.contains(result.config); });
      return store_times(results, label);
    }
    entrants.insert(entrants.end(), outsiders.begin(), outsiders.end());
  }
}

std::vector<double> Contest::time_survivors(std::vector<Config>& entrants,
                                            const TimingMethod& method) {
  for (;;) {
    try {
      double noise = 0;
      std::vector<double> times = run_heat(timer_, problem_, entrants, pace(), method, &noise);
      if (!times.empty()) noises_.push_back(noise);
      return times;
    } catch (const ConfigFailed& failed) {
      std::erase(entrants, failed.config);
      store_failure(failed);
    }
  }
}

void Contest::store_times(const std::vector<TimedConfig>& results, const std::string& method) {
  std::vector<Record> records;
  for (const auto& [config, seconds] : results) {
    stored_[config] = seconds;
    records.push_back({.config = config, .method = method, .seconds = rounded(seconds, 5)});
  }
  store_(std::move(records));
}

void Contest::store_failure(const ConfigFailed& failed) {
  log::debug("{} failed ({}): {}", to_string(failed.config), name_of(failed.failure),
             failed.what());
  disqualify(failed.config);
  store_({{.config = failed.config, .method = "verification", .failure = failed.failure}});
}

}  // namespace temper::impl
