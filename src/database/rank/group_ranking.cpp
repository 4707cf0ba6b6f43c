#include "database/rank/group_ranking.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "database/rank/smoothing.hpp"

namespace temper::impl {
namespace {

/// Only so many members of a group are corrected by the cost model, which bounds its calls.
constexpr size_t kModelledMembers = 4;

/// Among this many voters, the luck of each averages out.
constexpr size_t kCrowd = 32;
/// In a crowd each device gives only its share of these times, the nearest and fastest, which
/// bounds a look-up's time.
constexpr size_t kConfigsOfCrowd = 12'800;
constexpr size_t kFewestConfigs = 64;

}  // namespace

GroupRanking::GroupRanking(Evidence& evidence, const std::vector<Source*>& members,
                           const Identity& identity, Level level)
    : evidence_(evidence) {
  add_voters(members, kModelledMembers);
  handicaps_.resize(evidence.config_count());
  if (evidence.query().cost || members.size() >= kCrowd ||
      std::ranges::none_of(ratings_, is_exhaustive)) {
    return;
  }

  // A group of one or two cannot tell near ties from chance. The devices outside it have, all
  // together, one member's say; or half of it, where the members share the device's architecture.
  add_outsiders(members, identity.type, level == Level::architecture ? 0.5 : 1);
  handicaps_.resize(evidence.config_count());
  if (members_.size() == 1) return;
  Smoothed smoothed = smooth(evidence, members_);
  std::ranges::move(smoothed.ratings, ratings_.begin());
  handicaps_ = std::move(smoothed.handicaps);
}

void GroupRanking::add_voters(const std::vector<Source*>& sources, size_t modelled) {
  // A model has one say, however many times it was submitted.
  std::map<std::string_view, double> submissions;
  for (const Source* source : sources) ++submissions[source->model];
  const size_t most = sources.size() < kCrowd
                          ? SIZE_MAX
                          : std::max(kConfigsOfCrowd / sources.size(), kFewestConfigs);
  for (const Source* source : sources) {
    const bool is_modelled = evidence_.query().cost && members_.size() < modelled;
    ratings_.push_back(is_modelled ? rate(evidence_, source->samples)
                                   : rate_by_times(evidence_, source->samples, most));
    const Sample& nearest = *std::ranges::find(source->samples, true, &Sample::in_class);
    Member member = {.ratings = &ratings_.back(),
                     .weight = evidence_.thoroughness(*source) / submissions[source->model],
                     .outliers = evidence_.disbelieved_of(nearest)};
    if (const std::span timings = nearest.task->timings; !is_modelled && timings.size() > most) {
      member.typical_performance =
          timings[count_impossible(timings)].seconds / timings[timings.size() / 2].seconds;
    }
    members_.push_back(std::move(member));
  }
}

void GroupRanking::add_outsiders(const std::vector<Source*>& members, DeviceType type,
                                 double weight) {
  std::set<std::string_view> models;
  for (const Source* member : members) models.insert(member->model);
  std::vector<Source*> outsiders;
  for (Source& source : evidence_.sources()) {
    if (source.file->identity.type == type && evidence_.thoroughness(source) > 0 &&
        !models.contains(source.model)) {
      outsiders.push_back(&source);
    }
  }
  add_voters(outsiders, 0);

  const std::span added = std::span(members_).last(outsiders.size());
  double total = 0;
  for (const Member& member : added) total += member.weight;
  for (Member& member : added) {
    member.weight *= weight / std::max(total, 1.0);
    member.nominates = false;
  }
}

}  // namespace temper::impl
