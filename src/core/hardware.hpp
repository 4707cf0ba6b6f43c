#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace temper::impl {

/// What cost models need to know of a GPU, and drivers do not report. The identity rules give each
/// architecture its own; docs/device-identity.md describes the members. The defaults are for a GPU
/// that no rule knows.
///
/// A "unit" is what one work-group runs on. Rates are for one unit and one cycle, and registers are
/// 32 bits wide.
struct Hardware {
  int64_t warp = 32;
  int64_t smallest_warp = 0;  ///< That a kernel may ask for; 0 if it is `warp`.
  int64_t schedulers = 4;
  int64_t engines_per_unit = 1;
  int64_t registers_per_unit = 32768;
  int64_t registers_per_item = 128;
  int64_t items_per_unit = 1024;
  int64_t local_bytes_per_unit = 0;
  int64_t cache_bytes_per_unit = 0;

  double f32_rate = 64, f64_rate = 4;
  /// Of the matrix instructions; 0 where the type has none.
  double matrix_i8_rate = 0, matrix_16_bit_rate = 0, matrix_f32_rate = 0, matrix_f64_rate = 0;
  double local_bytes_per_cycle = 64;
  double local_load_sharing = 2;
  double first_cache_bytes_per_cycle = 0;  ///< 0 where products always use local memory.
  double cache_bytes_per_cycle = 16;
  double memory_bytes_per_cycle = 8;
  double memory_latency_cycles = 600;
  double launch_seconds = 10e-6;
  double watchdog_seconds = 0;

  bool local_memory_pays = true;
  bool runs_like_gpu = false;  ///< For a CPU.
  std::string instructions;    ///< Names a set in families/matmul/instructions.cpp.
};

/// NVIDIA's drivers say whether there is a watchdog, but not how long it waits. This is Windows'.
inline constexpr double kNvidiaWatchdogSeconds = 2;

/// The optional parts of OpenCL C that kernels can use.
struct Extensions {
  bool sub_groups = false;
  bool intel_sub_groups = false;  ///< With block reads, and in OpenCL C 1.2.
  bool required_sub_group_size = false;
  bool intel_matrix = false;
  bool integer_dot = false;
};

/// From a driver's list of names.
Extensions extensions_in(std::string_view names);

}  // namespace temper::impl
