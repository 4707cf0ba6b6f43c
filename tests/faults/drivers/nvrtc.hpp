#pragma once

#include <string_view>

// What the stand-ins for NVRTC and NVIDIA's driver agree on.
namespace temper::testing {

inline constexpr int kStandInCudaMajor = 13;
inline constexpr int kStandInArchitecture = 80;
inline constexpr std::string_view kStandInCubin = "the stand-in's machine code";

}  // namespace temper::testing
