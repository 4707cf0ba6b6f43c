#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "core/device_info.hpp"
#include "database/identity/figures.hpp"

namespace temper::impl {

/// Stands for whatever a device's strings do not determine.
inline constexpr std::string_view kUnknown = "unknown";

/// What a device is, however its driver spells it.
struct Identity {
  std::string vendor;  ///< "NVIDIA".
  DeviceType type = DeviceType::gpu;
  std::string architecture;  ///< "SM8.6".
  std::string model;         ///< "geforce rtx 3090".
  std::string runtime;       ///< "CUDA".

  /// Whether the strings say too little to tell this chip from others.
  bool anonymous = false;
  std::string lineage;  ///< The line of architectures that this one belongs to; empty for none.
  double position = 0;  ///< Along the lineage; later is larger.

  bool operator==(const Identity&) const = default;
};

/// The rules of data/identity.json, after those of a user's identity.json. Thread-safe.
class IdentityRules {
 public:
  /// A user's file that cannot be used is left out; see problem().
  explicit IdentityRules(const std::string& user_dir);
  ~IdentityRules();

  Identity identify(const DeviceStrings& strings) const;

  Figures figures_of(const Identity& identity) const;

  /// With the hardware and the extensions that are typical of it, for a device that is not there.
  DeviceInfo completed(DeviceInfo device) const;

  /// For a description that does not state its type.
  DeviceType guess_type(const DeviceStrings& strings) const;

  /// Changes whenever the rules do.
  const std::string& fingerprint() const { return fingerprint_; }

  /// Why the user's file was left out; empty if it was not.
  const std::string& problem() const { return problem_; }

 private:
  struct Tables;
  std::unique_ptr<Tables> tables_;
  std::string fingerprint_, problem_;
};

/// By the rules of the process's database.
Identity identify(const DeviceStrings& strings);

/// For a device that a driver lists, by the rules in the folder that the environment names.
Hardware hardware_of(const DeviceStrings& strings);

/// The model. Where a CPU's strings name neither the chip nor its instruction set, the width of its
/// vectors gives the latter: "epyc (AVX2)".
std::string model_of(const Identity& identity, const DeviceLimits& limits);

/// What its owner would call it: the board's name if there is one, or else the device's.
std::string display_name(const DeviceStrings& strings);

/// "NVIDIA GPU, SM8.6, geforce rtx 3090, CUDA".
std::string to_string(const Identity& identity);

}  // namespace temper::impl
