#include "families/hardware/undocumented.hpp"

#include <algorithm>

namespace temper::impl {
namespace {

Problem product_of(int64_t m, int64_t n, int64_t k, DType type) {
  const auto matrix = [&](int64_t rows, int64_t cols) -> Operand {
    return {{.rows = rows, .cols = cols, .col_stride = rows, .type = type}};
  };
  return {MatMul{0, 1, 2, the_sum()}, {matrix(m, k), matrix(k, n), matrix(m, n)}};
}

/// Its ring takes 200 KiB, and k is deep enough to go all the way round.
SelfCheck large_local_memory() {
  return {"local memory beyond the reported size", product_of(136, 136, 520, DType::f32),
          safe_config(gemm_family(), {{"threads_m", 32},
                                      {"threads_n", 16},
                                      {"item_m", 4},
                                      {"item_n", 8},
                                      {"tile_k", 32},
                                      {"async_stages", 6}})};
}

SelfCheck retargeted_code() {
  return {"sm_90a instructions through OpenCL", product_of(264, 200, 520, DType::f16),
          safe_config(gemm_sm90_family())};
}

}  // namespace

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
