#include "cli/support/json.hpp"

#include <nlohmann/json.hpp>

namespace temper::impl::cli {

using Value = nlohmann::ordered_json;

Json::Json() : value_(std::make_unique<Value>()) {}
Json::Json(bool value) : value_(std::make_unique<Value>(value)) {}
Json::Json(int64_t value) : value_(std::make_unique<Value>(value)) {}
Json::Json(double value) : value_(std::make_unique<Value>(value)) {}
Json::Json(std::string_view text) : value_(std::make_unique<Value>(text)) {}
Json::Json(const Json& other) : value_(std::make_unique<Value>(*other.value_)) {}
Json::~Json() = default;

Json::Json(const NamedIntegers& values) : Json(object()) {
  for (const auto& [name, value] : values) set(name, value);
}

Json& Json::operator=(Json other) noexcept {
  value_.swap(other.value_);
  return *this;
}

Json Json::object(Members members) {
  Json result;
  *result.value_ = Value::object();
  result.set(members);
  return result;
}

Json Json::array() {
  Json result;
  *result.value_ = Value::array();
  return result;
}

void Json::set(std::string_view key, const Json& value) {
  (*value_)[std::string(key)] = *value.value_;
}

void Json::set(Members members) {
  for (const auto& [key, value] : members) set(key, value);
}

void Json::merge(const Json& object) { value_->update(*object.value_); }

void Json::push_back(const Json& value) { value_->push_back(*value.value_); }

std::string Json::dump() const {
  return value_->dump(2, ' ', /*ensure_ascii=*/true, Value::error_handler_t::replace);
}

}  // namespace temper::impl::cli
