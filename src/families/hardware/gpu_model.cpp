#include "families/hardware/gpu_model.hpp"

#include <algorithm>

namespace temper::impl {

double GpuModel::matrix_rate_for(DType type) const {
  if (needs_fp64(type)) return matrix_f64_rate;
  if (is_narrow(type)) return matrix_16_bit_rate;
  return type == DType::i8 ? matrix_i8_rate : matrix_f32_rate;
}

double GpuModel::spill_slowdown(int64_t registers) const {
  const double excess = real(registers) / real(std::max<int64_t>(registers_per_item, 1));
  return excess > 1 ? 3 * excess : 1;
}

GpuModel GpuModel::with_warps_of(int64_t size) const {
  GpuModel model = *this;
  if (smallest_warp == 0 || size < smallest_warp) return model;
  model.warp = size;
  model.registers_per_item = registers_per_item * smallest_warp / size;
  return model;
}

GpuModel gpu_model_of(const DeviceInfo& device) {
  GpuModel model = {device.hardware};
  const DeviceLimits& limits = device.limits;
  model.units = std::max<int64_t>(limits.compute_units / model.engines_per_unit, 1);
  // Some drivers report no clock, or 1 MHz.
  model.hertz = 1e6 * real(std::max<int64_t>(limits.clock_mhz, 300));
  model.local_bytes_per_unit = std::max(model.local_bytes_per_unit, limits.local_memory_bytes);
  model.cache_bytes = std::max(model.cache_bytes_per_unit * model.units, limits.cache_bytes);
  return model;
}

}  // namespace temper::impl
