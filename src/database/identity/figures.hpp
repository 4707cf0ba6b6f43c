#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include "core/device_info.hpp"
#include "database/store/json.hpp"

// The figures that identity rules give a device: its hardware, and what its driver would report.
namespace temper::impl {

using HardwareMember = std::variant<int64_t Hardware::*, double Hardware::*, bool Hardware::*,
                                    std::string Hardware::*>;

/// Under the names that files give them.
inline constexpr auto kHardwareFields = std::to_array<std::pair<std::string_view, HardwareMember>>({
    {"warp", &Hardware::warp},
    {"smallest_warp", &Hardware::smallest_warp},
    {"schedulers", &Hardware::schedulers},
    {"engines_per_unit", &Hardware::engines_per_unit},
    {"registers_per_unit", &Hardware::registers_per_unit},
    {"registers_per_item", &Hardware::registers_per_item},
    {"items_per_unit", &Hardware::items_per_unit},
    {"local_bytes_per_unit", &Hardware::local_bytes_per_unit},
    {"cache_bytes_per_unit", &Hardware::cache_bytes_per_unit},
    {"f32_rate", &Hardware::f32_rate},
    {"f64_rate", &Hardware::f64_rate},
    {"matrix_i8_rate", &Hardware::matrix_i8_rate},
    {"matrix_16_bit_rate", &Hardware::matrix_16_bit_rate},
    {"matrix_f32_rate", &Hardware::matrix_f32_rate},
    {"matrix_f64_rate", &Hardware::matrix_f64_rate},
    {"local_bytes_per_cycle", &Hardware::local_bytes_per_cycle},
    {"local_load_sharing", &Hardware::local_load_sharing},
    {"first_cache_bytes_per_cycle", &Hardware::first_cache_bytes_per_cycle},
    {"cache_bytes_per_cycle", &Hardware::cache_bytes_per_cycle},
    {"memory_bytes_per_cycle", &Hardware::memory_bytes_per_cycle},
    {"memory_latency_cycles", &Hardware::memory_latency_cycles},
    {"launch_seconds", &Hardware::launch_seconds},
    {"watchdog_seconds", &Hardware::watchdog_seconds},
    {"local_memory_pays", &Hardware::local_memory_pays},
    {"runs_like_gpu", &Hardware::runs_like_gpu},
    {"instructions", &Hardware::instructions},
});

/// Some of the members of Hardware and DeviceLimits, and perhaps "extensions", by name.
class Figures {
 public:
  Figures() = default;
  /// Rejects a name that is unknown, and a value that its member cannot take.
  explicit Figures(const JsonValue& object);

  /// Adds those that this lacks.
  void complete_from(const Figures& other);

  Hardware hardware(DeviceType type) const;

  /// What a driver reports of such a device, for one that is only described.
  DeviceLimits typical_limits() const;
  std::string typical_extensions() const;

 private:
  using Value = std::variant<int64_t, double, bool, std::string>;

  template <typename T>
  void assign(std::string_view name, T& member) const;

  std::map<std::string, Value, std::less<>> values_;
};

}  // namespace temper::impl
