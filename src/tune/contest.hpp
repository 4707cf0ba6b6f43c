#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "database/store/record.hpp"
#include "tune/workers.hpp"
#include "verify/timing.hpp"

namespace temper::impl {

struct TimedConfig {
  Config config;
  double seconds = 0;
};

/// Verifies a config, and times it in rounds that stop early if it is well behind the leader.
double screen(Timer& timer, const Problem& problem, const Config& config, const TimedConfig& leader,
              DeviceType device_type);

/// Verifies the configs, and times them together. `pace` is the best time so far, or 0.
std::vector<double> run_heat(Timer& timer, const Problem& problem, std::span<const Config> configs,
                             double pace, const TimingMethod& method, double* noise = nullptr);

/// The configs that compete on one problem.
///
/// Look-up takes the config with the lowest stored time, and times taken at different moments do
/// not compare well. So a time that would take the lead is stored only after its config has beaten
/// the leader side by side. That holds after every store, wherever the tuner is killed.
class Contest {
 public:
  /// Gets records with only their config, method and result filled in.
  using Store = std::function<void(std::vector<Record>)>;

  Contest(const Problem& problem, DeviceType device_type, Timer& timer, Store store)
      : problem_(problem), device_type_(device_type), timer_(timer), store_(std::move(store)) {}

  /// Takes note of what an earlier run stored.
  void recall(const Record& record);

  /// Verifies, times and stores a config. The first that works should be the one in use so far.
  /// Returns its time; nothing if it failed.
  std::optional<double> enter(const Config& config);
  double seconds_for_trial() const;

  /// Drops a config that has proved faulty, here or on another problem.
  void disqualify(const Config& config);

  /// Times the best few and the first entrant once more, at length.
  void hold_final();
  double seconds_for_final() const;

  /// The first entrant, and the leader, with their latest times. Nothing before the first works.
  const std::optional<TimedConfig>& before() const { return before_; }
  const std::optional<TimedConfig>& leader() const { return leader_; }

  /// Of the winner's rounds in the final, or else the median over the shorter heats; see noise_of.
  std::optional<double> noise() const;

 private:
  void challenge(const Config& config);
  std::vector<Config> finalists() const;
  void settle(std::vector<Config> entrants, const TimingMethod& method, size_t most_entrants,
              std::optional<double> screened = {});
  std::vector<double> time_survivors(std::vector<Config>& entrants, const TimingMethod& method);
  void store_times(const std::vector<TimedConfig>& results, const std::string& method);
  void store_failure(const ConfigFailed& failed);
  double pace() const { return leader_ ? leader_->seconds : 0; }

  Problem problem_;
  DeviceType device_type_;
  Timer& timer_;
  Store store_;
  std::map<Config, double> stored_;
  std::optional<TimedConfig> before_;
  std::optional<TimedConfig> leader_;
  std::vector<double> noises_;  ///< By heat.
};

}  // namespace temper::impl
