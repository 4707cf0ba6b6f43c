#pragma once

#include <cstdlib>
#include <string_view>

// What the stand-ins for NVRTC and NVIDIA's driver agree on.
namespace temper::testing {

inline constexpr std::string_view kStandInCubin = "the stand-in's machine code";

/// A fact about the machine, which a test may set in the environment before its first call.
struct StandInSetting {
  const char* variable;
  int usual;

  int value() const {
    const char* text = std::getenv(variable);
    return text != nullptr ? std::atoi(text) : usual;
  }
};

inline constexpr StandInSetting kStandInCudaMajor = {"STAND_IN_CUDA_MAJOR", 13};
inline constexpr StandInSetting kStandInArchitecture = {"STAND_IN_ARCHITECTURE", 80};
/// No toolkit has built-ins for such a version.
inline constexpr StandInSetting kStandInNvrtcMinor = {"STAND_IN_NVRTC_MINOR", 99};

}  // namespace temper::testing
