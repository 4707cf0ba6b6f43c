#pragma once

#include <cstdint>
#include <vector>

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

/// How stream-K cuts the tiles of the last wave; see kernels/matmul/sm90/pieces.h.
struct Tail {
  int64_t tiles = 0;  ///< Each has a cluster as its owner.
  int64_t helpers = 0;
  int64_t parts = 0;  ///< That the helpers sum, of all tiles.
  int64_t owner_depth = 0, helper_depth = 0;
};

/// All that follows from a schedule, a problem and a device.
struct Geometry {
  Schedule schedule;
  Step step;
  Input a, b;
  Output c;
  int64_t store_sets;  ///< Of buffers through which c is written; 0 if it is not.
  bool b_in_registers;
  /// If not 0, the producers are in a whole warpgroup, which gives its registers to the consumers.
  int64_t traded_registers;
  int64_t groups_down, groups_across;  ///< In a cluster.
  int64_t tiles_m, tiles_n;            ///< Of whole clusters.
  KSplit split;
  Tail tail;
  int64_t maps_at;
  int64_t scratch_bytes;
  int64_t local_bytes;
  int64_t resident_groups;  ///< 0 if the sums do not fit in registers.
  int64_t assignments;      ///< Each is a tile, or a split of one, for every group of a cluster.
  int64_t working_assignments;  ///< The others lie outside a triangle.
  int64_t clusters;
  double seconds;  ///< Predicted.

  int64_t groups() const { return clusters * schedule.cluster; }
  int64_t group_size() const {
    return 128 * schedule.consumers + (traded_registers > 0 ? 128 : 64);
  }
};

/// Any swap of the inputs has been made.
Geometry geometry_of(const Product& product, const Schedule& schedule, const Target& target,
                     const GpuModel& gpu);

/// How many neighbouring rows of a tile share a scale of a.
int64_t rows_per_scale(const Product& product, const Schedule& schedule);

/// The stages that fill a unit's shared memory.
int64_t most_stages(const Product& product, const Schedule& schedule, const Target& target);

/// The predicted time for a helper to hand its sums over, in steps along k.
double hand_over_steps(const Product& product, const Geometry& geometry, const GpuModel& gpu);

/// With every launch of the plan.
double estimated_seconds(const Product& product, const Geometry& geometry, const GpuModel& gpu);

/// The schedules that the cost model likes best for the problem, among a spread of sound ones.
std::vector<Schedule> promising_schedules(const Product& product, const Target& target);

}  // namespace temper::impl::sm90
