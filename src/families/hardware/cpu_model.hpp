#pragma once

#include <cstdint>

#include "core/device_info.hpp"

namespace temper::impl {

/// What cost models assume of a CPU, from the little that its driver reports.
struct CpuModel {
  int64_t cores;
  int64_t vector_bytes;  ///< 16, 32 or 64.
  int64_t vector_registers;
  double hertz;
  int64_t l1_bytes = 32 * kKiB;
  int64_t l2_bytes;
  int64_t l3_bytes;
  /// For each core.
  double l2_bytes_per_cycle = 24;
  double l3_bytes_per_cycle = 10;
  double memory_bytes_per_cycle = 5;
  /// For all cores together.
  double shared_memory_bytes_per_cycle = 64;
  double launch_seconds = 10e-6;
};

CpuModel cpu_model_of(const DeviceInfo& device);

}  // namespace temper::impl
