#include "core/capabilities.hpp"

#include <cstdlib>

#include "core/text.hpp"

namespace temper::impl {
namespace {

constexpr std::string_view kMesaPlatform = "rusticl";

}  // namespace

Vendor vendor_of(const DeviceStrings& strings) {
  using enum Vendor;
  constexpr std::pair<std::string_view, Vendor> kWords[] = {
      {"nvidia", nvidia}, {"geforce", nvidia}, {"amd", amd},           {"advanced micro", amd},
      {"radeon", amd},    {"gfx", amd},        {"intel", intel},       {"apple", apple},
      {"mali", arm},      {"immortalis", arm}, {"qualcomm", qualcomm}, {"adreno", qualcomm}};
  const std::string text = lowercase(strings.vendor + ' ' + strings.name);
  for (const auto& [word, vendor] : kWords) {
    if (text.find(word) != std::string::npos) return vendor;
  }
  return unknown;
}

Capabilities capabilities_of(const DeviceInfo& device) {
  const bool runs_like_cpu =
      device.strings.type == DeviceType::cpu && device.strings.platform != kMesaPlatform;
  const int ptx = device.ptx_architecture();
  const bool is_cuda = device.backend() == Backend::cuda;
  return {.runs_like_cpu = runs_like_cpu,
          .groups_can_wait = ptx >= 70 || runs_like_cpu,
          .async_copy = ptx >= 80,
          .sm90a = ptx == 90 && !device.lacks_sm90a,
          .clusters = ptx >= 90 && is_cuda,
          .local_bytes = ptx == 90 && !is_cuda ? 226 * kKiB : device.limits.local_memory_bytes};
}

Quirks quirks_of(const DeviceStrings& strings) {
  const bool is_pocl = strings.platform == kPoclPlatform;
  const bool is_mesa = strings.platform == kMesaPlatform;
  const int major = std::atoi(strings.driver_version.c_str());
  return {.compiles_at_first_launch = is_pocl,
          .assembly_crashes_compiler = is_pocl && major > 3 && major < 7,
          .loop_hints_crash_compiler = is_mesa,
          .needs_simple_kernels = is_mesa && major == 22,
          .cuts_loops_short = strings.name.starts_with("llvmpipe"),
          .understates_group_size = strings.platform == kNvidiaOpenClPlatform};
}

}  // namespace temper::impl
