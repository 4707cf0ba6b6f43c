#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "core/arithmetic.hpp"
#include "core/config.hpp"

namespace temper::impl {

constexpr int64_t kMaxJsonBytes = 128 * kMiB;
constexpr int64_t kMaxJsonValues = 16'000'000;
constexpr int kMaxJsonDepth = 64;

/// For the files that people type: overrides and identity rules.
constexpr int64_t kMaxTypedFileBytes = 4 * kMiB;

/// Members that a reader does not know, each as JSON text, kept so that they can be written back.
using UnknownFields = std::map<std::string, std::string>;

/// A value inside a JsonDocument. Asking for what it is not rejects the input, naming the member.
class JsonValue {
 public:
  JsonValue(const nlohmann::json& value, std::string_view name) : value_(&value), name_(name) {}

  /// The member's key; for an item of an array, the array's.
  std::string_view name() const { return name_; }

  bool is_text() const;
  bool is_number() const;
  bool is_array() const;
  bool is_boolean() const;

  const std::string& text() const;
  double number() const;
  int64_t integer() const;
  bool boolean() const;
  NamedIntegers named_integers() const;
  std::vector<JsonValue> items() const;
  std::vector<JsonValue> items_or_itself() const {
    return is_array() ? items() : std::vector{*this};
  }
  std::vector<JsonValue> members() const;
  std::string dump() const;

  /// Whether this is an object with such a member, other than null.
  bool has(std::string_view key) const;
  JsonValue operator[](std::string_view key) const;
  std::string text_or(std::string_view key, std::string_view otherwise = "") const;
  int64_t integer_or(std::string_view key, int64_t otherwise) const;

  UnknownFields members_other_than(std::initializer_list<std::string_view> known) const;

  /// For files that people type, where a stray member is most likely a misspelt one.
  void allow_only(std::initializer_list<std::string_view> known) const;

  /// Requires the members "format": `format` and "version": 1.
  void require_format(std::string_view format) const;

  [[noreturn]] void reject_as_not(std::string_view expected) const;

 private:
  const nlohmann::json* value_;
  std::string_view name_;
};

class JsonDocument {
 public:
  /// Rejects text that is not JSON, or that is beyond the limits.
  explicit JsonDocument(std::string_view text);
  JsonValue root() const { return {*root_, ""}; }

 private:
  std::shared_ptr<const nlohmann::json> root_;
};

/// Rejects text with too many bytes or values, or that nests too deep, without parsing it.
void require_within_json_limits(std::string_view text);

/// A regular file's text. Refuses an oversized one without reading it.
std::string read_json_file(const std::string& path, int64_t most_bytes = kMaxJsonBytes);

/// As it comes back from a file: with U+FFFD for bytes that are not UTF-8.
std::string as_utf8(std::string_view text);

/// As a JSON string, with U+FFFD for bytes that are not UTF-8.
std::string json_string(std::string_view text);

}  // namespace temper::impl
