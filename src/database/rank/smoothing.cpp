#include "database/rank/smoothing.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace temper::impl {
namespace {

constexpr float kNeighboursShare = 0.25;
/// For a config whose every parameter has its largest value.
constexpr double kLargestHandicap = 0.1;
/// Only the most promising configs are worth finding the neighbours of.
constexpr size_t kShortlist = 192;

std::set<ConfigId> shortlist(const Evidence& evidence, std::span<const Member> voters) {
  std::set<ConfigId> configs;
  Ratings totals(evidence.config_count());
  for (const Member& member : voters) {
    const Ratings& ratings = *member.ratings;
    for (const auto [id, performance] : ratings) {
      totals[id] = {id, totals[id].performance + static_cast<float>(member.weight) * performance};
    }
    const size_t share = std::min(ratings.size(), kShortlist / voters.size());
    for (size_t i = 0; i < share; ++i) configs.insert(ratings[i].config);
  }
  const auto end = totals.begin() + static_cast<ptrdiff_t>(std::min(totals.size(), kShortlist));
  std::ranges::nth_element(totals, end, std::greater(), &Rating::performance);
  for (auto it = totals.begin(); it != end; ++it) configs.insert(it->config);
  return configs;
}

/// The values that each parameter takes, and the configs that lie next to one another.
class Space {
 public:
  Space(Evidence& evidence, const std::set<ConfigId>& promising) : evidence_(evidence) {
    for (const ConfigId id : promising) add_values_of(id);
    // A spread of the others shows the values that do badly.
    const size_t stride = (evidence.config_count() / kShortlist) | 1;
    for (ConfigId id = 0; id < evidence.config_count(); id += stride) add_values_of(id);
  }

  /// The known configs that differ by one step of one parameter.
  std::vector<ConfigId> neighbours_of(ConfigId id) const {
    std::vector<ConfigId> neighbours;
    Config config = evidence_.config(id);
    for (auto& [name, value] : config.parameters) {
      const std::set<int64_t>& values = values_.at(name);
      const auto own = values.find(value);
      for (const auto other :
           {own == values.begin() ? values.end() : std::prev(own), std::next(own)}) {
        if (other == values.end()) continue;
        value = *other;
        if (const auto found = evidence_.find(config)) neighbours.push_back(*found);
      }
      value = *own;
    }
    return neighbours;
  }

  /// From 0, with every parameter at its smallest, to 1.
  double size_of(ConfigId id) const {
    double sum = 0;
    double varying = 0;
    for (const auto& [name, value] : evidence_.config(id).parameters) {
      const std::set<int64_t>& values = values_.at(name);
      if (values.size() == 1) continue;
      sum += static_cast<double>(std::distance(values.begin(), values.find(value))) /
             static_cast<double>(values.size() - 1);
      ++varying;
    }
    return varying == 0 ? 0 : sum / varying;
  }

 private:
  void add_values_of(ConfigId id) {
    for (const auto& [name, value] : evidence_.config(id).parameters) values_[name].insert(value);
  }

  Evidence& evidence_;
  std::map<std::string, std::set<int64_t>> values_;
};

using Neighbourhoods = std::vector<std::pair<ConfigId, std::vector<ConfigId>>>;

/// A config off the shortlist gets nothing from its neighbours.
Ratings blend(const Ratings& ratings, const Neighbourhoods& neighbourhoods,
              std::vector<float>& by_config) {
  for (const auto [id, performance] : ratings) by_config[id] = performance;
  Ratings blended;
  for (const auto& [id, neighbours] : neighbourhoods) {
    if (by_config[id] == 0) continue;
    float sum = 0;
    float timed = 0;
    for (const ConfigId neighbour : neighbours) {
      sum += by_config[neighbour];
      timed += by_config[neighbour] > 0 ? 1 : 0;
    }
    const float around = timed > 0 ? sum / timed : by_config[id];
    blended.push_back({id, (1 - kNeighboursShare) * by_config[id] + kNeighboursShare * around});
  }
  std::ranges::stable_sort(blended, std::greater(), &Rating::performance);
  for (const Rating& rating : blended) by_config[rating.config] = 0;

  const ptrdiff_t shortlisted = std::ssize(blended);
  blended.reserve(ratings.size());
  for (const auto [id, performance] : ratings) {
    if (std::exchange(by_config[id], 0) > 0)
      blended.push_back({id, (1 - kNeighboursShare) * performance});
  }
  std::ranges::inplace_merge(blended, blended.begin() + shortlisted, std::greater(),
                             &Rating::performance);
  return blended;
}

}  // namespace

bool is_exhaustive(const Ratings& ratings) { return ratings.size() >= kExhaustive; }

Smoothed smooth(Evidence& evidence, std::span<const Member> voters) {
  const std::set<ConfigId> promising = shortlist(evidence, voters);
  const Space space(evidence, promising);

  Smoothed smoothed = {.handicaps = std::vector(evidence.config_count(), kLargestHandicap)};
  Neighbourhoods neighbourhoods;
  for (const ConfigId id : promising) {
    neighbourhoods.emplace_back(id, space.neighbours_of(id));
    smoothed.handicaps[id] *= space.size_of(id);
  }
  std::vector<float> by_config(evidence.config_count());
  for (const Member& member : voters) {
    smoothed.ratings.push_back(blend(*member.ratings, neighbourhoods, by_config));
  }
  return smoothed;
}

}  // namespace temper::impl
