#include <algorithm>
#include <array>
#include <charconv>
#include <set>
#include <tuple>

#include "core/error.hpp"
#include "core/text.hpp"
#include "database/import.hpp"

namespace temper::impl {
namespace {

using Result = RecordFile::Result;

constexpr size_t kMaxImportedResults = 1'000'000;
constexpr size_t kMaxImportedNameBytes = 1024;
constexpr std::string_view kShortName = "a name of at most 1024 bytes";

std::optional<int64_t> parse_integer(std::string_view text) {
  int64_t value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || stop != text.data() + text.size()) return std::nullopt;
  return value;
}

/// CLBlast writes its numbers as strings.
std::optional<int64_t> loose_integer(const JsonValue& parent, std::string_view key) {
  if (!parent.has(key)) return std::nullopt;
  const JsonValue value = parent[key];
  return value.is_text() ? parse_integer(trimmed(value.text())) : value.integer();
}

std::string type_of_precision(int64_t precision) {
  switch (precision) {
    case 16: return "f16";
    case 32: return "f32";
    case 64: return "f64";
    case 3232: return "c32";
    case 6464: return "c64";
    default: reject("PRECISION is {}, not 16, 32, 64, 3232 or 6464", precision);
  }
}

int64_t parameter_value(const JsonValue& value) {
  if (value.is_boolean()) return value.boolean() ? 1 : 0;
  const auto spelled = value.is_text() ? parse_integer(value.text()) : std::nullopt;
  return spelled ? *spelled : value.integer();
}

Result timed(const JsonValue& time, double seconds_per_unit) {
  const double seconds = rounded(time.number() * seconds_per_unit, 9);
  if (!is_valid_time(seconds)) time.reject_as_not("a possible time");
  return {.seconds = seconds};
}

/// A name that every result would repeat.
std::string name_in(const JsonValue& parent, std::string_view key,
                    std::string_view otherwise = "") {
  std::string name = parent.text_or(key, otherwise);
  if (name.size() > kMaxImportedNameBytes) parent[key].reject_as_not(kShortName);
  return name;
}

std::string date_of(const JsonValue& entry) {
  std::string date = entry.text_or("timestamp").substr(0, 10);
  if (!is_valid_date(date)) entry["timestamp"].reject_as_not("a time that starts with YYYY-MM-DD");
  return date;
}

struct Row {
  std::string kernel;
  std::vector<JsonValue> parameters;
  Result result;
  std::string date;
};

/// A result as a file holds it: in a series of its own, with its config.
std::pair<RecordFile::Series, Config> record_of(const Row& row, const Task& common,
                                                const Imported& imported) {
  RecordFile::Series series = {.task = common,
                               .driver_version = imported.content.device.strings.driver_version,
                               .date = row.date,
                               .method = imported.format,
                               .results = {row.result}};
  Config config = {.family = row.kernel};
  series.task.kernel = row.kernel;
  for (const JsonValue& parameter : row.parameters) {
    if (lowercase(parameter.name()) == "precision") {
      series.task.type = series.task.out_type = type_of_precision(parameter_value(parameter));
    } else {
      config.parameters.emplace(parameter.name(), parameter_value(parameter));
    }
  }
  return {std::move(series), std::move(config)};
}

void count_refusal(Imported& imported, const std::string& cause) {
  constexpr size_t kMostCauses = 8;
  const bool listed = imported.refusals.size() < kMostCauses || imported.refusals.contains(cause);
  ++imported.refusals[listed ? cause : "other causes"];
}

/// Adds each entry as `read` gives it. One that is rejected is counted, and the rest go on.
template <typename Read>
void add_rows(Imported& imported, const Task& common, const std::vector<JsonValue>& entries,
              Read read) {
  if (entries.size() > kMaxImportedResults) {
    reject("it has more than the limit of {} results", kMaxImportedResults);
  }
  RecordFile& file = imported.content;
  ExpandedSize size;
  for (const JsonValue& entry : entries) {
    RecordFile::Series series;
    Config config;
    try {
      std::tie(series, config) = record_of(read(entry), common, imported);
    } catch (const Error& error) {
      count_refusal(imported, error.what());
      continue;
    }
    size.add(series, config);
    series.results.front().config = static_cast<uint32_t>(file.configs.size());
    file.configs.push_back({std::move(config)});
    if (!file.series.empty() && file.series.back().task == series.task &&
        file.series.back().date == series.date) {
      file.series.back().results.push_back(series.results.front());
    } else {
      file.series.push_back(std::move(series));
    }
  }
}

void read_clblast_device(const JsonValue& root, Imported& imported) {
  DeviceInfo& device = imported.content.device;
  DeviceStrings& strings = device.strings;
  strings.vendor = root.text_or("device_vendor", root.text_or("clblast_device_vendor"));
  strings.driver_version = name_in(root, "platform_version");
  // CLBlast's own name for a device is the board's name where there is one.
  const std::string own_name = root.text_or("clblast_device_name");
  strings.name = root.text_or("device", own_name);
  if (own_name != strings.name) strings.board_name = own_name;

  const std::string architecture = root.text_or("clblast_device_architecture");
  if (architecture.starts_with("SM")) {
    strings.compute_capability = architecture.substr(2);
  } else if (architecture != strings.name) {
    strings.device_version = architecture;
  }

  const std::string type = root.text_or("device_type", root.text_or("clblast_device_type"));
  imported.states_device_type = !type.empty() && type != "default";
  if (imported.states_device_type) strings.type = parse_device_type(type);
  for (const auto& [key, limit] : {std::pair{"device_compute_units", &device.limits.compute_units},
                                   {"device_core_clock", &device.limits.clock_mhz}}) {
    if (const int64_t value = loose_integer(root, key).value_or(0); value > 0) *limit = value;
  }
}

Imported read_clblast(const JsonValue& root) {
  Imported imported = {.format = "CLBlast"};
  read_clblast_device(root, imported);

  Task task;
  task.type = task.out_type = type_of_precision(loose_integer(root, "precision").value_or(32));
  for (const std::string name : {"m", "n", "k", "batch_count", "channels", "height", "width",
                                 "kernel_h", "kernel_w", "num_kernels"}) {
    if (const int64_t extent = loose_integer(root, "arg_" + name).value_or(0); extent > 0) {
      task.extents.emplace(name == "batch_count" ? "batch" : name, extent);
    }
  }
  add_rows(imported, task, root["results"].items(), [](const JsonValue& entry) {
    return Row{entry.text_or("kernel"), entry["parameters"].members(), timed(entry["time"], 1e-3)};
  });
  return imported;
}

/// A size may also be an expression in the parameters, which is no extent.
NamedIntegers read_problem_size(const JsonValue& parent) {
  if (!parent.has("problem_size")) return {};
  const JsonValue size = parent["problem_size"];
  const std::vector<JsonValue> sizes = size.is_array() ? size.items() : std::vector{size};
  constexpr std::array kNames = {"m", "n", "k"};
  NamedIntegers extents;
  for (size_t i = 0; i < std::min(sizes.size(), kNames.size()); ++i) {
    int64_t extent = sizes[i].is_number() ? sizes[i].integer() : 0;
    if (sizes[i].is_text()) extent = parse_integer(trimmed(sizes[i].text())).value_or(0);
    if (extent > 0) extents[kNames[i]] = extent;
  }
  return extents;
}

Result read_kernel_tuner_time(const JsonValue& time, double seconds_per_unit) {
  if (!time.is_text()) {
    // Releases before the failures had names wrote this number for all of them.
    return time.number() == 1e20 ? Result{.failure = Failure::launch}
                                 : timed(time, seconds_per_unit);
  }
  if (time.text() == "InvalidConfig") return {.failure = Failure::refused};
  if (time.text() == "CompilationFailedConfig") return {.failure = Failure::build};
  if (time.text() == "RuntimeFailedConfig") return {.failure = Failure::launch};
  time.reject_as_not("a time or the name of a failure");
}

Imported read_kernel_tuner(const JsonValue& root) {
  Imported imported = {.format = "Kernel Tuner"};
  imported.content.device.strings.name = root.text_or("device_name");
  const std::string kernel = name_in(root, "kernel_name");
  std::set<std::string_view> names;
  for (const JsonValue& name : root["tune_params_keys"].items()) {
    if (name.text().size() > kMaxImportedNameBytes) name.reject_as_not(kShortName);
    names.insert(name.text());
  }
  add_rows(imported, {.extents = read_problem_size(root)}, root["cache"].members(),
           [&](const JsonValue& entry) {
             Row row = {kernel, {}, read_kernel_tuner_time(entry["time"], 1e-3), date_of(entry)};
             for (const std::string_view name : names) row.parameters.push_back(entry[name]);
             return row;
           });
  return imported;
}

double seconds_per(const std::string& unit) {
  // "miliseconds" is how Kernel Tuner spells it.
  constexpr std::pair<std::string_view, double> kUnits[] = {{"s", 1},
                                                            {"seconds", 1},
                                                            {"ms", 1e-3},
                                                            {"milliseconds", 1e-3},
                                                            {"miliseconds", 1e-3},
                                                            {"us", 1e-6},
                                                            {"microseconds", 1e-6},
                                                            {"ns", 1e-9},
                                                            {"nanoseconds", 1e-9}};
  for (const auto& [name, seconds] : kUnits) {
    if (name == lowercase(trimmed(unit))) return seconds;
  }
  reject("'{}' is not a unit of time; use s, ms, us or ns", printable(unit.substr(0, 60)));
}

Result read_t4_result(const JsonValue& entry, const std::string& usual_unit) {
  constexpr std::pair<std::string_view, Failure> kInvalidities[] = {
      {"constraints", Failure::refused},
      {"compile", Failure::build},
      {"runtime", Failure::launch},
      {"timeout", Failure::hang},
      {"correctness", Failure::wrong_answer}};
  const std::string invalidity = entry.text_or("invalidity", "correct");
  for (const auto& [name, failure] : kInvalidities) {
    if (name == invalidity) return {.failure = failure};
  }
  if (invalidity != "correct") entry["invalidity"].reject_as_not("one of T4's kinds of failure");
  if (entry.has("correctness") && entry["correctness"].is_number() &&
      entry["correctness"].number() == 0) {
    return {.failure = Failure::wrong_answer};
  }
  for (const JsonValue& measurement : entry["measurements"].items()) {
    if (lowercase(measurement.text_or("name")) != "time") continue;
    const std::string unit = measurement.text_or("unit");
    return read_kernel_tuner_time(measurement["value"],
                                  seconds_per(unit.empty() ? usual_unit : unit));
  }
  reject("no measurement is named \"time\"");
}

Imported read_t4(const JsonValue& root) {
  Imported imported = {.format = "T4"};
  const JsonValue metadata = root.has("metadata") ? root["metadata"] : root;
  imported.content.device.strings.name =
      metadata.text_or("device_name", metadata.text_or("device"));
  const std::string kernel = name_in(metadata, "kernel_name");
  const std::string unit = name_in(metadata, "timeunit", "ms");
  add_rows(imported, {.extents = read_problem_size(metadata)}, root["results"].items(),
           [&](const JsonValue& entry) {
             return Row{kernel, entry["configuration"].members(), read_t4_result(entry, unit),
                        date_of(entry)};
           });
  return imported;
}

/// Kernel Tuner closes its cache only at the end of a run, and reopens it the same way.
void close_open_cache(std::string& text) {
  const size_t last = text.find_last_not_of(" \t\r\n");
  if (last != std::string::npos && text[last] == ',' &&
      text.find("\"tune_params_keys\"") != std::string::npos) {
    text.replace(last, std::string::npos, "}}");
  }
}

}  // namespace

Imported parse_import(std::string text) {
  close_open_cache(text);
  const JsonDocument document(text);
  const JsonValue root = document.root();
  if (root.has("format") && root["format"].is_text() && root["format"].text() == kRecordFormat) {
    RecordFile content = read_record_file(root);
    if (const std::string problem = content.date_problem(); !problem.empty()) reject("{}", problem);
    return {.format = "Temper", .content = std::move(content), .states_device_type = true};
  }
  if (root.has("cache")) return read_kernel_tuner(root);
  if (root.has("results")) {
    const std::vector<JsonValue> results = root["results"].items();
    const bool is_t4 = std::ranges::any_of(
        results, [](const JsonValue& entry) { return entry.has("configuration"); });
    return is_t4 ? read_t4(root) : read_clblast(root);
  }
  reject("it is not Temper's records, CLBlast's tuner output, a Kernel Tuner cache or T4 results");
}

}  // namespace temper::impl
