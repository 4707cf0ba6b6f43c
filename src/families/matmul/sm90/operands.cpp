#include "families/matmul/sm90/operands.hpp"

#include "core/arithmetic.hpp"
#include "families/matmul/quantized/factors.hpp"

namespace temper::impl::sm90 {
namespace {

using Element = TensorMap::Element;
using Place = TensorMap::Place;

constexpr int64_t kTensorAlignment = 16;

/// An input that serves the whole batch is one matrix.
int64_t distinct_matrices(const Operand& operand) {
  return operand.batch_stride == 0 ? 1 : operand.batch;
}

Element plain_element(DType type) {
  if (size_of(type) == 1) return Element::bits8;
  return size_of(type) == 2 ? Element::bits16 : Element::bits32;
}

/// The operand with its columns as lines, if TMA can address it so.
std::optional<Tensor> tensor_by_columns(const Operand& operand) {
  const int64_t bytes = size_of(operand.type);
  // A stride that no element uses must still be valid.
  const int64_t line_bytes = operand.cols > 1 ? operand.col_stride * bytes
                                              : round_up(operand.rows * bytes, kTensorAlignment);
  const int64_t matrices = distinct_matrices(operand);
  const int64_t matrix_bytes = matrices > 1 ? operand.batch_stride * bytes : line_bytes;
  const auto is_valid = [](int64_t stride) {
    return stride > 0 && stride % kTensorAlignment == 0 && stride < int64_t{1} << 40;
  };
  if (operand.row_stride != 1 || operand.alignment < kTensorAlignment || !is_valid(line_bytes) ||
      !is_valid(matrix_bytes)) {
    return std::nullopt;
  }
  return Tensor{operand.rows, operand.cols, matrices, line_bytes, matrix_bytes, kLineBytes / bytes};
}

/// With k as its columns, and blocks as their bytes.
Operand operand_at(const Product& product, Place place) {
  return as_bytes(place == Place::a ? product.a() : transposed(product.b()));
}

/// With k contiguous, and lines aligned.
Input packed(const Product& product, Place place, Element element, int64_t parts) {
  const Operand operand = operand_at(product, place);
  const int64_t bytes = size_of(operand.type);
  const int64_t line_bytes = round_up(operand.cols * bytes, kTensorAlignment);
  const int64_t matrices = distinct_matrices(operand) * parts;
  const Tensor tensor = {
      operand.cols,      operand.rows, matrices, line_bytes, line_bytes * operand.rows,
      kLineBytes / bytes};
  return {.map = {tensor, element, Place::scratch},
          .packed_bytes = round_up(tensor.matrix_bytes * matrices, kLineBytes)};
}

Input in_place_or_packed(const Product& product, Place place, Element element, bool may_transpose) {
  const Operand operand = operand_at(product, place);
  if (const auto along_k = tensor_by_columns(transposed(operand))) {
    return {.map = {*along_k, element, place}};
  }
  const auto along_rows = tensor_by_columns(operand);
  if (along_rows && may_transpose)
    return {.map = {*along_rows, element, place}, .along_rows = true};
  return packed(product, place, element, /*parts=*/1);
}

Element input_element(const Product& product) {
  return product.a().type == DType::f32 && !is_three_tf32(product)
             ? Element::tf32
             : plain_element(product.a().type);
}

Summing summing_of(const Product& product, int64_t tile_m) {
  if (scales_of_a(product).scaling == Scaling::of_blocks ||
      scales_of_b(product).scaling == Scaling::of_blocks)
    return Summing::in_parts;
  const DType type = product.b().type;
  if (!has_blocks(type)) return Summing::of_values;
  // mxfp4's scales are powers of two. They fit bf16, but their ratios need not fit f32.
  if (type == DType::mxfp4)
    return product.a().type == DType::bf16 ? Summing::of_values : Summing::in_parts;
  // The other ways take more decoding, which pays only where many sums share it.
  if (tile_m <= 96) return Summing::in_parts;
  return product.mode == MathMode::tf32 ? Summing::of_values : Summing::rescaled;
}

}  // namespace

bool loads_row_scales(const Product& product) {
  const FactorScales scales = scales_of_a(product);
  return scales.scaling == Scaling::of_blocks && scales.has_one_per_line;
}

Product transposed_product(Product product) {
  auto& slots = std::get<MatMul>(product.kind);
  std::swap(slots.a, slots.b);
  std::swap(slots.a_scales, slots.b_scales);
  for (Operand& operand : product.operands) operand = transposed(operand);
  return product;
}

// The units for fp8 keep 14 bits of a sum. That shows in a result of f32, and with a short k it is
// more than the usual bound allows even for random data.
Product as_multiplied(Product product) {
  constexpr int64_t kLeastDepth = 1024;
  const bool may_truncate =
      product.mode == MathMode::tf32 || (is_narrow(product.c().type) && product.k() >= kLeastDepth);
  if (!is_fp8(product.a().type) || !is_fp8(product.b().type) || may_truncate) return product;
  Operand& a = product.operands[product.matmul().a];
  a.type = DType::f16;
  a.alignment = 1;  // So that it is packed.
  return product;
}

Step step_of(const Product& product, int64_t tile_m) {
  const int64_t line_depth = kLineBytes / size_of(product.a().type);
  if (!decodes(product)) return {line_depth};
  // TMA is quicker with long lines of b, but a wide tile of a leaves no room for them.
  const DTypeTraits& type = traits(product.b().type);
  const bool is_deep = tile_m <= 48 && type.block_bytes < type.block_values;
  const int64_t depth = is_deep ? 256 : (tile_m <= 176 ? 128 : 64);
  const int64_t loaded_depth = std::max(depth, type.block_values);
  const int64_t bytes = loaded_depth / type.block_values * type.block_bytes;
  // A line starts at the multiple of 16 before its codes. An odd number of those avoids conflicts.
  const int64_t before = kTensorAlignment - power_of_two_factor(bytes, kTensorAlignment);
  return {.depth = depth,
          .a_lines = depth / line_depth,
          .b_line_bytes = (ceil_div(before + bytes, kTensorAlignment) | 1) * kTensorAlignment,
          .loaded_depth = loaded_depth,
          .loaded_bytes = bytes,
          .summing = summing_of(product, tile_m)};
}

// Warpgroup instructions transpose only 16-bit elements. But b can also reach them through
// registers, where the kernel transposes or splits f32 values itself.

Input input_a(const Product& product) {
  const Element element = input_element(product);
  if (is_three_tf32(product)) return packed(product, Place::a, element, /*parts=*/2);
  return in_place_or_packed(product, Place::a, element, size_of(product.b().type) == 2);
}

Input input_b(const Product& product, const Step& step) {
  if (!decodes(product)) {
    return in_place_or_packed(product, Place::b, input_element(product),
                              size_of(product.b().type) >= 2);
  }
  Input codes = in_place_or_packed(product, Place::b, Element::bits8, /*may_transpose=*/false);
  codes.map.tensor.box_length = step.b_line_bytes;
  codes.map.is_swizzled = false;
  return codes;
}

Launch pack_launch(const Product& product, Place place, const Input& input) {
  constexpr int64_t kSquare = 64;
  BufferArgument buffer =
      reads("a", product, place == Place::a ? product.matmul().a : product.matmul().b);
  const Operand& operand = buffer.operand = operand_at(product, place);
  const int64_t bytes = size_of(operand.type);
  const int64_t packed_bytes = input.map.element == Element::bits16 ? 2 : bytes;
  const DType packed_type = packed_bytes > bytes ? DType::f16 : operand.type;
  Launch pack = {.kernel = kernel_for("gemm_pack", product, operand.type, packed_type, 256,
                                      kSquare * (kSquare * bytes + 4)),
                 .groups = ceil_div(operand.rows, kSquare) * ceil_div(operand.cols, kSquare) *
                           distinct_matrices(operand),
                 .sizes = {{"rows", operand.rows},
                           {"k", operand.cols},
                           {"scratch_bytes_before", input.map.scratch_offset},
                           {"packed_pitch", input.map.tensor.line_bytes / packed_bytes}},
                 .buffers = {buffer},
                 .takes_scratch = true};
  pack.kernel.resident_groups = 4;
  pack.define({{"THREE_TF32", place == Place::a && is_three_tf32(product)},
               {"ALONG_K", !is_by_columns(operand)}});
  return pack;
}

TensorMap map_for(const Input& input, int64_t rows, int64_t sharers) {
  constexpr int64_t kSwizzledLines = 8;
  TensorMap map = input.map;
  const int64_t lines = input.along_rows ? map.tensor.box_length : rows;
  // The second share starts at a multiple of the swizzle's period. It ends at the last line, and
  // so may overlap the first: lines of zeros beyond it would slow the whole cluster.
  const int64_t second = sharers == 1 ? 0 : lines / (2 * kSwizzledLines) * kSwizzledLines;
  map.tensor.box_lines = lines - second;
  return map;
}

Output output_of(const Product& product) {
  constexpr int64_t kStoreBufferLines = 16;
  const Operand& c = product.c();
  if (!c.is_plain()) return {};
  const bool by_rows = !is_by_columns(c);
  const Operand lines = by_rows ? transposed(c) : c;
  if (lines.row_stride != 1) return {};
  Output output = {.is_staged = true, .by_rows = by_rows};
  std::optional<Tensor> tensor = tensor_by_columns(lines);
  if (tensor && access_bytes(c) == kMaxAlignment) {
    tensor->box_lines = kStoreBufferLines;
    output.map = {*tensor, plain_element(c.type), Place::c};
  }
  return output;
}

}  // namespace temper::impl::sm90
