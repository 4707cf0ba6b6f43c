#pragma once

#include <cmath>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "core/config.hpp"
#include "families/family.hpp"
#include "tune/surrogate.hpp"

namespace temper::impl {

/// What is known of a config before it runs.
struct Forecast {
  double seconds = 1;             ///< From the cost model; any constant without one.
  uint64_t fingerprint = 0;       ///< Equal for configs that do the very same on this problem.
  std::vector<uint64_t> kernels;  ///< What must be compiled.
};

/// The configs of one problem.
struct Space {
  std::vector<const Family*> families;  ///< Only their names and parameters count.
  std::function<std::optional<Forecast>(const Config&)> forecast;  ///< Nothing for a refusal.
};

/// Decides which configs of one problem are worth a trial. It runs nothing itself.
///
/// Candidates are what the caller offers, and the neighbours of the fastest configs so far: those
/// that differ in one parameter, or by one step in each of two. A surrogate ranks them.
class Search {
 public:
  /// Why a config is offered.
  enum class Merit : uint8_t {
    plausible,
    proven,    ///< It is the best on another problem.
    required,  ///< It goes before all others, in the order offered.
  };

  /// Valid until the search next changes.
  struct Proposal {
    const Config* config;
    const Forecast* forecast;
    double gain;  ///< Expected, as a share of the best speed so far.
  };

  explicit Search(Space space) : space_(std::move(space)) {}

  /// Ignores a config that is refused or has been tried, and one whose twin is a candidate.
  void offer(const Config& config, Merit merit = Merit::plausible);

  /// The most promising candidate among those that `admits` lets through.
  std::optional<Proposal> propose(const std::function<bool(const Forecast&)>& admits = {});

  /// How far to believe the expected gains, from 1 down. It falls with each trial that brings no
  /// real gain: where all configs tie, as at the cost of a launch, the surrogate never loses hope.
  double credibility() const;

  /// Takes a config out of the candidates, since it is about to be tried.
  void take(const Config& config);

  /// Never proposes the config.
  void forbid(const Config& config);

  /// Notes a config's latest time; nothing for a failure.
  void observe(const Config& config, std::optional<double> seconds);

 private:
  enum class State : uint8_t { candidate, taken, timed, failed, forbidden };

  struct Entry {
    Config config;
    Forecast forecast;
    Point point;
    Merit merit = Merit::plausible;
    State state = State::candidate;
    bool listed = false;  ///< Among the candidates.
    bool expanded = false;
    double seconds = 0;
    double gain = 0;
  };

  Entry* entry_for(const Config& config, bool even_if_twin);
  void offer_neighbours(const Entry& centre);
  void rank();

  Space space_;
  std::deque<Entry> entries_;
  std::unordered_map<uint64_t, Entry*> by_config_;  ///< By hash; null for a refusal or a twin.
  std::unordered_set<uint64_t> fingerprints_;
  std::vector<Entry*> required_;
  std::vector<Entry*> candidates_;  ///< The most promising first, as of the last ranking.
  std::vector<Entry*> tried_;       ///< In order, with those that are only taken.
  double fastest_ = 0;
  double milestone_ = HUGE_VAL;  ///< The time of the last real gain.
  int64_t fruitless_ = 0;        ///< Trials since then.
  size_t changes_ = 0;           ///< Since the last ranking.
  bool must_rank_ = true;
};

}  // namespace temper::impl
