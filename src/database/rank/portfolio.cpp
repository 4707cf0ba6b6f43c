#include "database/rank/portfolio.hpp"

#include <algorithm>
#include <limits>

namespace temper::impl {
namespace {

constexpr double kNotOnOffer = -std::numeric_limits<double>::infinity();

}  // namespace

Portfolio::Portfolio(std::vector<Member> members, size_t config_count)
    : members_(std::move(members)), served_(members_.size()), scores_(config_count, kNotOnOffer) {
  std::vector<double> sums(config_count);
  std::vector<double> weights(config_count);
  double total_weight = 0;
  double typical_sum = 0;
  std::vector<double> excluded(config_count);
  for (const auto& [ratings, weight, outliers, typical] : members_) {
    if (ratings->empty()) continue;
    total_weight += weight;
    typical_sum += weight * typical.value_or((*ratings)[ratings->size() / 2].performance);
    for (const ConfigId id : outliers) {
      if (std::ranges::count(*ratings, id, &Rating::config) == 0) excluded[id] += weight;
    }
    for (const auto [id, performance] : *ratings) {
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
  for (size_t i = 0; has_default_ && i < members_.size(); ++i) {
    for (const auto [id, performance] : *members_[i].ratings) {
      if (performance <= served_[i]) break;
      gains[id] += members_[i].weight * (performance - served_[i]);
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
  for (size_t i = 0; i < members_.size(); ++i) {
    const Ratings& ratings = *members_[i].ratings;
    const auto found = std::ranges::find(ratings, config, &Rating::config);
    if (found != ratings.end()) served_[i] = std::max(served_[i], found->performance);
  }
}

void Portfolio::exclude(ConfigId config) {
  if (config < scores_.size()) scores_[config] = kNotOnOffer;
}

}  // namespace temper::impl
