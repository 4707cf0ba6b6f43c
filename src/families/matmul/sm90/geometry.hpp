#pragma once

#include <cstdint>
#include <optional>

#include "families/family.hpp"
#include "families/hardware/gpu_model.hpp"
#include "families/matmul/launch.hpp"
#include "families/matmul/sm90/operands.hpp"

namespace temper::impl::sm90 {

/// The parameters of the gemm_sm90 family; gemm_sm90.cpp says what each means.
struct Schedule {
  int64_t tile_m;
  int64_t consumers;
  int64_t stages;
  int64_t cluster;
  int64_t swap_inputs;
  int64_t split_groups;

  int64_t tile_n() const { return 64 * consumers; }
};

/// All that follows from a schedule, a problem and a device.
struct Geometry {
  Schedule schedule;
  Input a, b;
  std::optional<TensorMap> c;  ///< Present if TMA may write it.
  bool b_in_registers;
  bool trades_registers;  ///< The producer is a whole warpgroup, which gives its registers away.
  KSplit split;
  int64_t maps_at;
  int64_t scratch_bytes;
  int64_t local_bytes;
  int64_t resident_groups;  ///< 0 if the sums do not fit in registers.
  int64_t assignments;      ///< Each is a tile, or a split of one, for every group of a cluster.
  int64_t working_assignments;  ///< The others lie outside a triangle.
  int64_t clusters;
};

/// Any swap of the inputs has been made.
Geometry geometry_of(const Product& product, const Schedule& schedule, const Target& target,
                     const GpuModel& gpu);

/// The predicted time, without the cost of launching.
double estimated_seconds(const Product& product, const Geometry& geometry, const GpuModel& gpu);

}  // namespace temper::impl::sm90
