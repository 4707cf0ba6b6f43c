#include "families/hardware/undocumented.hpp"

#include <algorithm>

#include "core/shape.hpp"
#include "families/matmul/sm90/gemm_sm90.hpp"
#include "families/matmul/tiled/gemm.hpp"

namespace temper::impl {
namespace {

/// Its ring takes 200 KiB, and k is deep enough to go all the way round.
SelfCheck large_local_memory() {
  return {"local memory beyond the reported size", problem_of({.m = 136, .n = 136, .k = 520}),
          safe_config(gemm_family(), {{"threads_m", 32},
                                      {"threads_n", 16},
                                      {"item_m", 4},
                                      {"item_n", 8},
                                      {"tile_k", 32},
                                      {"async_stages", 6}})};
}

SelfCheck retargeted_code() {
  return {"sm_90a instructions through OpenCL",
          problem_of({.m = 264, .n = 200, .k = 520, .type = DType::f16, .out_type = DType::f16}),
          safe_config(gemm_sm90_family())};
}

}  // namespace

int64_t usable_local_bytes(const DeviceInfo& device) {
  const bool hopper_opencl = device.backend() == Backend::opencl && device.ptx_architecture() == 90;
  return hopper_opencl ? 226 * kKiB : device.limits.local_memory_bytes;
}

std::vector<SelfCheck> self_checks_for(const Plan& plan, const DeviceInfo& device) {
  std::vector<SelfCheck> checks;
  if (device.backend() != Backend::opencl) return checks;
  const auto any_kernel = [&](const auto& predicate) {
    return std::ranges::any_of(plan.launches, predicate, &Launch::kernel);
  };
  if (any_kernel([&](const KernelSpec& kernel) {
        return kernel.local_bytes > device.limits.local_memory_bytes;
      })) {
    checks.push_back(large_local_memory());
  }
  if (any_kernel([](const KernelSpec& kernel) { return kernel.needs_sm90a; })) {
    checks.push_back(retargeted_code());
  }
  return checks;
}

}  // namespace temper::impl
