#include "database/electorate.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "database/smoothing.hpp"

namespace temper::impl {
namespace {

/// Only so many members of a group are corrected by the cost model, which bounds its calls.
constexpr size_t kModelledMembers = 4;

}  // namespace

Electorate::Electorate(Evidence& evidence, const std::vector<Source*>& members,
                       const Identity& identity, Level level)
    : evidence_(evidence) {
  add_voters(members, kModelledMembers);
  handicaps_.resize(evidence.config_count());
  if (evidence.query().cost || std::ranges::none_of(ratings_, is_exhaustive)) return;

  // A group of one or two cannot tell near ties from chance. The devices outside it have, all
  // together, one member's say; or half of it, where the members share the device's architecture.
  add_outsiders(members, identity.type, level == Level::architecture ? 0.5 : 1);
  handicaps_.resize(evidence.config_count());
  if (voters_.size() == 1) return;
  Smoothed smoothed = smooth(evidence, voters_);
  std::ranges::move(smoothed.ratings, ratings_.begin());
  handicaps_ = std::move(smoothed.handicaps);
}

void Electorate::add_voters(const std::vector<Source*>& sources, size_t modelled) {
  // A model has one say, however many times it was submitted.
  std::map<std::string_view, double> submissions;
  for (const Source* source : sources) ++submissions[source->model];
  for (const Source* source : sources) {
    ratings_.push_back(voters_.size() < modelled ? rate(evidence_, source->samples)
                                                 : rate_by_times(evidence_, source->samples));
    voters_.push_back(
        {&ratings_.back(), evidence_.thoroughness(*source) / submissions[source->model]});
  }
}

void Electorate::add_outsiders(const std::vector<Source*>& members, DeviceType type,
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

  const std::span added = std::span(voters_).last(outsiders.size());
  double total = 0;
  for (const Voter& voter : added) total += voter.weight;
  for (Voter& voter : added)
    voter = {voter.ratings, voter.weight * weight / std::max(total, 1.0), false};
}

}  // namespace temper::impl
