#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// What a device needs to know to build a kernel and to launch it.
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
  /// Reaches the source as SUB_GROUP_SIZE: 0 for a kernel that uses no sub-groups. Where the
  /// driver chooses their size, it is the least that the kernel can work with.
  int64_t sub_group_size = 0;
  bool needs_sm90a = false;  ///< It has instructions marked SM90A.
  /// What the source includes as "generated/arguments.h" and "generated/formulas.h".
  std::string arguments, formulas;

  bool operator==(const KernelSpec&) const = default;
};

struct KernelSpecHash {
  size_t operator()(const KernelSpec& spec) const {
    size_t hash = std::hash<std::string>()(spec.formulas) + spec.arguments.size();
    for (const Define& define : spec.defines) hash = 31 * hash + static_cast<size_t>(define.value);
    return hash;
  }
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
  /// One of the kernel's first three buffers, or its last.
  enum class Place : uint8_t { a, b, c, scratch };
  /// With the codes that PTX and the driver share. tf32 rounds f32 values as they are loaded.
  enum class Element : uint8_t { bits8 = 0, bits16 = 1, bits32 = 2, tf32 = 11 };

  Tensor tensor;
  Element element;
  Place place;
  int64_t scratch_offset = 0;  ///< In bytes.
  bool is_swizzled =
      true;  ///< Then a box has lines of 128 bytes. Otherwise its elements are bytes.

  bool operator==(const TensorMap&) const = default;
};

}  // namespace temper::impl
