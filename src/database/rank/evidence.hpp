#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "database/query.hpp"
#include "database/store/index.hpp"

namespace temper::impl {

/// Numbers a config within one look-up, the same in every file.
using ConfigId = uint32_t;

struct Submission;

/// A tuned task, seen from the task that is asked about.
struct Sample {
  Submission* source = nullptr;
  const IndexedTask* task = nullptr;
  double distance = 0;  ///< Squared, in doublings of an extent.
  bool same_variant = false;
  bool in_class = false;
  bool exact = false;
  bool is_thin = false;  ///< Too few trials: its failures count, but its times do not.
};

/// A file that has records of the query's kernel, types and mode.
struct Submission {
  const IndexedFile* file = nullptr;
  const IndexedTable* table = nullptr;
  std::string model;             ///< See model_key().
  std::vector<Sample> samples;   ///< Nearest first; thin ones last.
  size_t coverage = 0;           ///< The most configs that it tried on one task of the class.
  std::vector<bool> is_current;  ///< By layout: whether its kernel version counts.
};

/// The hashes of the only configs that count.
using ConfigFilter = std::unordered_set<uint64_t>;

/// Everything that the files say about one query.
class Evidence {
 public:
  Evidence(const Query& query, const IndexedFiles& files, const ConfigFilter* filter = nullptr);

  const Query& query() const { return query_; }
  std::deque<Submission>& sources() { return sources_; }

  /// Lets every size of the query's variant count as in its class.
  void widen_class();

  /// How far a source can be trusted to have found a good config, from 0 to 1, judged by how many
  /// it tried beside the others. It is 0 for a partial submission.
  double thoroughness(const Submission& source) const;

  /// Fastest first, by ConfigId. Leaves out other kernel versions, impossible times, and all of a
  /// thin sample.
  std::vector<Timing> timings_of(const Sample& sample, size_t most = SIZE_MAX);

  /// The configs whose times are impossible.
  std::vector<ConfigId> disbelieved_of(const Sample& sample);

  /// By ConfigId. Leaves out other kernel versions.
  std::vector<Failed> failures_of(const Sample& sample);

  /// Numbers a config whatever its version.
  ConfigId id_of(const IndexedTable& table, uint32_t position);
  ConfigId id_of(Config config);

  /// Nothing for a config that has not been numbered.
  std::optional<ConfigId> find(const Config& config) const;

  size_t config_count() const { return configs_.size(); }
  const Config& config(ConfigId id);
  uint64_t hash(ConfigId id) const { return configs_[id].hash; }

  /// The cost model's seconds for the query; nothing if it refuses. 1 where there is no model.
  std::optional<double> cost(ConfigId id);

  /// The same for the sample's task and device. There must be a model.
  std::optional<double> cost_on(const Sample& sample, ConfigId id);

 private:
  struct KnownConfig {
    uint64_t hash;
    const IndexedTable* table;
    uint32_t position;
    const Config* decoded = nullptr;
    std::optional<std::optional<double>> cost;
  };

  bool counts(const Submission& source, uint32_t position) const;
  size_t trials_of(const Sample& sample) const;
  void mark_thin_samples();
  void measure_coverage();

  const Query& query_;
  const ConfigFilter* filter_;
  std::deque<Submission> sources_;
  size_t usual_coverage_ = 0;
  std::vector<KnownConfig> configs_;
  std::unordered_map<uint64_t, ConfigId> ids_;
  std::deque<Config> given_;  ///< Those that came from no file.
};

/// How many of the fastest timings are too far ahead of the rest to be believed.
size_t count_impossible(std::span<const Timing> fastest_first);

/// A device that timed this many configs on one task searched it exhaustively.
inline constexpr size_t kExhaustive = 500;

/// A time's share of the best, which is at most 1. Where the winner of an exhaustive search stands
/// alone, its time is doubtful: the runner-up counts as the best, and the winner comes just behind.
float performance_of(float seconds, std::span<const Timing> fastest_first);

/// How many configs a device usually tries, given how many each one tried.
size_t usual_coverage(std::vector<size_t> coverages);

/// Whether a device that tried `coverage` configs says too little where others try `usual`.
bool is_partial(size_t coverage, size_t usual);

}  // namespace temper::impl
