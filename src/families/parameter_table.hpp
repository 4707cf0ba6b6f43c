#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include "families/family.hpp"

namespace temper::impl {

/// A family's parameters, stated once: ties each name to a member of the family's own struct.
template <typename Values>
class ParameterTable {
 public:
  struct Row {
    std::string_view name;
    int64_t Values::*member;
    std::vector<int64_t> values;
    int64_t safe;
  };

  ParameterTable(std::string_view family, std::vector<Row> rows)
      : family_(family), rows_(std::move(rows)) {}

  std::string_view family() const { return family_; }

  std::vector<Parameter> parameters() const {
    std::vector<Parameter> result;
    result.reserve(rows_.size());
    for (const Row& row : rows_) result.push_back({row.name, row.values, row.safe});
    return result;
  }

  /// Fills `values`, or refuses a config with a missing, unknown or disallowed parameter.
  std::optional<Refusal> read(const Config& config, Values& values) const {
    for (const Row& row : rows_) {
      const auto found = config.parameters.find(row.name);
      if (found == config.parameters.end()) return Refusal{fmt::format("{} is missing", row.name)};
      if (!std::ranges::binary_search(row.values, found->second)) {
        return Refusal{fmt::format("{} cannot be {}", row.name, found->second)};
      }
      values.*row.member = found->second;
    }
    if (config.parameters.size() == rows_.size()) return std::nullopt;
    const auto unknown = std::ranges::find_if(config.parameters, [&](const auto& parameter) {
      return std::ranges::count(rows_, parameter.first, &Row::name) == 0;
    });
    return Refusal{fmt::format("{} has no parameter {}", family_, unknown->first)};
  }

  Config write(const Values& values) const {
    Config config = {.family = std::string(family_)};
    for (const Row& row : rows_) config.parameters.emplace(row.name, values.*row.member);
    return config;
  }

 private:
  std::string_view family_;
  std::vector<Row> rows_;
};

}  // namespace temper::impl
