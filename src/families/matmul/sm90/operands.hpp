#pragma once

#include <cstdint>
#include <optional>

#include "families/plan.hpp"

// How the kernel gets at its operands: through TMA, in place where that can be done.
namespace temper::impl::sm90 {

inline constexpr int64_t kLineBytes = 128;

inline bool is_three_tf32(const Product& product) {
  return product.a().type == DType::f32 && product.mode == MathMode::split;
}

struct Input {
  TensorMap map;
  bool along_rows = false;
  std::optional<Launch> pack;  ///< Copies it to scratch memory first.
  int64_t packed_bytes = 0;
};

/// If the input must be packed, it goes `scratch_at` bytes into scratch memory.
Input input_a(const Product& product, int64_t scratch_at);
Input input_b(const Product& product, int64_t scratch_at);

/// Nothing if TMA cannot write c.
std::optional<TensorMap> output_map(const Product& product);

}  // namespace temper::impl::sm90
