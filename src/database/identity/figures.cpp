#include "database/identity/figures.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "database/store/device_fields.hpp"

namespace temper::impl {
namespace {

/// The shortest among display drivers: Panfrost's and Adreno's.
constexpr double kUsualWatchdogSeconds = 0.5;

template <typename Number>
Number within(const JsonValue& value, Number number, Number least, Number most) {
  if (number < least || number > most)
    value.reject_as_not(fmt::format("from {} to {}", least, most));
  return number;
}

/// Cost models divide by the others.
bool may_be_zero(std::string_view name) {
  return name.starts_with("matrix_") || name.ends_with("_bytes_per_unit") ||
         name == "smallest_warp" || name == "first_cache_bytes_per_cycle" ||
         name == "watchdog_seconds";
}

int64_t read(const JsonValue& value, int64_t Hardware::* /*member*/) {
  const bool is_of_memory = value.name().ends_with("_bytes_per_unit");
  return within<int64_t>(value, value.integer(), may_be_zero(value.name()) ? 0 : 1,
                         int64_t{1} << (is_of_memory ? 30 : 20));
}

double read(const JsonValue& value, double Hardware::* /*member*/) {
  return within(value, value.number(), may_be_zero(value.name()) ? 0 : 1e-9, 1e6);
}

bool read(const JsonValue& value, bool Hardware::* /*member*/) { return value.boolean(); }

std::string read(const JsonValue& value, std::string Hardware::* /*member*/) {
  return value.text();
}

}  // namespace

Figures::Figures(const JsonValue& object) {
  for (const JsonValue& given : object.members()) {
    const auto is_given = [&](const auto& field) { return field.first == given.name(); };
    const auto figure = std::ranges::find_if(kHardwareFields, is_given);
    const auto limit = std::ranges::find_if(kDeviceLimitFields, is_given);
    Value& value = values_[std::string(given.name())];
    if (figure != kHardwareFields.end()) {
      std::visit([&](auto member) { value = read(given, member); }, figure->second);
    } else if (limit != kDeviceLimitFields.end()) {
      value = within<int64_t>(given, given.integer(), 1, largest_value_of(limit->second));
    } else if (given.name() == "fp64") {
      value = given.boolean();
    } else if (given.name() == "extensions") {
      value = given.text();
    } else {
      reject("there is no figure called '{}'", printable(given.name()));
    }
  }
}

void Figures::complete_from(const Figures& other) {
  values_.insert(other.values_.begin(), other.values_.end());
}

template <typename T>
void Figures::assign(std::string_view name, T& member) const {
  if (const auto found = values_.find(name); found != values_.end()) {
    member = std::get<T>(found->second);
  }
}

Hardware Figures::hardware(DeviceType type) const {
  Hardware hardware = {.watchdog_seconds = type == DeviceType::gpu ? kUsualWatchdogSeconds : 0};
  for (const auto& field : kHardwareFields) {
    std::visit([&](auto member) { assign(field.first, hardware.*member); }, field.second);
  }
  return hardware;
}

DeviceLimits Figures::typical_limits() const {
  DeviceLimits limits;
  for (const auto& [name, member] : kDeviceLimitFields) assign(name, limits.*member);
  assign("fp64", limits.fp64);
  return limits;
}

std::string Figures::typical_extensions() const {
  std::string names;
  assign("extensions", names);
  return names;
}

}  // namespace temper::impl
