#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "core/plan.hpp"
#include "core/problem.hpp"

namespace temper::impl::sm90 {

/// A Tensor of kernels/gemm_sm90/tensor_copy.h.
using Tensor = std::array<int64_t, 5>;

/// An operand whose columns are its lines, if the copy engine can address it so.
std::optional<Tensor> tensor_by_columns(const Operand& operand);

/// How the kernel gets at one input.
struct Input {
  Tensor tensor;
  bool along_rows = false;
  std::optional<Launch> pack;  ///< Copies it to scratch memory first.
  int64_t packed_bytes = 0;
};

/// `operand` has k as its columns. If it must be packed, it goes `scratch_at` bytes into scratch.
Input input_of(const Operand& operand, bool is_b, int64_t scratch_at);

}  // namespace temper::impl::sm90
