#include "families/matmul/quantized/factors.hpp"

#include <algorithm>
#include <bit>

#include "core/arithmetic.hpp"

namespace temper::impl {
namespace {

/// `scales` has k as its columns.
FactorScales described(const Operand& scales, int64_t lines) {
  return {scales.cols > 1 ? Scaling::of_blocks : Scaling::of_lines,
          scales.rows > 1 && scales.rows == lines};
}

/// From a line's index to that of its scales.
int64_t line_shift_of(const FactorScales& scales) {
  return scales.has_one_per_line ? 0 : std::countr_zero(static_cast<uint64_t>(kScaleBlock));
}

/// The width in which the codes of a run can be loaded; 0 if they must be gathered one by one.
int64_t code_access_bytes(const Product& product) {
  const Operand& a = product.a();
  if (a.col_stride != 1 || product.k() % kRun != 0) return 0;
  return std::min(
      access_bytes(a),
      power_of_two_factor(has_blocks(a.type) ? traits(a.type).block_bytes : kRun, kMaxAlignment));
}

}  // namespace

FactorScales scales_of_a(const Product& product) {
  const Slot slot = product.matmul().a_scales;
  return slot == kNoSlot ? FactorScales{} : described(product.operands[slot], product.m());
}

FactorScales scales_of_b(const Product& product) {
  const Slot slot = product.matmul().b_scales;
  return slot == kNoSlot ? FactorScales{}
                         : described(transposed(product.operands[slot]), product.n());
}

void add_scales(const Product& product, Launch& launch) {
  const FactorScales a = scales_of_a(product), b = scales_of_b(product);
  if (a.scaling != Scaling::none) {
    launch.buffers.push_back(reads("a_scales", product, product.matmul().a_scales));
    launch.sizes.add({{"a_line_shift", line_shift_of(a)}});
  }
  if (b.scaling != Scaling::none) {
    launch.buffers.push_back(reads("b_scales", product, product.matmul().b_scales));
    launch.sizes.add({{"b_line_shift", line_shift_of(b)}});
  }
  launch.define({{"A_SCALES", static_cast<int64_t>(a.scaling)},
                 {"B_SCALES", static_cast<int64_t>(b.scaling)}});
}

void add_factors(const Product& product, Launch& launch) {
  add_scales(product, launch);
  launch.define({{"CODE_TYPE", static_cast<int64_t>(product.a().type)},
                 {"B_TYPE", static_cast<int64_t>(product.b().type)},
                 {"B_ADJACENT", product.b().row_stride == 1},
                 {"A_ACCESS_BYTES", code_access_bytes(product)}});
}

double code_loads_per_run(const Product& product) {
  const DType type = product.a().type;
  const int64_t bytes = type == DType::q4_0 || type == DType::mxfp4 ? kRun / 2 : kRun;
  // And those of a block's scales.
  return real(bytes / std::max<int64_t>(code_access_bytes(product), 1) +
              (type == DType::q4_k ? 6 : has_blocks(type)));
}

double decoding_instructions(const Product& product) {
  const DType type = product.a().type;
  return (is_fp8(type) || type == DType::mxfp4 ? 12 : 4) +
         (code_access_bytes(product) == 0 ? 8 : 0);
}

}  // namespace temper::impl
