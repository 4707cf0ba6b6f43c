#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "families/family.hpp"
#include "families/hardware/gpu_model.hpp"

// The instructions that do several multiply-adds of a product at once.
namespace temper::impl {

/// Which elements of a factor each lane passes. A line is a row of a, or a column of b. Lane l has
/// `run` values of k from l / line_lanes * run, wrapping around, of the line l % line_lanes and of
/// every line_lanes-th after it.
struct LaneMap {
  int64_t line_lanes = 0;
  int64_t run = 0;
};

/// A warp adds the product of an m x k and a k x n matrix to its sums.
struct Instruction {
  /// Which file of kernels/matmul/tiled feeds it; as ATOM in gemm.cl.
  enum class Atom : uint8_t { ldmatrix = 1, lane_maps, dot };

  std::string_view name;  ///< Defined in the kernel, to select the call.
  std::string_view sets;  ///< Of Capabilities::instructions, those that have it.
  DType input;            ///< Also serves the complex type of these parts.
  DType factor;           ///< What inputs are widened to.
  Atom atom;
  int64_t m, n, k;
  int64_t lanes_m, lanes_n;  ///< The grid of lanes over the sums.
  LaneMap a, b;              ///< ldmatrix has a layout of its own.
  /// A lane's sums are every lanes_m-th row, and not adjacent ones.
  bool interleaves_rows = false;
  bool rounds_inputs = false;  ///< So it needs the mode tf32.

  int64_t lanes() const { return lanes_m * lanes_n; }
  bool is_warp_wide() const { return atom != Atom::dot; }
  /// Its kernel asks for sub-groups of its lanes, and for twice the usual registers.
  bool is_intels() const { return sets.starts_with("dpas"); }
};

std::span<const Instruction> all_instructions();

/// The device's for this product, or null. A CPU emulates the set that its Hardware names, or else
/// NVIDIA's, so that the code around them can be tested anywhere.
const Instruction* instruction_for(const Product& product, const Target& target);

/// Real multiply-adds that a unit does in a cycle; 0 for an emulation.
double rate_of(const Instruction& instruction, const GpuModel& gpu);

/// Adds what selects the instruction in a kernel, and its shape.
void define_instruction(const Instruction& instruction, const Target& target, Launch& launch);

}  // namespace temper::impl
