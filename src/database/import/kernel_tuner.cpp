#include <iterator>
#include <map>

#include "core/error.hpp"
#include "core/text.hpp"
#include "database/import/formats.hpp"

namespace temper::impl {
namespace {

constexpr double kSecondsPerMillisecond = 1e-3;

/// What a cache's header says of its parameters.
struct Parameters {
  size_t count = 0;
  std::map<std::string_view, size_t> positions;  ///< In an entry's key, of those that configs hold.
  std::string variant;
};

/// The parameter's value, if it has only one and that is no whole number.
std::optional<std::string> fixed_setting(const JsonValue& root, std::string_view name) {
  if (!root.has("tune_params") || !root["tune_params"].has(name)) return std::nullopt;
  const JsonValue values = root["tune_params"][name];
  if (!values.is_array() || values.items().size() != 1) return std::nullopt;
  const JsonValue value = values.items().front();
  std::string text = value.is_text() ? value.text() : value.dump();
  if (parse_parameter(text)) return std::nullopt;
  return text;
}

/// A config holds only whole numbers. Another value that is the same throughout, such as the name
/// of a type, goes into the variant, so that runs with different ones are not compared.
Parameters read_header(const JsonValue& root) {
  Parameters parameters;
  for (const JsonValue& name : root["tune_params_keys"].items()) {
    parameters.positions.emplace(short_name(name), parameters.count++);
  }
  for (auto at = parameters.positions.begin(); at != parameters.positions.end();) {
    const std::optional<std::string> setting = fixed_setting(root, at->first);
    if (setting && *setting != "{}" && *setting != "[]" && *setting != "null") {
      parameters.variant +=
          fmt::format("{}{}={}", parameters.variant.empty() ? "" : " ", at->first, *setting);
    }
    at = setting ? parameters.positions.erase(at) : std::next(at);
  }
  return parameters;
}

/// A key is the parameters' values with commas between them. A value that is a tuple or a list has
/// commas of its own.
std::vector<std::string_view> split_key(std::string_view key) {
  std::vector<std::string_view> values;
  size_t start = 0;
  int64_t depth = 0;
  for (size_t i = 0; i < key.size(); ++i) {
    if (key[i] == '(' || key[i] == '[' || key[i] == '{') ++depth;
    if (key[i] == ')' || key[i] == ']' || key[i] == '}') --depth;
    if (key[i] != ',' || depth != 0) continue;
    values.push_back(key.substr(start, i - start));
    start = i + 1;
  }
  values.push_back(key.substr(start));
  return values;
}

NamedIntegers read_config(const JsonValue& entry, const Parameters& parameters) {
  const std::vector<std::string_view> in_key = split_key(entry.name());
  NamedIntegers config;
  for (const auto& [name, position] : parameters.positions) {
    std::optional<int64_t> value;
    if (entry.has(name)) {
      value = parameter_value(entry[name]);
    } else if (in_key.size() == parameters.count) {
      value = parse_parameter(in_key[position]);
    }
    if (!value) {
      reject("neither the entry \"{}\" nor its key gives a whole number for \"{}\"",
             printable(entry.name().substr(0, 60)), printable(name));
    }
    config.emplace(name, *value);
  }
  return config;
}

/// Releases 0.4.2 to 1.3 name a failure in place of the objective, which may be any member; later
/// ones under "__error__". Whatever the objective, the time is in "time".
RecordFile::Result read_result(const JsonValue& entry) {
  for (const JsonValue& member : entry.members()) {
    if (const auto failure = kernel_tuner_failure(member)) return {.failure = failure};
  }
  if (entry.has("__error__")) return {.failure = Failure::launch};
  const bool has_only_runs = !entry.has("time") && entry.has("times");
  return timed_result(entry[has_only_runs ? "times" : "time"], kSecondsPerMillisecond);
}

}  // namespace

Imported read_kernel_tuner(const JsonValue& root) {
  Imported imported = {.format = "Kernel Tuner"};
  imported.content.device.strings.name = root.text_or("device_name");
  const std::string kernel = name_in(root, "kernel_name");
  const Parameters parameters = read_header(root);
  if (parameters.variant.size() > kMaxImportedNameBytes) {
    reject("the parameters in \"tune_params\" that are no numbers pass the limit of {} bytes",
           kMaxImportedNameBytes);
  }
  add_rows(imported, {.variant = parameters.variant, .extents = read_problem_size(root)},
           root["cache"].members(), [&](const JsonValue& entry) {
             return ImportedRow{kernel, read_config(entry, parameters), read_result(entry),
                                date_of(entry)};
           });
  return imported;
}

}  // namespace temper::impl
