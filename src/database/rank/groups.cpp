#include "database/rank/groups.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace temper::impl {
namespace {

template <typename Test>
Group select(Evidence& evidence, std::string name, Test is_member) {
  Group group = {.name = std::move(name)};
  for (Submission& source : evidence.sources()) {
    if (is_member(source.file->identity)) group.sources.push_back(&source);
  }
  return group;
}

bool same_make(const Identity& a, const Identity& b) {
  return a.vendor == b.vendor && a.type == b.type;
}

/// Whether the runtimes are the same, or may be.
bool same_runtime(const Identity& a, const Identity& b) {
  return a.runtime == b.runtime || a.runtime == kUnknown || b.runtime == kUnknown;
}

Group architecture_group(Evidence& evidence, const Identity& identity) {
  if (identity.architecture == kUnknown) return {.name = "an unknown architecture"};
  return select(evidence, identity.architecture, [&](const Identity& other) {
    return same_make(identity, other) && other.architecture == identity.architecture;
  });
}

Group neighbour_group(Evidence& evidence, const Identity& identity) {
  // Prefer an architecture that can answer, then the nearer, then the older.
  const auto rank = [&](const Submission* source) {
    const double position = source->file->identity.position;
    return std::tuple(evidence.thoroughness(*source) == 0, std::abs(position - identity.position),
                      position);
  };
  const Group lineage = select(evidence, "", [&](const Identity& other) {
    return same_make(identity, other) && !identity.lineage.empty() &&
           other.lineage == identity.lineage && other.architecture != identity.architecture;
  });
  if (lineage.sources.empty()) return {.name = "any other architecture of its lineage"};
  return architecture_group(evidence, std::ranges::min(lineage.sources, {}, rank)->file->identity);
}

/// A cost model knows more about a device than one other vendor's records do.
bool may_cross_vendors(Evidence& evidence, const Identity& identity) {
  std::set<std::string_view> vendors;
  for (const Submission& source : evidence.sources()) {
    const Identity& other = source.file->identity;
    if (other.type == identity.type && other.vendor != kUnknown &&
        evidence.thoroughness(source) > 0) {
      vendors.insert(other.vendor);
    }
  }
  return !evidence.query().cost || vendors.size() >= 2;
}

}  // namespace

Group group_at(Level level, Evidence& evidence, const Identity& identity) {
  const std::string type = std::string(name_of(identity.type)) + "s";
  switch (level) {
    case Level::device: {
      const std::string model = model_key(identity, evidence.query().device.limits);
      Group group = {.name = identity.model};
      for (Submission& source : evidence.sources()) {
        if (source.model == model) group.sources.push_back(&source);
      }
      return group;
    }
    case Level::architecture: return architecture_group(evidence, identity);
    case Level::neighbour: return neighbour_group(evidence, identity);
    case Level::vendor:
      if (identity.vendor == kUnknown) return {.name = "an unknown vendor"};
      return select(evidence, identity.vendor + " " + type,
                    [&](const Identity& other) { return same_make(identity, other); });
    default:
      if (!may_cross_vendors(evidence, identity)) return {.name = "two vendors' " + type};
      return select(evidence, level == Level::type ? "all " + type : "all devices",
                    [&](const Identity& other) {
                      return level == Level::global || other.type == identity.type;
                    });
  }
}

std::pair<Group, Group> split_by_runtime(const Group& group, const Identity& identity) {
  Group native = {.name = group.name};
  Group foreign = {.name = group.name + " under another runtime"};
  for (Submission* source : group.sources) {
    (same_runtime(source->file->identity, identity) ? native : foreign).sources.push_back(source);
  }
  return {native, foreign};
}

std::vector<std::vector<Submission*>> tiers_of(const std::vector<Submission*>& sources) {
  std::vector<std::vector<Submission*>> tiers(2);
  for (Submission* source : sources) tiers[source->file->origin.shipped ? 1 : 0].push_back(source);
  std::erase_if(tiers, [](const auto& tier) { return tier.empty(); });
  return tiers;
}

std::vector<Sample> samples_of(const std::vector<Submission*>& sources) {
  std::vector<Sample> samples;
  for (const Submission* source : sources) {
    samples.insert(samples.end(), source->samples.begin(), source->samples.end());
  }
  std::ranges::stable_sort(samples, [](const Sample& a, const Sample& b) {
    return a.distance != b.distance ? a.distance < b.distance : a.task->time > b.task->time;
  });
  return samples;
}

}  // namespace temper::impl
