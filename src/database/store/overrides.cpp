#include "database/store/overrides.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "database/store/folder.hpp"
#include "database/store/json.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"

namespace temper::impl {
namespace {

std::pair<int64_t, int64_t> read_range(const JsonValue& value) {
  if (!value.is_array()) return {value.integer(), value.integer()};
  const std::vector<JsonValue> ends = value.items();
  if (ends.size() != 2 || ends[0].integer() > ends[1].integer()) {
    value.reject_as_not("a size or [least, most]");
  }
  return {ends[0].integer(), ends[1].integer()};
}

Override read_override(const JsonValue& value) {
  value.allow_only({"kernel", "device", "type", "out_type", "mode", "variant", "extents", "family",
                    "parameters"});
  const std::string kernel(trimmed(value["kernel"].text()));
  Override result = {
      .kernel = kernel,
      .device = value.text_or("device"),
      .type = value.text_or("type"),
      .out_type = value.text_or("out_type"),
      .mode = value.text_or("mode"),
      .variant = value.text_or("variant"),
      .config = {value.text_or("family", kernel), value["parameters"].named_integers()},
  };
  if (value.has("extents")) {
    for (const JsonValue& extent : value["extents"].members()) {
      result.extents.emplace(extent.name(), read_range(extent));
    }
  }
  return result;
}

bool allows(std::string_view condition, std::string_view value) {
  return condition.empty() || lowercase(trimmed(condition)) == lowercase(value);
}

}  // namespace

bool Override::applies_to(const Task& task, const DeviceStrings& strings,
                          const Identity& identity) const {
  const auto is_part_of = [&](std::string_view name) {
    return lowercase(name).find(lowercase(trimmed(device))) != std::string::npos;
  };
  const auto is_in_range = [&](const auto& condition) {
    const auto extent = task.extents.find(condition.first);
    return extent != task.extents.end() && extent->second >= condition.second.first &&
           extent->second <= condition.second.second;
  };
  return lowercase(kernel) == lowercase(task.kernel) && allows(type, task.type) &&
         allows(out_type, task.out_type) && allows(mode, task.mode) &&
         allows(variant, task.variant) && std::ranges::all_of(extents, is_in_range) &&
         (alignment == 0 || alignment == task.alignment) &&
         (!exact_device || *exact_device == strings) &&
         (allows(device, identity.vendor) || allows(device, identity.architecture) ||
          is_part_of(identity.model) || is_part_of(strings.name));
}

OverrideFile load_overrides(const std::string& user_dir) {
  const std::string path = path_in(user_dir, kOverridesFile);
  if (user_dir.empty() || !status_of(path)) return {};
  try {
    const JsonDocument document(read_json_file(path, kMaxTypedFileBytes));
    document.root().require_format("temper-overrides");
    OverrideFile file;
    for (const JsonValue& value : document.root()["overrides"].items()) {
      file.overrides.push_back(read_override(value));
      file.overrides.back().origin = fmt::format("entry {} of {}", file.overrides.size(), path);
    }
    return file;
  } catch (const Error& error) {
    return {.problem = fmt::format("{} is skipped: {}", path, error.what())};
  }
}

}  // namespace temper::impl
