#include "database/store/json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "core/text.hpp"
#include "os/files.hpp"

namespace temper::impl {
namespace {

std::string excerpt(std::string_view text, size_t length) {
  return printable(text.substr(0, length)) + (text.size() > length ? "..." : "");
}

}  // namespace

bool JsonValue::is_text() const { return value_->is_string(); }
bool JsonValue::is_number() const { return value_->is_number(); }
bool JsonValue::is_array() const { return value_->is_array(); }
bool JsonValue::is_boolean() const { return value_->is_boolean(); }

const std::string& JsonValue::text() const {
  if (!is_text()) reject_as_not("a string");
  return value_->get_ref<const std::string&>();
}

double JsonValue::number() const {
  if (!is_number()) reject_as_not("a number");
  return value_->get<double>();
}

int64_t JsonValue::integer() const {
  const bool whole =
      value_->is_number_unsigned()
          ? value_->get<uint64_t>() <= INT64_MAX
          : value_->is_number_integer() ||
                (is_number() && std::abs(number()) < 0x1p53 && number() == std::trunc(number()));
  if (!whole) reject_as_not("a whole number");
  return value_->get<int64_t>();
}

bool JsonValue::boolean() const {
  if (!is_boolean()) reject_as_not("true or false");
  return value_->get<bool>();
}

NamedIntegers JsonValue::named_integers() const {
  NamedIntegers values;
  for (const JsonValue& member : members()) {
    values.emplace_hint(values.end(), member.name(), member.integer());
  }
  return values;
}

std::vector<JsonValue> JsonValue::items() const {
  if (!is_array()) reject_as_not("an array");
  std::vector<JsonValue> result;
  result.reserve(value_->size());
  for (const nlohmann::json& item : *value_) result.emplace_back(item, name_);
  return result;
}

std::vector<JsonValue> JsonValue::members() const {
  if (!value_->is_object()) reject_as_not("an object");
  std::vector<JsonValue> result;
  result.reserve(value_->size());
  for (auto it = value_->begin(); it != value_->end(); ++it) result.emplace_back(*it, it.key());
  return result;
}

std::string JsonValue::dump() const { return value_->dump(); }

bool JsonValue::has(std::string_view key) const {
  const auto found = value_->find(key);
  return found != value_->end() && !found->is_null();
}

JsonValue JsonValue::operator[](std::string_view key) const {
  if (!value_->is_object()) reject_as_not("an object");
  const auto found = value_->find(key);
  if (found == value_->end()) reject("\"{}\" is missing from {}", key, excerpt(dump(), 60));
  return {*found, found.key()};
}

std::string JsonValue::text_or(std::string_view key, std::string_view otherwise) const {
  return has(key) ? (*this)[key].text() : std::string(otherwise);
}

int64_t JsonValue::integer_or(std::string_view key, int64_t otherwise) const {
  return has(key) ? (*this)[key].integer() : otherwise;
}

UnknownFields JsonValue::members_other_than(std::initializer_list<std::string_view> known) const {
  UnknownFields others;
  for (const JsonValue& member : members()) {
    if (std::ranges::count(known, member.name()) == 0) others.emplace(member.name(), member.dump());
  }
  return others;
}

void JsonValue::allow_only(std::initializer_list<std::string_view> known) const {
  for (const JsonValue& member : members()) {
    if (std::ranges::count(known, member.name()) == 0) {
      reject("\"{}\" is not one of {}", excerpt(member.name(), 60), fmt::join(known, ", "));
    }
  }
}

void JsonValue::require_format(std::string_view format) const {
  if (text_or("format") != format) reject("it lacks \"format\": \"{}\"", format);
  const int64_t version = (*this)["version"].integer();
  if (version > 1) reject("it has format version {}, which needs a newer Temper", version);
  if (version < 1) (*this)["version"].reject_as_not("1");
}

void JsonValue::reject_as_not(std::string_view expected) const {
  reject("{} holds {} where {} is needed",
         name_.empty() ? "the document" : '"' + excerpt(name_, 60) + '"', excerpt(dump(), 60),
         expected);
}

JsonDocument::JsonDocument(std::string_view text) {
  require_within_json_limits(text);
  try {
    root_ = std::make_shared<nlohmann::json>(nlohmann::json::parse(text));
  } catch (const nlohmann::json::exception& error) {
    const std::string_view message = error.what();
    reject("it is not JSON in UTF-8: {}", excerpt(message.substr(message.find("] ") + 2), 200));
  }
}

// The parser's own way to watch its progress, a callback, takes quadratic time on long arrays.
void require_within_json_limits(std::string_view text) {
  if (std::ssize(text) > kMaxJsonBytes) {
    reject("it is larger than the limit of {} MiB", kMaxJsonBytes / kMiB);
  }
  int depth = 0;
  int64_t values = 1;
  bool in_string = false;
  for (const char *at = text.data(), *end = at + text.size(); at < end; ++at) {
    const char c = *at;
    if (c == '"') {
      in_string = !in_string;
    } else if (in_string) {
      if (c == '\\' && at + 1 < end) ++at;
    } else if (c == ']' || c == '}') {
      depth = std::max(depth - 1, 0);
    } else if (c == '[' || c == '{' || c == ',') {
      if (c != ',' && ++depth > kMaxJsonDepth) {
        reject("it nests deeper than the limit of {}", kMaxJsonDepth);
      }
      if (++values > kMaxJsonValues)
        reject("it has more than the limit of {} values", kMaxJsonValues);
    }
  }
}

std::string read_json_file(const std::string& path, int64_t most_bytes) {
  return File::open(path, OpenMode::read).read(most_bytes);
}

std::string as_utf8(std::string_view text) { return JsonDocument(json_string(text)).root().text(); }

std::string json_string(std::string_view text) {
  // A large file has millions of names, nearly all of which need no escape.
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(text, is_plain)) return std::string(1, '"').append(text).append(1, '"');
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace temper::impl
