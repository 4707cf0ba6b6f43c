#include "families/hardware/cpu_model.hpp"

#include <algorithm>

#include "core/capabilities.hpp"

namespace temper::impl {

CpuModel cpu_model_of(const DeviceInfo& device) {
  const DeviceLimits& limits = device.limits;
  const int64_t cores = std::max<int64_t>(limits.compute_units, 1);
  const int64_t vector_bytes = limits.vector_bytes >= 64 ? 64 : limits.vector_bytes >= 32 ? 32 : 16;
  // Only x86 before AVX-512 has as few as 16 vector registers.
  const bool x86 = vector_bytes == 32 || is_x86(device.strings);
  return {.cores = cores,
          .vector_bytes = vector_bytes,
          .vector_registers = x86 && vector_bytes < 64 ? 16 : 32,
          .hertz = 1e6 * real(std::max<int64_t>(limits.clock_mhz, 1000)),
          // PoCL reports a core's own cache as its local memory.
          .l2_bytes = std::clamp(limits.local_memory_bytes, 256 * kKiB, 2 * kMiB),
          .l3_bytes = limits.cache_bytes};
}

}  // namespace temper::impl
