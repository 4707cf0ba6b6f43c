#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "database/database.hpp"
#include "tune/contest.hpp"
#include "tune/workers.hpp"
#include "workload/workload.hpp"

namespace temper::impl {

/// How one problem of a workload stands.
struct TunedRow {
  WorkloadRow call;
  Level level_before = Level::estimate;
  std::optional<TimedConfig> before;  ///< Both are empty until a config has worked.
  std::optional<TimedConfig> after;
  int64_t trials = 0;
  /// Whether enough configs have been tried, by this run and earlier ones; see counts_as_tuned.
  bool is_tuned = false;
  std::optional<double> noise;  ///< See noise_of.
  std::map<Failure, int64_t> failures;
  std::string error;  ///< Why the problem cannot be tuned; empty if it can.
};

struct TuneOptions {
  double budget_seconds = 60;
  Database::Sources sources;
  WorkerOptions workers;
  /// A search takes megabytes, and each trial is chosen among all that are open. So a larger
  /// workload is tuned in batches of this many problems.
  size_t batch_size = 256;
  /// Called many times a second, with the time spent. Returning false ends the run at once.
  std::function<bool(std::span<const TunedRow>, double seconds)> on_progress;
};

/// Searches for the best config of each distinct problem, and stores every trial as it ends.
/// Rows with counts weigh by the time that they take; without counts, all weigh the same.
std::vector<TunedRow> tune(const Workload& workload, const Target& target,
                           const TuneOptions& options);

}  // namespace temper::impl
