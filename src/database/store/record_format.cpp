#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "core/error.hpp"
#include "core/hash.hpp"
#include "core/text.hpp"
#include "database/store/device_fields.hpp"
#include "database/store/record_file.hpp"

namespace temper::impl {
namespace {

using Labels = std::unordered_map<std::string_view, uint32_t>;

void read_limits(const JsonValue& limits, RecordFile& file) {
  file.unknown_of_limits = limits.members_other_than({"fp64"});
  for (const auto& [name, member] : kDeviceLimitFields) {
    int64_t& limit = file.device.limits.*member;
    limit = limits.integer_or(name, limit);
    if (limit < 0) limits[name].reject_as_not("a number that is not negative");
    file.unknown_of_limits.erase(std::string(name));
  }
  if (limits.has("fp64")) file.device.limits.fp64 = limits["fp64"].boolean();
}

void read_device(const JsonValue& device, RecordFile& file) {
  file.unknown_of_device = device.members_other_than({"type"});
  for (const auto& [name, member] : kDeviceStringFields) {
    file.device.strings.*member = device.text_or(name);
    file.unknown_of_device.erase(std::string(name));
  }
  file.device.strings.type = parse_device_type(device["type"].text());
}

RecordFile::Result read_result(const JsonValue& value, const Labels& labels) {
  const auto config = labels.find(value.name());
  if (config == labels.end()) {
    reject("a result names the config \"{}\", which \"configs\" lacks", printable(value.name()));
  }
  if (value.is_text()) return {.config = config->second, .failure = parse_failure(value.text())};
  if (!is_valid_time(value.number())) value.reject_as_not("a possible time in seconds");
  return {.config = config->second, .seconds = value.number()};
}

/// Leaves room to count on from any logical time.
int64_t read_count(const JsonValue& value) {
  const int64_t count = value.integer();
  if (count < 0 || count > INT64_MAX / 2) value.reject_as_not("a number from 0 to below 2^62");
  return count;
}

RecordFile::Series read_series(const JsonValue& value, const Labels& labels) {
  const std::string type = value["type"].text();
  RecordFile::Series series = {
      .task = {.kernel = value["kernel"].text(),
               .type = type,
               .out_type = value.text_or("out_type", type),
               .mode = value.text_or("mode", "default"),
               .variant = value.text_or("variant"),
               .extents = value["extents"].named_integers(),
               .alignment = value.integer_or("alignment", 0)},
      .driver_version = value.text_or("driver_version"),
      .date = value.text_or("date"),
      .method = value.text_or("method"),
      .unknown = value.members_other_than({"kernel", "type", "out_type", "mode", "variant",
                                           "extents", "alignment", "driver_version", "date",
                                           "method", "kernel_revision", "configs_tried",
                                           "logical_times", "results"}),
      .revision = value.text_or("kernel_revision"),
  };
  validate(series.task);
  if (value.has("configs_tried")) series.configs_tried = read_count(value["configs_tried"]);
  for (const JsonValue& result : value["results"].members()) {
    series.results.push_back(read_result(result, labels));
    if (value.has("logical_times") && value["logical_times"].has(result.name())) {
      series.results.back().logical_time = read_count(value["logical_times"][result.name()]);
    }
  }
  return series;
}

/// The members of a JSON object, in the order given.
class Members {
 public:
  Members& raw(std::string_view key, std::string_view json) {
    members_.push_back(json_string(key).append(": ").append(json));
    return *this;
  }
  Members& text(std::string_view key, std::string_view value, std::string_view implied = "") {
    return value == implied ? *this : raw(key, json_string(value));
  }
  Members& integer(std::string_view key, int64_t value) { return raw(key, std::to_string(value)); }
  Members& unknown(const UnknownFields& fields) {
    for (const auto& [key, json] : fields) raw(key, json);
    return *this;
  }

  bool empty() const { return members_.empty(); }

  std::string on_one_line() const { return fmt::format("{{{}}}", fmt::join(members_, ", ")); }

  std::string on_lines(size_t indent, size_t per_line = 1) const {
    std::string result = "{";
    for (size_t i = 0; i < members_.size(); ++i) {
      if (i > 0) result += ',';
      result += i % per_line == 0 ? '\n' + std::string(indent + 2, ' ') : " ";
      result += members_[i];
    }
    return result + '\n' + std::string(indent, ' ') + '}';
  }

 private:
  std::vector<std::string> members_;
};

std::string write_integers(const NamedIntegers& values) {
  Members members;
  for (const auto& [name, value] : values) members.integer(name, value);
  return members.on_one_line();
}

std::string write_device(const RecordFile& file) {
  Members members;
  for (const auto& [name, member] : kDeviceStringFields) {
    members.text(name, file.device.strings.*member);
  }
  members.text("type", name_of(file.device.strings.type));
  return members.unknown(file.unknown_of_device).on_lines(2);
}

std::string write_limits(const RecordFile& file) {
  Members members;
  for (const auto& [name, member] : kDeviceLimitFields) {
    members.integer(name, file.device.limits.*member);
  }
  members.raw("fp64", file.device.limits.fp64 ? "true" : "false");
  return members.unknown(file.unknown_of_limits).on_lines(2);
}

/// Labels each config by its hash, so that adding one config changes no other line.
std::string write_configs(const RecordFile& file, std::vector<std::string>& labels) {
  std::map<std::string, std::string> lines;
  std::unordered_map<std::string, size_t> uses;
  for (const RecordFile::Entry& entry : file.configs) {
    Members members;
    members.raw("family", json_string(entry.config.family)).integer("version", entry.version);
    members.raw("parameters", write_integers(entry.config.parameters));
    std::string label = digest(members.on_one_line()).substr(0, 6);
    if (const size_t earlier = uses[label]++; earlier > 0) label += fmt::format("+{}", earlier);
    lines[label] = members.unknown(entry.unknown).on_one_line();
    labels.push_back(std::move(label));
  }
  Members configs;
  for (const auto& [label, line] : lines) configs.raw(label, line);
  return configs.on_lines(2);
}

std::string write_series(const RecordFile::Series& series, std::span<const std::string> labels) {
  std::vector<RecordFile::Result> fastest_first = series.results;
  std::ranges::sort(fastest_first, {}, [&](const RecordFile::Result& result) {
    return std::tie(result.failure, result.seconds, labels[result.config]);
  });
  Members results;
  Members times;
  for (const RecordFile::Result& result : fastest_first) {
    if (result.logical_time != 0) times.integer(labels[result.config], result.logical_time);
    results.raw(labels[result.config], result.failure ? json_string(name_of(*result.failure))
                                                      : fmt::to_string(result.seconds));
  }

  const Task& task = series.task;
  Members members;
  members.text("kernel", task.kernel).raw("type", json_string(task.type));
  members.text("out_type", task.out_type, task.type).text("mode", task.mode, "default");
  members.text("variant", task.variant).raw("extents", write_integers(task.extents));
  if (task.alignment != 0) members.integer("alignment", task.alignment);
  members.text("driver_version", series.driver_version).text("date", series.date);
  members.text("method", series.method).text("kernel_revision", series.revision);
  if (series.configs_tried != 0) members.raw("configs_tried", std::to_string(series.configs_tried));
  members.unknown(series.unknown).raw("results", results.on_lines(4, 4));
  if (!times.empty()) members.raw("logical_times", times.on_lines(4, 4));
  return members.on_one_line();
}

}  // namespace

RecordFile read_record_file(const JsonValue& document) {
  document.require_format(kRecordFormat);
  RecordFile file;
  file.unknown = document.members_other_than(
      {"format", "version", "device", "limits", "configs", "measurements"});
  read_device(document["device"], file);
  if (document.has("limits")) read_limits(document["limits"], file);

  Labels labels;
  for (const JsonValue& entry : document["configs"].members()) {
    labels.emplace(entry.name(), file.configs.size());
    file.configs.push_back({
        .config = {entry["family"].text(), entry["parameters"].named_integers()},
        .version = entry.integer_or("version", 1),
        .unknown = entry.members_other_than({"family", "version", "parameters"}),
    });
  }
  for (const JsonValue& series : document["measurements"].items()) {
    file.series.push_back(read_series(series, labels));
  }
  ExpandedSize().add(file);
  return file;
}

RecordFile parse_record_file(std::string_view text) {
  return read_record_file(JsonDocument(text).root());
}

std::string to_json(const RecordFile& file) {
  std::vector<std::string> labels;
  Members members;
  members.text("format", kRecordFormat).integer("version", 1).unknown(file.unknown);
  members.raw("device", write_device(file)).raw("limits", write_limits(file));
  members.raw("configs", write_configs(file, labels));

  std::vector<std::string> measurements;
  for (const auto& history : series_by_task(file)) {
    for (const auto* series : history) measurements.push_back(write_series(*series, labels));
  }
  members.raw("measurements", fmt::format("[\n    {}\n  ]", fmt::join(measurements, ",\n    ")));
  return members.on_lines(0) + '\n';
}

}  // namespace temper::impl
