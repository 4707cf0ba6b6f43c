#pragma once

#include <cstdint>
#include <variant>

#include "families/hardware/gpu_model.hpp"
#include "families/matmul/instructions.hpp"
#include "families/matmul/launch.hpp"

namespace temper::impl::registers {

/// The parameters of the gemm_registers family; gemm_registers.cpp says what each means.
struct Tiling {
  int64_t threads_m, threads_n;
  int64_t item_m, item_n;
  int64_t tile_k;
  int64_t sub_group;
  int64_t dot;
  int64_t split_groups;

  int64_t tile_m() const { return threads_m * item_m; }
  int64_t tile_n() const { return threads_n * item_n; }
  int64_t group_size() const { return threads_m * threads_n; }
};

/// How one input is loaded; kernels/matmul/registers/panel.h describes the members.
struct Side {
  int64_t rows;
  bool along_k;
  int64_t vector;
  bool block_reads = false;
};

/// All that follows from a tiling, a problem and a device.
struct Geometry {
  Tiling tiling;
  const Instruction* dot = nullptr;
  Side a, b;
  int64_t lanes, run;  ///< LANES and A_RUN in the kernel.
  int64_t registers;   ///< For each work-item, estimated.
  int64_t tiles_m, tiles_n;
  KSplit split;
  int64_t groups;
  int64_t working_groups;  ///< The others lie outside a triangle, and end at once.

  int64_t factor_depth() const { return dot != nullptr ? dot->k : 1; }
};

/// Holds every rule of the family.
std::variant<Geometry, Refusal> geometry_of(const Product& product, const Tiling& tiling,
                                            const Target& target);

/// The predicted time of a call among others back to back.
double estimated_seconds(const Product& product, const Geometry& geometry, const Target& target);

}  // namespace temper::impl::registers
