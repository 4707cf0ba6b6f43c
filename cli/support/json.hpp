#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "core/config.hpp"

namespace temper::impl::cli {

/// A JSON value to print. It spares each subcommand from compiling nlohmann/json.hpp.
class Json {
 public:
  using Members = std::initializer_list<std::pair<std::string_view, Json>>;

  Json();  ///< null.
  Json(bool value);
  Json(int64_t value);
  Json(double value);  ///< null unless finite.
  Json(std::string_view text);
  Json(const std::string& text) : Json(std::string_view(text)) {}
  Json(const char* text) : Json(std::string_view(text)) {}
  Json(const NamedIntegers& values);

  template <typename Integer, typename = std::enable_if_t<std::is_integral_v<Integer>>>
  Json(Integer value) : Json(static_cast<int64_t>(value)) {}

  template <typename T>
  Json(const std::optional<T>& value) : Json(value ? Json(*value) : Json()) {}

  Json(const Json& other);
  Json& operator=(Json other) noexcept;
  ~Json();

  static Json object(Members members = {});
  static Json array();

  /// An array of `convert(item)` for each item.
  template <typename Range, typename Convert = std::identity>
  static Json array(const Range& items, Convert convert = {}) {
    Json result = array();
    for (const auto& item : items) result.push_back(convert(item));
    return result;
  }

  void set(std::string_view key, const Json& value);
  void set(Members members);
  void merge(const Json& object);
  void push_back(const Json& value);

  std::string dump() const;

 private:
  std::unique_ptr<nlohmann::ordered_json> value_;
};

}  // namespace temper::impl::cli
