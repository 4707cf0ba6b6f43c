#pragma once

#include <fmt/core.h>

#include <algorithm>

#include "families/family.hpp"

namespace temper::impl {

/// A parameter, tied to a member of the struct in which its family takes a config.
template <typename Values>
struct ParameterRow {
  std::string_view name;
  int64_t Values::*member;
  std::vector<int64_t> values;
  int64_t safe;
};

template <typename Values>
using ParameterTable = std::vector<ParameterRow<Values>>;

struct NoParameters {
  int64_t unused;
};

/// A Family as its own code states it, with configs as structs.
template <typename Values>
struct FamilyRules {
  std::string_view name;
  int64_t version = 1;
  ParameterTable<Values> parameters;
  bool (*solves)(const Problem&);
  decltype(Family::suits) suits = [](const Problem&, const Target&) { return true; };
  std::function<Planned(const Problem&, Values, const Target&)> plan;
  /// Without this, the safe config is the only one.
  std::function<std::vector<Values>(const Problem&, const Target&)> starting_points;
};

/// Never destroyed. Its plan refuses a config with a missing, unknown or disallowed parameter.
template <typename Values>
const Family& family_of(const FamilyRules<Values>& rules) {
  auto& family = *new Family{rules.name, rules.version, {}, rules.solves, rules.suits};
  for (const auto& row : rules.parameters)
    family.parameters.push_back({row.name, row.values, row.safe});
  family.plan = [&family, rules](const Problem& problem, const Config& config,
                                 const Target& target) -> Planned {
    Values values = {};
    for (const auto& row : rules.parameters) {
      const auto found = config.parameters.find(row.name);
      if (found == config.parameters.end()) return Refusal{fmt::format("{} is missing", row.name)};
      if (!std::ranges::binary_search(row.values, found->second)) {
        return Refusal{fmt::format("{} cannot be {}", row.name, found->second)};
      }
      values.*row.member = found->second;
    }
    if (config.parameters.size() > rules.parameters.size()) {
      for (const auto& [name, value] : config.parameters) {
        if (std::ranges::count(family.parameters, name, &Parameter::name) > 0) continue;
        return Refusal{fmt::format("{} has no parameter {}", family.name, name)};
      }
    }
    return rules.plan(problem, values, target);
  };
  family.starting_points = [&family, rules](const Problem& problem, const Target& target) {
    if (!rules.starting_points) return std::vector{safe_config(family)};
    std::vector<Config> configs;
    for (const Values& values : rules.starting_points(problem, target)) {
      NamedIntegers& named = configs.emplace_back(Config{std::string(rules.name)}).parameters;
      for (const auto& row : rules.parameters) named.emplace(row.name, values.*row.member);
    }
    return configs;
  };
  return family;
}

}  // namespace temper::impl
