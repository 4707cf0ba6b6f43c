#include "cli/subcommands.hpp"
#include "cli/support/table.hpp"
#include "cli/support/workload_flags.hpp"
#include "core/error.hpp"
#include "database/identity/identity.hpp"
#include "device/discovery.hpp"
#include "os/log.hpp"

namespace temper::impl::cli {
namespace {

/// Empty if there is no device, or TEMPER_DEVICE matches none.
std::string default_id() {
  try {
    return find_device({}).id;
  } catch (const Error& error) {
    log::warn("{}", error.what());
    return {};
  }
}

Outcome devices() {
  const std::string chosen = default_id();
  Table table = {{{""},
                  {"id"},
                  {"name"},
                  {"type"},
                  {"vendor"},
                  {"architecture"},
                  {"runtime"},
                  {"units", Align::right},
                  {"memory", Align::right},
                  {"f64"}}};
  Json list = Json::array();
  for (const DeviceInfo& device : list_devices()) {
    const Identity identity = identify(device.strings);
    const double gibibytes =
        static_cast<double>(device.limits.global_memory_bytes) / (1024.0 * kMiB);
    table.rows.push_back({device.id == chosen ? "*" : "", device.id, device.strings.name,
                          std::string(name_of(identity.type)), identity.vendor,
                          identity.architecture, identity.runtime,
                          std::to_string(device.limits.compute_units),
                          fmt::format("{:.1f} GiB", gibibytes), device.limits.fp64 ? "yes" : "no"});
    Json entry = to_json(device);
    entry["default"] = device.id == chosen;
    list.push_back(entry);
  }
  return {Json::object({{"devices", list}}),
          table.rows.empty() ? "No devices.\n" : to_string(table)};
}

}  // namespace

void add_devices(Command temper) {
  temper.subcommand("devices", "List the devices; * marks the default").on_run(devices);
}

}  // namespace temper::impl::cli
