#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/view.hpp"

namespace temper::impl {

struct Define {
  std::string_view name;
  int64_t value;

  bool operator==(const Define&) const = default;
};

/// One compiled kernel. Sizes are never among its defines, so new sizes reuse it.
struct KernelSpec {
  std::string_view name;  ///< Of the entry point, and of its file under kernels/ without ".cl".
  std::vector<Define> defines;
  int64_t group_size = 1;   ///< Reaches the source as GROUP_SIZE.
  int64_t local_bytes = 0;  ///< Reaches the source as LOCAL_BYTES.
  /// On NVIDIA devices, limits registers so that this many groups fit on a compute unit.
  int64_t resident_groups = 1;
  bool needs_sm90a = false;  ///< It has instructions marked SM90A.

  bool operator==(const KernelSpec&) const = default;
};

/// A batch of matrices as Hopper's TMA sees it: contiguous lines, moved a box at a time.
struct Tensor {
  int64_t length, lines, matrices;
  int64_t line_bytes, matrix_bytes;
  int64_t box_length, box_lines;

  bool operator==(const Tensor&) const = default;
};

/// What CUDA needs to describe a Tensor to a kernel, but for the address.
struct TensorMap {
  enum class Place : uint8_t { a, b, c, scratch };
  /// With the codes that PTX and the driver share. tf32 rounds f32 values as they are loaded.
  enum class Element : uint8_t { bits8 = 0, bits16 = 1, bits32 = 2, tf32 = 11 };

  Tensor tensor;
  Element element;
  Place place;
  int64_t scratch_offset = 0;  ///< In bytes.

  bool operator==(const TensorMap&) const = default;
};

/// Points a launch at part of a problem, or at its transpose.
struct Rebinding {
  bool swaps_inputs = false;
  int64_t a_shift = 0;  ///< In elements, after any swap.
  int64_t c_shift = 0;

  bool operator==(const Rebinding&) const = default;
};

struct Launch {
  KernelSpec kernel;
  int64_t groups = 1;
  std::vector<int64_t> sizes;  ///< The kernel's first argument, a struct of 64-bit integers.
  Rebinding rebinding;
  std::vector<TensorMap> tensor_maps;  ///< Up to three; they become one more argument.
  int64_t repeats = 1;                 ///< If more, the last of `sizes` counts them from 0.

  bool operator==(const Launch&) const = default;
};

/// The launches that solve one problem, in order.
struct Plan {
  std::vector<Launch> launches;
  int64_t scratch_bytes = 0;
  double estimated_seconds = 0;  ///< From the family's cost model; never a measurement.
};

/// Why a config cannot solve a problem on a device.
struct Refusal {
  std::string reason;
};

using Planned = std::variant<Plan, Refusal>;

/// An element in device memory.
struct Address {
  void* memory = nullptr;  ///< A Memory's handle.
  int64_t offset = 0;      ///< In elements.
};

struct ScalarBinding {
  Number value;        ///< For ScalarSource::argument.
  Address address;     ///< For ScalarSource::memory...
  int64_t stride = 0;  ///< ...with this many elements from one matrix's value to the next's.
};

/// The addresses and values of one call: what a Problem leaves open.
struct Bindings {
  Address a;
  Address b;
  Address c;
  ScalarBinding alpha = {.value = 1};
  ScalarBinding beta;
  void* batch_offsets = nullptr;  ///< Three 64-bit offsets for each matrix: of a, b and c.
};

}  // namespace temper::impl
