#include "database/import/formats.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <tuple>

#include "core/error.hpp"
#include "core/text.hpp"

namespace temper::impl {
namespace {

constexpr size_t kMaxImportedResults = 1'000'000;

/// A result as a file holds it: in a series of its own, with its config.
std::pair<RecordFile::Series, Config> record_of(ImportedRow row, const Task& common,
                                                const Imported& imported) {
  RecordFile::Series series = {.task = common,
                               .driver_version = imported.content.device.strings.driver_version,
                               .date = row.date,
                               .method = imported.format,
                               .results = {row.result}};
  series.task.kernel = trimmed(row.kernel);
  const auto precision = std::ranges::find_if(row.parameters, [](const auto& parameter) {
    return lowercase(parameter.first) == "precision";
  });
  if (precision != row.parameters.end()) {
    series.task.type = series.task.out_type = type_of_precision(precision->second);
    row.parameters.erase(precision);
  }
  Config config = {series.task.kernel, std::move(row.parameters)};
  return {std::move(series), std::move(config)};
}

void count_refusal(Imported& imported, const std::string& cause) {
  constexpr size_t kMostCauses = 8;
  const bool listed = imported.refusals.size() < kMostCauses || imported.refusals.contains(cause);
  ++imported.refusals[listed ? cause : "other causes"];
}

}  // namespace

void add_rows(Imported& imported, const Task& common, const std::vector<JsonValue>& entries,
              const std::function<ImportedRow(const JsonValue&)>& read) {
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

std::optional<int64_t> parse_parameter(std::string_view text) {
  if (const auto integer = parse_number<int64_t>(trimmed(text))) return integer;
  const std::string word = lowercase(trimmed(text));
  if (word == "true" || word == "false") return word == "true" ? 1 : 0;
  const auto real = parse_number<double>(trimmed(text));
  if (real && std::abs(*real) < 0x1p53 && *real == std::trunc(*real)) {
    return static_cast<int64_t>(*real);
  }
  return std::nullopt;
}

int64_t parameter_value(const JsonValue& value) {
  if (value.is_boolean()) return value.boolean() ? 1 : 0;
  const auto spelled = value.is_text() ? parse_parameter(value.text()) : std::nullopt;
  return spelled ? *spelled : value.integer();
}

NamedIntegers parameters_in(const JsonValue& object) {
  NamedIntegers parameters;
  for (const JsonValue& member : object.members()) {
    parameters.emplace(member.name(), parameter_value(member));
  }
  return parameters;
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

RecordFile::Result timed_result(const JsonValue& time, double seconds_per_unit) {
  const std::vector<JsonValue> runs = time.items_or_itself();
  double mean = 0;
  for (const JsonValue& run : runs) {
    const auto spelled = run.is_text() ? parse_number<double>(trimmed(run.text())) : std::nullopt;
    mean += (spelled ? *spelled : run.number()) / static_cast<double>(runs.size());
  }
  // Kernel Tuner's stand-ins for a failure: in caches before 0.4.2, and in its search since.
  if (mean == 1e20 || mean == std::numeric_limits<double>::max()) {
    return {.failure = Failure::launch};
  }
  const double seconds = rounded(mean * seconds_per_unit, 9);
  if (!is_valid_time(seconds)) time.reject_as_not("a possible time");
  return {.seconds = seconds};
}

std::optional<Failure> kernel_tuner_failure(const JsonValue& value) {
  if (!value.is_text()) return std::nullopt;
  const std::string& name = value.text();
  if (name == "InvalidConfig") return Failure::refused;
  if (name == "CompilationFailedConfig") return Failure::build;
  if (name == "RuntimeFailedConfig" || name == "ErrorConfig") return Failure::launch;
  return std::nullopt;
}

const std::string& short_name(const JsonValue& name) {
  if (name.text().size() > kMaxImportedNameBytes)
    name.reject_as_not("a name of at most 1024 bytes");
  return name.text();
}

std::string name_in(const JsonValue& parent, std::string_view key) {
  return parent.has(key) ? short_name(parent[key]) : "";
}

std::string date_of(const JsonValue& entry) {
  std::string date = entry.text_or("timestamp").substr(0, 10);
  if (!is_valid_date(date)) entry["timestamp"].reject_as_not("a time that starts with YYYY-MM-DD");
  return date;
}

NamedIntegers read_problem_size(const JsonValue& parent) {
  if (!parent.has("problem_size")) return {};
  const std::vector<JsonValue> sizes = parent["problem_size"].items_or_itself();
  constexpr std::array kNames = {"m", "n", "k"};
  NamedIntegers extents;
  for (size_t i = 0; i < std::min(sizes.size(), kNames.size()); ++i) {
    int64_t extent = sizes[i].is_number() ? sizes[i].integer() : 0;
    if (sizes[i].is_text()) extent = parse_parameter(sizes[i].text()).value_or(0);
    if (extent > 0) extents[kNames[i]] = extent;
  }
  return extents;
}

}  // namespace temper::impl
