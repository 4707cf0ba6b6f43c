#include "database/import/import.hpp"

#include <algorithm>
#include <set>

#include "core/error.hpp"
#include "core/text.hpp"
#include "database/import/formats.hpp"
#include "database/import/gzip.hpp"
#include "database/store/device_fields.hpp"
#include "os/files.hpp"

namespace temper::impl {
namespace {

std::string read_unzipped(const std::string& path) try {
  return unzipped(read_file(path, kMaxJsonBytes), kMaxJsonBytes);
} catch (const Error& error) {
  reject("{}", error.what());  // The user named the file, so a missing one is bad input too.
}

/// Makes JSON of what Kernel Tuner reads beyond it. Python writes NaN and Infinity as bare words,
/// and a cache lacks its last two braces until a run ends.
std::string as_standard_json(std::string_view text) {
  std::string json;
  size_t copied = 0;
  int64_t open_braces = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') {
      for (++i; i < text.size() && text[i] != '"';) i += text[i] == '\\' ? 2 : 1;
    } else if (text[i] == '{' || text[i] == '}') {
      open_braces += text[i] == '{' ? 1 : -1;
    } else if (text[i] == 'N' || text[i] == 'I' || text[i] == '-') {
      for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
        if (!text.substr(i).starts_with(word)) continue;
        json.append(text.substr(copied, i - copied)).append("null");
        copied = i + word.size();
        i = copied - 1;
      }
    }
  }
  json.append(text.substr(copied));

  const auto has = [&](std::string_view key) { return text.find(key) != std::string_view::npos; };
  if (open_braces > 0 && open_braces <= 2 && has(R"("tune_params_keys")") && has(R"("cache")")) {
    json.erase(json.find_last_not_of(", \t\r\n") + 1);
    json.append(open_braces, '}');
  }
  return json;
}

bool names_device(const DeviceStrings& strings) {
  return !trimmed(strings.name).empty() || !trimmed(strings.board_name).empty();
}

void describe_device(Imported& imported, const ImportOptions& options) {
  DeviceInfo& device = imported.content.device;
  for (const auto& [name, member] : kDeviceStringFields) {
    if (!(options.strings.*member).empty()) device.strings.*member = options.strings.*member;
  }
  for (const auto& [name, member] : kDeviceLimitFields) {
    if (options.limits.*member != DeviceLimits{}.*member) {
      device.limits.*member = options.limits.*member;
    }
  }
  device.limits.fp64 = device.limits.fp64 && options.limits.fp64;
  device.strings.type = options.type.value_or(device.strings.type);
  imported.states_device_type = imported.states_device_type || options.type;
  for (RecordFile::Series& series : imported.content.series) {
    if (series.driver_version.empty()) series.driver_version = options.strings.driver_version;
  }
}

void describe_devices(std::vector<Imported>& files, const ImportOptions& options,
                      const IdentityRules& rules) {
  std::set<std::string> models;
  bool any_unnamed = false;
  for (const Imported& file : files) {
    const DeviceStrings& strings = file.content.device.strings;
    if (names_device(strings)) models.insert(rules.identify(strings).model);
    any_unnamed = any_unnamed || !names_device(strings);
  }
  const bool is_for_unnamed =
      names_device(options.strings) && models.size() + (any_unnamed ? 1 : 0) > 1;
  if (is_for_unnamed && !any_unnamed) {
    reject("the files name {} devices, and --name would make them one; import them separately",
           models.size());
  }
  for (Imported& file : files) {
    DeviceStrings& strings = file.content.device.strings;
    if (!is_for_unnamed || !names_device(strings)) describe_device(file, options);
    if (!file.states_device_type) strings.type = rules.guess_type(strings);
  }
}

void name_kernels(std::vector<Imported>& files, const std::string& kernel) {
  std::set<std::string> named;
  for (const Imported& file : files) {
    for (const RecordFile::Series& series : file.content.series) named.insert(series.task.kernel);
  }
  if (named.size() > 1 && !named.contains("")) {
    reject(
        "the files name {} kernels, and --kernel would make them one; leave it out, or import "
        "them separately",
        named.size());
  }
  const std::string replaced = named.empty() ? "" : *named.begin();
  for (Imported& file : files) {
    for (RecordFile::Series& series : file.content.series) {
      if (series.task.kernel == replaced) series.task.kernel = kernel;
    }
    for (RecordFile::Entry& entry : file.content.configs) {
      if (entry.config.family == replaced) entry.config.family = kernel;
    }
  }
}

void require_complete(const Imported& file) {
  const bool lacks_device = !names_device(file.content.device.strings);
  const bool lacks_kernel = std::ranges::any_of(
      file.content.series, [](const auto& series) { return series.task.kernel.empty(); });
  if (lacks_device && lacks_kernel) {
    reject("{} names no device and no kernel; give them with --name and --kernel", file.path);
  }
  if (lacks_device) reject("{} names no device; give its name with --name", file.path);
  if (lacks_kernel) reject("{} names no kernel; give its name with --kernel", file.path);
  if (file.content.series.empty() && !file.refusals.empty()) {
    reject("cannot import any result of {}: {}", file.path, file.refusals.begin()->first);
  }
}

}  // namespace

Imported parse_import(std::string text) {
  text = as_standard_json(text);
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

std::vector<Imported> read_imports(std::span<const std::string> paths, const ImportOptions& options,
                                   const IdentityRules& rules) {
  std::vector<Imported> files;
  for (const std::string& path : paths) {
    try {
      files.push_back(parse_import(read_unzipped(path)));
      files.back().path = path;
    } catch (const Error& error) {
      reject("cannot import {}: {}", path, error.what());
    }
  }
  describe_devices(files, options, rules);
  if (!options.kernel.empty()) name_kernels(files, options.kernel);
  for (const Imported& file : files) require_complete(file);
  return files;
}

}  // namespace temper::impl
