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

/// Whether b is decoded in registers, to a's type.
inline bool decodes(const Product& product) {
  return is_narrow(product.a().type) && size_of(product.b().type) == 1;
}

/// Whether each step scales each row of a by a number of its own.
bool loads_row_scales(const Product& product);

/// c's transpose as the product of b's and a's.
Product transposed_product(Product product);

/// As the matrix units get it: an a of fp8 may stand for its copy in f16.
Product as_multiplied(Product product);

/// How the scales of b's blocks come in; mirrors kernels/matmul/sm90/decoding.h.
enum class Summing : uint8_t { in_parts, rescaled, of_values };

/// What a stage holds of each row of a, and each column of b.
struct Step {
  int64_t depth;
  int64_t a_lines = 1;
  int64_t b_line_bytes = kLineBytes;
  /// If b is decoded, the whole blocks that hold the step.
  int64_t loaded_depth = depth, loaded_bytes = 0;
  Summing summing = Summing::in_parts;
};

Step step_of(const Product& product, int64_t tile_m);

struct Input {
  TensorMap map;  ///< Without the lines of its boxes, which depend on the tile.
  bool along_rows = false;
  int64_t packed_bytes = 0;  ///< If not 0, it is first copied to scratch memory.

  int64_t rows() const { return along_rows ? map.tensor.length : map.tensor.lines; }
};

Input input_a(const Product& product);
Input input_b(const Product& product, const Step& step);

/// The launch that copies the input at `place` to where its map says.
Launch pack_launch(const Product& product, TensorMap::Place place, const Input& input);

/// For a tile that has `rows` of the input, of which `sharers` groups each load a share.
TensorMap map_for(const Input& input, int64_t rows, int64_t sharers);

struct Output {
  bool is_staged = false;  ///< It is overwritten through shared memory, in whole lines.
  bool by_rows = false;
  std::optional<TensorMap> map;  ///< Present if TMA may write those lines.
};

Output output_of(const Product& product);

}  // namespace temper::impl::sm90
