#include "cli/support/description_flags.hpp"

#include <algorithm>

#include "core/capabilities.hpp"
#include "core/error.hpp"
#include "database/database.hpp"

namespace temper::impl::cli {
namespace {

template <typename Member>
struct Field {
  const char* name;
  Member member;
  const char* help;

  std::string flag() const {
    std::string flag = std::string("--") + name;
    std::ranges::replace(flag, '_', '-');
    return flag;
  }
};

constexpr Field<std::string DeviceStrings::*> kStrings[] = {
    {"platform", &DeviceStrings::platform, "The OpenCL platform's name, or CUDA"},
    {"vendor", &DeviceStrings::vendor, "The device's vendor"},
    {"name", &DeviceStrings::name, "The device's name"},
    {"device_version", &DeviceStrings::device_version, "The device's version"},
    {"driver_version", &DeviceStrings::driver_version, "The driver's version"},
    {"board_name", &DeviceStrings::board_name, "AMD's board name"},
    {"compute_capability", &DeviceStrings::compute_capability, "NVIDIA's, such as 8.6"},
};

constexpr Field<int64_t DeviceLimits::*> kLimits[] = {
    {"compute_units", &DeviceLimits::compute_units, "Multiprocessors or cores"},
    {"clock_mhz", &DeviceLimits::clock_mhz, "The highest clock rate"},
    {"max_work_group", &DeviceLimits::max_work_group, "The most items in a work-group"},
    {"local_memory_bytes", &DeviceLimits::local_memory_bytes, "For one work-group"},
    {"cache_bytes", &DeviceLimits::cache_bytes, "Of the last level"},
    {"global_memory_bytes", &DeviceLimits::global_memory_bytes, "All of the device's memory"},
    {"max_allocation_bytes", &DeviceLimits::max_allocation_bytes, "The largest buffer"},
    {"vector_bytes", &DeviceLimits::vector_bytes, "The width of a native float vector"},
};

}  // namespace

void DescriptionFlags::add_to(Command& command) {
  command.section("Description of a device");
  for (const auto& field : kStrings)
    command.option(field.flag(), strings.*field.member, field.help);
  command.option("--device-type", type, "GPU, CPU or accelerator (default: judged by the name)");
  for (size_t i = 0; i < limits.size(); ++i) {
    command.option(kLimits[i].flag(), limits[i], kLimits[i].help);
  }
  command.option("--no-fp64", no_fp64, "The device lacks double precision");
  command.section("Options");
}

bool DescriptionFlags::given() const {
  return strings != DeviceStrings{} || type || limits != decltype(limits){} || no_fp64;
}

DeviceInfo DescriptionFlags::device(const DeviceLimits& otherwise) const {
  DeviceInfo device = {.strings = strings, .limits = otherwise};
  for (size_t i = 0; i < limits.size(); ++i) {
    const auto& field = kLimits[i];
    const int64_t value = device.limits.*field.member = limits[i].value_or(otherwise.*field.member);
    // Drivers report 0 for a cache or local memory that a device lacks.
    const bool may_lack = field.member == &DeviceLimits::cache_bytes ||
                          field.member == &DeviceLimits::local_memory_bytes;
    const int64_t least = may_lack ? 0 : 1;
    const int64_t most = largest_value_of(field.member);
    if (value < least || value > most) {
      reject("{} is {}; it must be at least {} and at most {}", field.flag(), value, least, most);
    }
  }
  const IdentityRules& rules = Database::shared()->rules();
  device.strings.type = type ? parse_device_type(*type) : rules.guess_type(strings);
  if (no_fp64) device.limits.fp64 = false;
  return rules.completed(device);
}

DeviceInfo DescriptionFlags::typical_device(Json& assumed) const {
  const Identity identity = identify(device().strings);
  const Figures figures = Database::shared()->rules().figures_of(identity);
  DeviceInfo typical = device(figures.typical_limits());
  if (strings.compute_capability.empty() && identity.architecture.starts_with("SM")) {
    assumed["compute_capability"] = typical.strings.compute_capability =
        identity.architecture.substr(2);
  }
  for (size_t i = 0; i < limits.size(); ++i) {
    if (!limits[i]) assumed[kLimits[i].name] = typical.limits.*kLimits[i].member;
  }
  if (!no_fp64) assumed["fp64"] = typical.limits.fp64;
  assumed["extensions"] = figures.typical_extensions();
  assumed["instructions"] = capabilities_of(typical).instructions;
  return typical;
}

Json to_json(const DeviceStrings& strings) {
  Json json = Json::object();
  for (const auto& field : kStrings) json[field.name] = strings.*field.member;
  json["device_type"] = name_of(strings.type);
  return json;
}

Json to_json(const DeviceLimits& limits) {
  Json json = Json::object();
  for (const auto& field : kLimits) json[field.name] = limits.*field.member;
  json["fp64"] = limits.fp64;
  return json;
}

}  // namespace temper::impl::cli
