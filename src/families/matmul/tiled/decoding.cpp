#include "families/matmul/tiled/decoding.hpp"

#include "core/arithmetic.hpp"
#include "families/matmul/quantized/factors.hpp"

namespace temper::impl::tiled {

Staged staged_of(const Product& product) {
  Staged staged = {product};
  if (!is_quantized_product(product)) return staged;
  const DTypeTraits& codes = traits(product.a().type);
  const bool widens_b = is_fp8(product.b().type);
  const DType type = widens_b ? DType::f16 : product.b().type;
  const int64_t k = round_up(std::max<int64_t>(product.k(), 1), kRun);
  // A single row would count as stored by columns.
  staged.product.operands[product.matmul().a] = {{.rows = std::max<int64_t>(product.m(), 2),
                                                  .cols = k,
                                                  .row_stride = k,
                                                  .col_stride = 1,
                                                  .batch = product.batch(),
                                                  .type = type}};
  staged.product.operands[product.matmul().b].type = type;
  staged.decoding = {
      .a_instructions = decoding_instructions(product),
      .b_instructions = widens_b ? 24.0 : 0,
      .passes = !is_narrow(type) ? 0 : (product.a().type == DType::q4_k ? 2 : 1),
      .a_bytes_share = real(codes.block_bytes) / real(codes.block_values * size_of(type))};
  return staged;
}

}  // namespace temper::impl::tiled
