#include "routines/quantized.hpp"

#include "core/error.hpp"

namespace temper::impl {

void require_quantized_pair(DType a, DType b) {
  if (is_activation(a) || is_activation(b) || (is_fp8(a) && is_fp8(b))) return;
  reject(
      "the factors are {} and {}; a quantised one needs f16, bf16 or f32 beside it, or fp8 beside "
      "fp8",
      name_of(a), name_of(b));
}

void require_whole_blocks(DType type, int64_t length, std::string_view name) {
  const int64_t values = traits(type).block_values;
  if (length % values == 0) return;
  reject("{} has {} values along k, which is no whole number of {}'s blocks of {}", name, length,
         name_of(type), values);
}

void require_blocks_along_rows(const View& factor, std::string_view name) {
  if (!has_blocks(factor.type) || factor.empty()) return;
  if (factor.col_stride != 1 || (factor.rows > 1 && factor.row_stride == 1)) {
    reject("{} is {}, so its blocks must run along k, the axis that is summed; transpose it", name,
           name_of(factor.type));
  }
  require_whole_blocks(factor.type, factor.cols, name);
  int64_t starts = factor.memory.alignment | factor.offset;
  if (factor.rows > 1) starts |= factor.row_stride;
  if (factor.batch > 1) starts |= factor.batch_stride;
  for (const int64_t offset : factor.batch_offsets) starts |= offset;
  if (starts % 2 != 0 && factor.type != DType::mxfp4)
    reject("{} is {}, so each of its rows must start at an even byte", name, name_of(factor.type));
}

}  // namespace temper::impl
