#pragma once

#include <cstdint>

#include "core/device_info.hpp"
#include "core/dtype.hpp"

namespace temper::impl {

/// An architecture's figures, with what the driver reports of one device.
struct GpuModel : Hardware {
  int64_t units = 1;
  int64_t cache_bytes = 0;
  double hertz = 0;

  /// Real multiply-adds of this accumulator type that a unit does in a cycle.
  double rate_for(DType type) const { return needs_fp64(type) ? f64_rate : f32_rate; }

  /// The same by matrix or dot instructions, for this input type; 0 if there are none.
  double matrix_rate_for(DType type) const;

  /// 1 for a work-item that has room for so many registers.
  double spill_slowdown(int64_t registers) const;

  /// As a kernel meets it that asks for warps of this size. Wider ones leave an item fewer
  /// registers.
  GpuModel with_warps_of(int64_t size) const;
};

GpuModel gpu_model_of(const DeviceInfo& device);

}  // namespace temper::impl
