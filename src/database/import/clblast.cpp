#include "database/import/formats.hpp"

namespace temper::impl {
namespace {

/// CLBlast writes its numbers as strings.
std::optional<int64_t> loose_integer(const JsonValue& parent, std::string_view key) {
  if (!parent.has(key)) return std::nullopt;
  const JsonValue value = parent[key];
  return value.is_text() ? parse_parameter(value.text()) : value.integer();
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

}  // namespace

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
    return ImportedRow{entry.text_or("kernel"), parameters_in(entry["parameters"]),
                       timed_result(entry["time"], 1e-3)};
  });
  return imported;
}

}  // namespace temper::impl
