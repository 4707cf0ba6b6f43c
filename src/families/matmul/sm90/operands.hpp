#pragma once

#include <cstdint>
#include <optional>

#include "core/plan.hpp"
#include "core/problem.hpp"

// How the kernel gets at its operands: through TMA, in place where that can be done.
namespace temper::impl::sm90 {

inline constexpr int64_t kLineBytes = 128;

constexpr bool is_three_tf32(const Problem& problem) {
  return problem.a.type == DType::f32 && problem.mode == MathMode::split;
}

struct Input {
  TensorMap map;
  bool along_rows = false;
  std::optional<Launch> pack;  ///< Copies it to scratch memory first.
  int64_t packed_bytes = 0;
};

/// If the input must be packed, it goes `scratch_at` bytes into scratch memory.
Input input_a(const Problem& problem, int64_t scratch_at);
Input input_b(const Problem& problem, int64_t scratch_at);

/// Nothing if TMA cannot write c.
std::optional<TensorMap> output_map(const Problem& problem);

}  // namespace temper::impl::sm90
