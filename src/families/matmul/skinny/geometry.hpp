#pragma once

#include <cstdint>

#include "families/family.hpp"
#include "families/hardware/gpu_model.hpp"

namespace temper::impl::skinny {

inline constexpr int64_t kStripRows = 16;

/// The parameters of the gemm_skinny family; gemm_skinny.cpp says what each means.
struct Tiling {
  int64_t warps, runs, most_strips, tile_n, stages;
};

/// All that follows from a tiling, a problem and a device.
struct Geometry {
  Tiling tiling;
  int64_t part_bytes, pitch;   ///< Of a strip's row, in global and in local memory.
  int64_t copy_bytes, copies;  ///< By each lane, for a strip.
  int64_t registers;           ///< For each work-item, estimated.
  int64_t local_bytes;
  int64_t resident_groups;
  int64_t strips;  ///< In a tile.
  int64_t groups;

  int64_t group_size() const { return 32 * tiling.warps; }
};

Geometry geometry_of(const Product& product, const Tiling& tiling, const GpuModel& gpu);

double estimated_seconds(const Product& product, const Geometry& geometry, const GpuModel& gpu);

}  // namespace temper::impl::skinny
