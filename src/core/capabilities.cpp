#include "core/capabilities.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "core/text.hpp"

namespace temper::impl {
namespace {

constexpr std::string_view kMesaPlatform = "rusticl";

std::string_view instructions_of(const DeviceInfo& device) {
  const std::string_view named = device.hardware.instructions;
  if (device.ptx_architecture() >= 80) return "ptx80";
  const bool lacks_extension = named.starts_with("dpas") && !device.extensions.intel_matrix;
  if (!named.empty() && !lacks_extension) return named;
  return device.extensions.integer_dot ? "integer_dot" : "";
}

}  // namespace

bool is_x86(const DeviceStrings& strings) {
  const std::string text = lowercase(strings.vendor + ' ' + strings.name);
  return std::ranges::any_of(std::array{"intel", "amd", "advanced micro"}, [&](const char* word) {
    return text.find(word) != std::string::npos;
  });
}

Capabilities capabilities_of(const DeviceInfo& device) {
  const bool runs_like_cpu = device.strings.type == DeviceType::cpu &&
                             device.strings.platform != kMesaPlatform &&
                             !device.hardware.runs_like_gpu;
  const int ptx = device.ptx_architecture();
  const bool is_cuda = device.backend() == Backend::cuda;
  return {.runs_like_cpu = runs_like_cpu,
          .groups_can_wait = ptx >= 70 || runs_like_cpu,
          .async_copy = ptx >= 80,
          .sm90a = ptx == 90 && !device.lacks_sm90a,
          .clusters = ptx >= 90 && is_cuda,
          .reports_spills = device.strings.type == DeviceType::gpu && ptx == 0,
          .local_bytes = ptx == 90 && !is_cuda ? 226 * kKiB : device.limits.local_memory_bytes,
          .instructions = instructions_of(device)};
}

Quirks quirks_of(const DeviceStrings& strings) {
  const bool is_pocl = strings.platform == kPoclPlatform;
  const bool is_mesa = strings.platform == kMesaPlatform;
  const bool is_llvmpipe = strings.name.starts_with("llvmpipe");
  const int major = std::atoi(strings.driver_version.c_str());
  return {.compiles_at_first_launch = is_pocl,
          .assembly_crashes_compiler = is_pocl && major > 3 && major < 7,
          .keeps_casts_in_memory = is_mesa,
          .drops_stores_to_structs = is_mesa && major < 26,
          .unroll_counts_crash_compiler = is_mesa,
          .needs_simple_kernels = is_mesa && major == 22,
          .cuts_loops_short = is_llvmpipe,
          .miscompiles_calls = is_llvmpipe && major > 22,
          .accepts_llvm_options = is_mesa && major < 26,
          .understates_group_size = strings.platform == kNvidiaOpenClPlatform};
}

}  // namespace temper::impl
