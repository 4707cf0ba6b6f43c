#include "tune/contest.hpp"

#include <algorithm>
#include <limits>

#include "core/log.hpp"

namespace temper::impl {
namespace {

constexpr size_t kFinalists = 5;
constexpr size_t kMostInDuel = 6;

/// A CPU device shares its cores with the system, and needs longer rounds to average that out.
double short_round(DeviceType type) { return type == DeviceType::cpu ? 0.008 : 0.002; }

TimingMethod duel_method(DeviceType type) {
  return {.rounds = 3, .seconds_per_round = short_round(type), .drop_ratio = 1.25};
}

TimingMethod final_method(DeviceType type) {
  return {.rounds = 7, .seconds_per_round = 2 * short_round(type), .drop_ratio = 1.15};
}

}  // namespace

double screen(Timer& timer, const Problem& problem, const Config& config, double pace,
              DeviceType device_type) {
  // A first launch may load the kernel. On a CPU device it may even compile it, for any time.
  constexpr double kLongestLoad = 0.02;
  const double first = timer.check(problem, config, pace);
  if (device_type != DeviceType::cpu && first > 1.5 * pace + kLongestLoad) return first;

  const int64_t calls = calls_per_round(short_round(device_type), pace);
  std::vector<double> times;
  for (const double hopeless : {2.0, 1.15, 1.0}) {
    times.push_back(timer.time(problem, config, calls, pace));
    if (median(times) > hopeless * pace) break;
  }
  return median(times);
}

std::vector<double> run_heat(Timer& timer, const Problem& problem, std::span<const Config> configs,
                             double pace, const TimingMethod& method) {
  std::vector<Round> rounds;
  for (const Config& config : configs) {
    const double first = timer.check(problem, config, pace);
    rounds.emplace_back([&, usual = pace > 0 ? pace : first](int64_t calls) {
      return timer.time(problem, config, calls, usual);
    });
  }
  return time_together(rounds, method);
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
    const double seconds = screen(timer_, problem_, config, pace(), device_type_);
    if (seconds > std::max(pace(), stored_.at(leader_->config))) {
      store_times({{config, seconds}}, "screening");
    } else {
      settle({config, leader_->config}, duel_method(device_type_), kMostInDuel, seconds);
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
    if (configs.size() == kFinalists || (!configs.empty() && seconds > margin * pace())) break;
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
    std::vector<Result> results;
    for (size_t i = 0; i < times.size(); ++i) results.push_back({entrants[i], times[i]});
    std::ranges::stable_sort(results, {}, &Result::seconds);
    for (const Result& result : results) {
      if (!before_ || before_->config == result.config) before_ = result;
    }
    const Result winner = results.front();

    const auto outsiders_below = [&](double seconds) {
      std::vector<Config> outsiders;
      for (const auto& [config, stored] : stored_) {
        if (stored <= seconds && std::ranges::count(entrants, config) == 0)
          outsiders.push_back(config);
      }
      return outsiders;
    };
    // If the machine is slower than it was, the winner keeps the better time that it had then.
    if (earlier.contains(winner.config) && !outsiders_below(winner.seconds).empty()) {
      results.front().seconds = std::min(winner.seconds, earlier.at(winner.config));
    }
    const std::vector<Config> outsiders = outsiders_below(results.front().seconds);
    if (outsiders.empty()) {
      leader_ = winner;
      return store_times(results, "side by side");
    }
    if (entrants.size() + outsiders.size() > most_entrants) {
      // Too many to time again just now. The lead stays where it is until the final.
      if (!leader_) leader_ = winner;
      std::erase_if(results, [&](const Result& result) { return stored_.contains(result.config); });
      return store_times(results, "side by side");
    }
    entrants.insert(entrants.end(), outsiders.begin(), outsiders.end());
  }
}

std::vector<double> Contest::time_survivors(std::vector<Config>& entrants,
                                            const TimingMethod& method) {
  for (;;) {
    try {
      return run_heat(timer_, problem_, entrants, pace(), method);
    } catch (const ConfigFailed& failed) {
      std::erase(entrants, failed.config);
      store_failure(failed);
    }
  }
}

void Contest::store_times(const std::vector<Result>& results, const std::string& method) {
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
