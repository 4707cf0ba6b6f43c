#include <algorithm>
#include <array>
#include <map>

#include "core/error.hpp"
#include "core/text.hpp"
#include "database/import/formats.hpp"

namespace temper::impl {
namespace {

/// Nothing if it is no unit of time.
std::optional<double> seconds_per(std::string_view spelled) {
  const std::string unit = lowercase(trimmed(spelled));
  if (unit == "min" || unit == "minute" || unit == "minutes") return 60;
  if (unit == "h" || unit == "hour" || unit == "hours") return 3600;
  // "mili" is how Kernel Tuner spells it. Unicode has two signs for micro.
  constexpr std::pair<std::string_view, double> kPrefixes[] = {
      {"", 1},     {"m", 1e-3},      {"milli", 1e-3},  {"mili", 1e-3},
      {"u", 1e-6}, {"\u00b5", 1e-6}, {"\u03bc", 1e-6}, {"micro", 1e-6},
      {"n", 1e-9}, {"nano", 1e-9},   {"p", 1e-12},     {"pico", 1e-12}};
  constexpr std::array<std::string_view, 5> kSeconds = {"s", "sec", "secs", "second", "seconds"};
  for (const auto& [prefix, seconds] : kPrefixes) {
    if (unit.starts_with(prefix) && std::ranges::count(kSeconds, unit.substr(prefix.size())) > 0) {
      return seconds;
    }
  }
  return std::nullopt;
}

double require_unit_of_time(const std::string& unit) {
  if (const auto seconds = seconds_per(unit)) return *seconds;
  reject("'{}' is not a unit of time; use s, ms, us or ns", printable(unit.substr(0, 60)));
}

/// For a measurement that states no unit, the one that its name implies: its own for "time (us)",
/// the file's for "totalduration", and none for "gflop/s".
std::string unit_implied_by(std::string_view name, const std::string& file_unit) {
  for (const std::string_view word : {"time", "duration", "latency"}) {
    const size_t at = name.rfind(word);
    if (at == std::string_view::npos) continue;
    std::string rest(name.substr(at + word.size()));
    if (rest.empty()) return file_unit;
    const auto is_separator = [](char c) {
      return std::string_view(" _()[]").find(c) != std::string_view::npos;
    };
    if (std::erase_if(rest, is_separator) > 0 && seconds_per(rest)) return rest;
  }
  return "";
}

bool is_tuners_own_time(std::string_view name) {
  constexpr std::array kWords = {"compil", "build",    "overhead",   "framework",
                                 "search", "strategy", "validation", "verification"};
  return std::ranges::any_of(
      kWords, [&](const char* word) { return name.find(word) != std::string_view::npos; });
}

std::vector<JsonValue> list_in(const JsonValue& parent, std::string_view key) {
  return parent.has(key) ? parent[key].items_or_itself() : std::vector<JsonValue>();
}

/// The kernel's time is the first of these that exists: the measurement named "time", an objective
/// that is a time, the run times, and the only measurement that is a time.
RecordFile::Result read_time(const JsonValue& entry, const std::string& file_unit) {
  std::map<std::string, std::pair<JsonValue, double>> times;  // With the seconds per unit.
  for (const JsonValue& measurement : list_in(entry, "measurements")) {
    const std::string name = lowercase(trimmed(measurement.text_or("name")));
    std::string unit(trimmed(measurement.text_or("unit")));
    if (unit.empty()) unit = unit_implied_by(name, file_unit);
    if (name == "time") {
      // Kernel Tuner's early files state no unit at all.
      return timed_result(measurement["value"], require_unit_of_time(unit.empty() ? "ms" : unit));
    }
    if (const auto seconds = seconds_per(unit); seconds && !is_tuners_own_time(name)) {
      times.try_emplace(name, measurement, *seconds);
    }
  }
  const auto result_of = [](const auto& time) {
    return timed_result(time.first["value"], time.second);
  };
  for (const JsonValue& objective : list_in(entry, "objectives")) {
    const auto found =
        objective.is_text() ? times.find(lowercase(trimmed(objective.text()))) : times.end();
    if (found != times.end()) return result_of(found->second);
  }
  if (!file_unit.empty() && entry.has("times") && !list_in(entry["times"], "runtimes").empty()) {
    return timed_result(entry["times"]["runtimes"], require_unit_of_time(file_unit));
  }
  if (times.size() == 1) return result_of(times.begin()->second);
  if (!times.empty())
    reject(R"(several measurements are times; name the kernel's in "objectives")");
  reject(
      R"(no measurement has a unit of time; give the time a "unit", or "metadata" a "timeunit")");
}

std::optional<Failure> read_failure(const JsonValue& entry) {
  constexpr std::pair<std::string_view, Failure> kInvalidities[] = {
      {"constraints", Failure::refused},
      {"compile", Failure::build},
      {"runtime", Failure::launch},
      {"timeout", Failure::hang},
      {"correctness", Failure::wrong_answer}};
  const std::string invalidity = entry.text_or("invalidity", "correct");
  for (const auto& [name, failure] : kInvalidities) {
    if (name == invalidity) return failure;
  }
  if (invalidity != "correct") entry["invalidity"].reject_as_not("one of T4's kinds of failure");
  for (const JsonValue& measurement : list_in(entry, "measurements")) {
    if (!measurement.has("value")) continue;
    if (const auto failure = kernel_tuner_failure(measurement["value"])) return failure;
  }
  if (!entry.has("correctness")) return std::nullopt;
  const JsonValue correctness = entry["correctness"];
  if (parse_parameter(correctness.is_text() ? correctness.text() : correctness.dump()) == 0) {
    return Failure::wrong_answer;
  }
  return std::nullopt;
}

}  // namespace

Imported read_t4(const JsonValue& root) {
  Imported imported = {.format = "T4"};
  const JsonValue metadata = root.has("metadata") ? root["metadata"] : root;
  imported.content.device.strings.name =
      metadata.text_or("device_name", metadata.text_or("device"));
  const std::string kernel = name_in(metadata, "kernel_name");
  const std::string unit = name_in(metadata, "timeunit");
  add_rows(imported, {.extents = read_problem_size(metadata)}, root["results"].items(),
           [&](const JsonValue& entry) {
             const std::optional<Failure> failure = read_failure(entry);
             return ImportedRow{
                 kernel, parameters_in(entry["configuration"]),
                 failure ? RecordFile::Result{.failure = failure} : read_time(entry, unit),
                 date_of(entry)};
           });
  return imported;
}

}  // namespace temper::impl
