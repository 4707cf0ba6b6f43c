#include "tune/search.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <utility>

#include "database/store/index.hpp"

namespace temper::impl {
namespace {

/// These bound the cost of a ranking, which keeps the device waiting.
constexpr size_t kFastestObserved = 40;
constexpr size_t kLatestObserved = 24;
constexpr size_t kMostCandidates = 600;

constexpr size_t kCentres = 3;
/// What another problem's best config is expected to gain, if the cost model does not object.
constexpr double kProvenGain = 0.03;
constexpr double kProvenModelledShare = 0.8;
/// The cost model errs, but not by this factor.
constexpr double kHopeless = 4;

ptrdiff_t index_in(const Parameter& parameter, const Config& config) {
  const int64_t value = config.parameters.find(parameter.name)->second;
  return std::ranges::lower_bound(parameter.values, value) - parameter.values.begin();
}

}  // namespace

Search::Entry* Search::entry_for(const Config& config, bool even_if_twin) {
  const auto [known, is_new] = by_config_.try_emplace(hash_of(config));
  if (known->second != nullptr || (!is_new && !even_if_twin)) return known->second;

  const auto family = std::ranges::find(space_.families, config.family, &Family::name);
  if (family == space_.families.end()) return nullptr;
  std::optional<Forecast> forecast = space_.forecast(config);
  if (!forecast || (!fingerprints_.insert(forecast->fingerprint).second && !even_if_twin)) {
    return nullptr;
  }
  Point point = {.family = static_cast<int>(family - space_.families.begin())};
  for (const Parameter& parameter : (*family)->parameters) {
    const auto steps = static_cast<float>(std::max<size_t>(parameter.values.size() - 1, 1));
    point.position.push_back(static_cast<float>(index_in(parameter, config)) / steps);
  }
  entries_.push_back({config, std::move(*forecast), std::move(point)});
  return known->second = &entries_.back();
}

void Search::offer(const Config& config, Merit merit) {
  Entry* entry = entry_for(config, merit == Merit::required);
  if (entry == nullptr || entry->state != State::candidate) return;
  if (!std::exchange(entry->listed, true)) candidates_.push_back(entry);
  if (entry->merit >= merit) return;
  if (merit == Merit::required) required_.push_back(entry);
  entry->merit = merit;
  ++changes_;
}

void Search::forbid(const Config& config) {
  Entry* entry = entry_for(config, true);
  if (entry == nullptr) return;
  std::erase(tried_, entry);
  entry->state = State::forbidden;
}

void Search::offer_neighbours(const Entry& centre) {
  const std::vector<Parameter>& parameters = space_.families[centre.point.family]->parameters;
  Config config = centre.config;
  const auto for_each_move = [&](const Parameter& parameter, const auto& visit) {
    const ptrdiff_t from = index_in(parameter, centre.config);
    int64_t& value = config.parameters.find(parameter.name)->second;
    for (ptrdiff_t to = 0; to < std::ssize(parameter.values); ++to) {
      value = parameter.values[to];
      if (to != from) visit(std::abs(to - from));
    }
    value = parameter.values[from];
  };
  // Values such as 32, 48, 64 make a doubling two steps.
  constexpr ptrdiff_t kLongestPairedMove = 2;
  for (size_t first = 0; first < parameters.size(); ++first) {
    for_each_move(parameters[first], [&](ptrdiff_t steps) {
      offer(config);
      for (size_t second = 0; second < first && steps <= kLongestPairedMove; ++second) {
        for_each_move(parameters[second], [&](ptrdiff_t other_steps) {
          if (other_steps <= kLongestPairedMove) offer(config);
        });
      }
    });
  }
}

void Search::take(const Config& config) {
  Entry* entry = entry_for(config, true);
  if (entry == nullptr || entry->state != State::candidate) return;
  entry->state = State::taken;
  tried_.push_back(entry);
  ++changes_;
}

void Search::observe(const Config& config, std::optional<double> seconds) {
  take(config);
  Entry* entry = entry_for(config, true);
  if (entry == nullptr) return;
  if (entry->state == State::taken) ++fruitless_;
  constexpr double kRealGain = 1.02;
  if (seconds && *seconds * kRealGain < milestone_) {
    milestone_ = *seconds;
    fruitless_ = 0;
  }
  entry->state = seconds ? State::timed : State::failed;
  entry->seconds = seconds.value_or(std::numeric_limits<double>::infinity());
  must_rank_ |= entry->seconds < fastest_;
  ++changes_;
}

double Search::credibility() const {
  constexpr double kPatience = 25;
  const double doubt = 1 + static_cast<double>(fruitless_) / kPatience;
  return 1 / (doubt * doubt);
}

void Search::rank() {
  std::vector<Entry*> measured;
  std::vector<const Point*> pending;
  for (Entry* entry : tried_) {
    if (entry->state == State::taken) {
      pending.push_back(&entry->point);
    } else {
      measured.push_back(entry);
    }
  }
  const std::vector<Entry*> latest(
      measured.end() - static_cast<ptrdiff_t>(std::min(measured.size(), kLatestObserved)),
      measured.end());
  std::ranges::stable_sort(measured, {}, &Entry::seconds);
  measured.resize(std::min(measured.size(), kFastestObserved));
  for (Entry* entry : latest) {
    if (std::ranges::count(measured, entry) == 0) measured.push_back(entry);
  }
  const Entry* leader =
      !measured.empty() && measured.front()->state == State::timed ? measured.front() : nullptr;
  fastest_ = leader != nullptr ? leader->seconds : std::numeric_limits<double>::max();

  for (size_t i = 0; i < std::min(measured.size(), kCentres); ++i) {
    if (measured[i]->state == State::timed && !std::exchange(measured[i]->expanded, true)) {
      offer_neighbours(*measured[i]);
    }
  }

  double least_modelled = std::numeric_limits<double>::max();
  for (const Entry& entry : entries_)
    least_modelled = std::min(least_modelled, entry.forecast.seconds);
  for (Entry& entry : entries_) entry.point.modelled = least_modelled / entry.forecast.seconds;
  const double leader_modelled = leader != nullptr ? leader->point.modelled : 1;
  std::erase_if(candidates_, [&](Entry* entry) {
    entry->listed = false;
    return entry->state != State::candidate || entry->point.modelled * kHopeless < leader_modelled;
  });

  std::vector<Observation> observations;
  observations.reserve(measured.size());
  // How badly a bad config does says little about the good ones.
  constexpr double kLowestSpeed = 0.6;
  for (const Entry* entry : measured) {
    observations.push_back({&entry->point, std::max(fastest_ / entry->seconds, kLowestSpeed)});
  }
  const Surrogate surrogate(observations, pending);
  for (Entry* entry : candidates_) {
    entry->gain = surrogate.expected_gain(entry->point);
    if (entry->merit == Merit::proven &&
        entry->point.modelled > kProvenModelledShare * leader_modelled) {
      entry->gain += kProvenGain;
    }
  }
  std::ranges::stable_sort(candidates_, std::greater(), &Entry::gain);
  candidates_.resize(std::min(candidates_.size(), kMostCandidates));
  for (Entry* entry : candidates_) entry->listed = true;
  changes_ = 0;
  must_rank_ = false;
}

std::optional<Search::Proposal> Search::propose(
    const std::function<bool(const Forecast&)>& admits) {
  const auto is_open = [&](const Entry* entry) {
    return entry->state == State::candidate && (!admits || admits(entry->forecast));
  };
  if (const auto found = std::ranges::find_if(required_, is_open); found != required_.end()) {
    return Proposal{&(*found)->config, &(*found)->forecast, 1};
  }
  // The more has been tried, the less one more trial changes the ranking.
  if (must_rank_ || changes_ > tried_.size() / 12) rank();
  const auto found = std::ranges::find_if(candidates_, is_open);
  if (found == candidates_.end()) return std::nullopt;
  return Proposal{&(*found)->config, &(*found)->forecast, (*found)->gain};
}

}  // namespace temper::impl
