#pragma once

#include <cstdint>
#include <variant>

#include "families/family.hpp"
#include "families/hardware/gpu_model.hpp"
#include "families/matmul/instructions.hpp"
#include "families/matmul/launch.hpp"
#include "families/matmul/tiled/decoding.hpp"

namespace temper::impl::tiled {

/// The parameters of the gemm family; gemm.cpp says what each means.
struct Tiling {
  int64_t threads_m, threads_n;
  int64_t item_m, item_n;
  int64_t tile_k;
  int64_t slices;
  int64_t async_stages;
  int64_t transpose_a, transpose_b;
  int64_t matrix_unit;
  int64_t split_groups;

  int64_t tile_m() const { return threads_m * item_m; }
  int64_t tile_n() const { return threads_n * item_n; }
  int64_t subtile_group_size() const { return threads_m * threads_n * slices; }
  int64_t slice_k() const { return tile_k / slices; }
  bool async() const { return async_stages > 0; }
  int64_t stages() const { return async() ? async_stages : 2; }
};

/// How one input is copied and held; kernels/matmul/tiled/tiling.h describes the members.
struct Side {
  int64_t run;
  bool conjugated;
  bool along_k;
  bool unit_stride;
  int64_t vector;
  int64_t lanes;
  bool local_along_k;
  int64_t pitch;
  bool swaps_halves;
  int64_t copies;      ///< By each work-item, for each step.
  int64_t stage_size;  ///< Elements of local memory for one step.
};

/// All that follows from a tiling, a problem and a device.
struct Geometry {
  Tiling tiling;
  Decoding decoding;
  const Instruction* instruction = nullptr;  ///< Null for plain multiply-adds.
  Side a, b;
  int64_t c_vector, c_pitch;
  int64_t passes;  ///< Of the sums through local memory; 0 if they go straight to c.
  int64_t local_bytes;
  int64_t registers;        ///< For each work-item, estimated.
  int64_t resident_groups;  ///< That a unit holds at once.
  int64_t tiles_m, tiles_n;
  KSplit split;
  int64_t subtile_groups;  ///< In a group, each with a tile of its own.
  int64_t groups;
  int64_t working_groups;  ///< The others lie outside a triangle, and end at once.

  /// Of a row of ones in local memory, which serves as any row of a.
  int64_t ones_size() const {
    return round_up(std::max(tiling.tile_m(), tiling.tile_k), kMaxAlignment);
  }
  int64_t group_size() const { return subtile_groups * tiling.subtile_group_size(); }
  bool uses(Instruction::Atom atom) const {
    return instruction != nullptr && instruction->atom == atom;
  }
  bool is_warp_wide() const { return instruction != nullptr && instruction->is_warp_wide(); }
  bool widens() const {
    return instruction != nullptr && instruction->factor != instruction->input;
  }
};

/// With the warps and registers that the geometry's instruction needs.
GpuModel model_for(const Geometry& geometry, const GpuModel& gpu);

/// Holds every rule of the family.
std::variant<Geometry, Refusal> geometry_of(const Staged& staged, const Tiling& tiling,
                                            const Target& target, const GpuModel& gpu);

/// The predicted time of a call among others back to back.
double estimated_seconds(const Product& product, const Geometry& geometry, const GpuModel& model);

/// What that becomes once the device has been busy with such products for a while.
double sustained_seconds(double burst_seconds, const Product& product, const Geometry& geometry,
                         const GpuModel& gpu);

/// The tilings that the cost model likes best for the problem, among a spread of sound ones.
std::vector<Tiling> promising_tilings(const Product& asked, const Target& target);

}  // namespace temper::impl::tiled
