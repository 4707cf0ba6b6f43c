#pragma once

#include <cstdint>

#include "core/device_info.hpp"
#include "core/dtype.hpp"

namespace temper::impl {

/// What cost models need to know of a GPU and drivers do not report: figures typical of its vendor.
/// A "unit" is what one work-group runs on. Registers are 32 bits wide.
struct GpuModel {
  int64_t warp = 32;             ///< Work-items that share an instruction.
  int64_t schedulers = 4;        ///< Warps that a unit runs at the same moment.
  double lanes = 64;             ///< f32 multiply-adds a unit does in a cycle.
  double fp64_share = 1.0 / 16;  ///< The f64 rate over the f32 rate.
  int64_t engines_per_unit = 1;  ///< Of what the driver counts as compute units.
  int64_t registers_per_unit = 32768;
  int64_t registers_per_item = 128;  ///< Beyond these a kernel spills.
  int64_t items_per_unit = 1024;
  int64_t local_bytes_per_unit = 0;
  double local_bytes_per_cycle = 64;  ///< For one unit, as are the next two.
  double cache_bytes_per_cycle = 16;
  double memory_bytes_per_cycle = 8;
  double memory_latency_cycles = 600;
  double launch_seconds = 10e-6;
  bool async_copy = false;
  double matrix_lanes = 0;  ///< As `lanes`, for 32-bit inputs through mma.sync.
  double fp64_matrix_lanes = 0;
  int64_t cache_bytes_per_unit = 0;  ///< Of the last level; 0 to believe the driver.
  int64_t units = 1;
  int64_t cache_bytes = 0;
  double hertz = 0;

  /// Real multiply-adds of this accumulator type that a unit does in a cycle.
  double lanes_for(DType type) const { return needs_fp64(type) ? lanes * fp64_share : lanes; }

  /// The same on the matrix unit, for this input type; 0 if there is none.
  double matrix_lanes_for(DType type) const {
    if (needs_fp64(type)) return fp64_matrix_lanes;
    return matrix_lanes * 4 / real(size_of(type));
  }
};

GpuModel gpu_model_of(const DeviceInfo& device);

}  // namespace temper::impl
