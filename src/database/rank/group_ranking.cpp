#include "database/rank/group_ranking.hpp"

#include <algorithm>
#include <map>

namespace temper::impl {
namespace {

/// Only so many members of a group are corrected by the cost model, which bounds its calls.
constexpr size_t kModelledMembers = 4;

constexpr size_t kCrowd = 32;
/// From kCrowd members on, each gives only its share of these times, the nearest and fastest, which
/// bounds a look-up's time.
constexpr size_t kConfigsOfCrowd = 12'800;
constexpr size_t kFewestConfigs = 64;

}  // namespace

GroupRanking::GroupRanking(Evidence& evidence, const std::vector<Submission*>& sources)
    : evidence_(evidence) {
  // A model has one say, however many times it was submitted.
  std::map<std::string_view, double> submissions;
  for (const Submission* source : sources) ++submissions[source->model];
  const size_t most = sources.size() < kCrowd
                          ? SIZE_MAX
                          : std::max(kConfigsOfCrowd / sources.size(), kFewestConfigs);
  for (const Submission* source : sources) {
    const bool is_modelled = evidence_.query().cost && members_.size() < kModelledMembers;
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

}  // namespace temper::impl
