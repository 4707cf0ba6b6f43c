#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <optional>

template <typename T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(ordered_json& json, const std::optional<T>& value) {
    json = value ? ordered_json(*value) : ordered_json();
  }
};

namespace temper::impl::cli {

using Json = nlohmann::ordered_json;

/// An array of `convert(item)` for each item.
template <typename Range, typename Convert = std::identity>
Json array_of(const Range& items, Convert convert = {}) {
  Json result = Json::array();
  for (const auto& item : items) result.push_back(convert(item));
  return result;
}

}  // namespace temper::impl::cli
