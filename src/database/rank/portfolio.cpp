#include "database/rank/portfolio.hpp"

#include <algorithm>
#include <limits>
#include <map>

namespace temper::impl {
namespace {

constexpr double kNotOnOffer = -std::numeric_limits<double>::infinity();

/// Only so many members of a group are corrected by the cost model, which bounds its calls.
constexpr size_t kModelledMembers = 4;

constexpr size_t kCrowd = 32;
/// From kCrowd members on, each gives only its share of these times, the nearest and fastest, which
/// bounds a look-up's time.
constexpr size_t kConfigsOfCrowd = 12'800;
constexpr size_t kFewestConfigs = 64;

}  // namespace

void Portfolio::add_members(Evidence& evidence, const std::vector<Submission*>& sources) {
  // A model weighs the same, however many times it was submitted.
  std::map<std::string_view, double> submissions;
  for (const Submission* source : sources) ++submissions[source->model];
  const size_t most = sources.size() < kCrowd
                          ? SIZE_MAX
                          : std::max(kConfigsOfCrowd / sources.size(), kFewestConfigs);
  size_t modelled = 0;
  for (const Submission* source : sources) {
    const bool is_modelled = evidence.query().cost && modelled++ < kModelledMembers;
    const Sample& nearest = *std::ranges::find(source->samples, true, &Sample::in_class);
    Member member = {is_modelled ? rate(evidence, source->samples)
                                 : rate_by_times(evidence, source->samples, most),
                     evidence.thoroughness(*source) / submissions[source->model],
                     evidence.disbelieved_of(nearest)};
    if (member.ratings.empty()) continue;
    const std::span timings = nearest.task->timings;
    member.typical =
        !is_modelled && timings.size() > most
            ? timings[count_impossible(timings)].seconds / timings[timings.size() / 2].seconds
            : member.ratings[member.ratings.size() / 2].performance;
    members_.push_back(std::move(member));
  }
}

Portfolio::Portfolio(Evidence& evidence, const std::vector<Submission*>& sources) {
  add_members(evidence, sources);
  const size_t config_count = evidence.config_count();
  scores_.assign(config_count, kNotOnOffer);
  std::vector<double> sums(config_count);
  std::vector<double> weights(config_count);
  double total_weight = 0;
  double typical_sum = 0;
  std::vector<double> excluded(config_count);
  for (const auto& [ratings, weight, outliers, typical, served] : members_) {
    total_weight += weight;
    typical_sum += weight * typical;
    for (const ConfigId id : outliers) {
      if (std::ranges::count(ratings, id, &Rating::config) == 0) excluded[id] += weight;
    }
    for (const auto [id, performance] : ratings) {
      sums[id] += weight * performance;
      weights[id] += weight;
      scores_[id] = 0;
    }
  }
  for (size_t id = 0; id < config_count; ++id) {
    if (scores_[id] == kNotOnOffer) continue;
    // Where a config was not timed, take it for a little worse than a typical one.
    const double untimed = 0.9 * std::min(typical_sum / total_weight, sums[id] / weights[id]);
    const double counted = total_weight - excluded[id];
    scores_[id] = (sums[id] + untimed * (counted - weights[id])) / counted;
  }
}

std::optional<ConfigId> Portfolio::next() {
  std::vector<double> gains(scores_.size());
  for (const Member& member : members_) {
    for (const auto [id, performance] : member.ratings) {
      if (!has_default_ || performance <= member.served) break;
      gains[id] += member.weight * (performance - member.served);
    }
  }
  std::optional<ConfigId> best;
  for (ConfigId id = 0; id < scores_.size(); ++id) {
    if (scores_[id] == kNotOnOffer) continue;
    if (!best || std::pair(gains[id], scores_[id]) > std::pair(gains[*best], scores_[*best])) {
      best = id;
    }
  }
  if (best) exclude(*best);
  return best;
}

void Portfolio::choose(ConfigId config) {
  has_default_ = true;
  exclude(config);
  for (Member& member : members_) {
    const auto found = std::ranges::find(member.ratings, config, &Rating::config);
    if (found != member.ratings.end()) member.served = std::max(member.served, found->performance);
  }
}

void Portfolio::exclude(ConfigId config) {
  if (config < scores_.size()) scores_[config] = kNotOnOffer;
}

}  // namespace temper::impl
