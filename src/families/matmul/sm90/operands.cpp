#include "families/matmul/sm90/operands.hpp"

#include "core/arithmetic.hpp"

namespace temper::impl::sm90 {
namespace {

using Element = TensorMap::Element;
using Place = TensorMap::Place;

constexpr int64_t kTensorAlignment = 16;
constexpr int64_t kBoxRows = 64;

/// An input that serves the whole batch is one matrix.
int64_t distinct_matrices(const Operand& operand) {
  return operand.batch_stride == 0 ? 1 : operand.batch;
}

Element plain_element(DType type) {
  if (size_of(type) == 1) return Element::bits8;
  return size_of(type) == 2 ? Element::bits16 : Element::bits32;
}

/// The operand with its columns as lines, if TMA can address it so.
std::optional<Tensor> tensor_by_columns(const Operand& operand, int64_t box_lines) {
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
  return Tensor{operand.rows, operand.cols,       matrices, line_bytes,
                matrix_bytes, kLineBytes / bytes, box_lines};
}

/// With k as its columns.
BufferArgument buffer_at(const Product& product, Place place) {
  BufferArgument buffer =
      reads("a", product, place == Place::a ? product.matmul().a : product.matmul().b);
  if (place == Place::b) buffer.operand = transposed(buffer.operand);
  return buffer;
}

Input packed(const Product& product, Place place, Element element, bool three_tf32,
             int64_t scratch_at) {
  const BufferArgument buffer = buffer_at(product, place);
  const Operand& operand = buffer.operand;
  constexpr int64_t kSquare = 64;
  const int64_t bytes = size_of(operand.type);
  const int64_t line_bytes = round_up(operand.cols * bytes, kTensorAlignment);
  const int64_t matrices = distinct_matrices(operand) * (three_tf32 ? 2 : 1);
  Launch pack = {.kernel = kernel_for("gemm_pack", product, operand.type, operand.type, 256,
                                      kSquare * (kSquare * bytes + 4)),
                 .groups = ceil_div(operand.rows, kSquare) * ceil_div(operand.cols, kSquare) *
                           distinct_matrices(operand),
                 .sizes = {{"rows", operand.rows},
                           {"k", operand.cols},
                           {"scratch_bytes_before", scratch_at},
                           {"packed_pitch", line_bytes / bytes}},
                 .buffers = {buffer},
                 .takes_scratch = true};
  pack.kernel.resident_groups = 4;
  pack.define({{"THREE_TF32", three_tf32}, {"ALONG_K", !is_by_columns(operand)}});
  const Tensor tensor = {
      operand.cols,       operand.rows, matrices, line_bytes, line_bytes * operand.rows,
      kLineBytes / bytes, kBoxRows};
  return {.map = {tensor, element, Place::scratch, scratch_at},
          .pack = std::move(pack),
          .packed_bytes = round_up(tensor.matrix_bytes * matrices, kLineBytes)};
}

Input in_place_or_packed(const Product& product, Place place, Element element, bool may_transpose,
                         int64_t scratch_at) {
  const Operand operand = buffer_at(product, place).operand;
  if (const auto along_k = tensor_by_columns(transposed(operand), kBoxRows)) {
    return {.map = {*along_k, element, place}};
  }
  const auto along_rows = tensor_by_columns(operand, kLineBytes / size_of(operand.type));
  if (along_rows && may_transpose)
    return {.map = {*along_rows, element, place}, .along_rows = true};
  return packed(product, place, element, /*three_tf32=*/false, scratch_at);
}

Element input_element(const Product& product) {
  return product.a().type == DType::f32 && !is_three_tf32(product)
             ? Element::tf32
             : plain_element(product.a().type);
}

}  // namespace

// Warpgroup instructions transpose only 16-bit elements. But b can also reach them through
// registers, where the kernel transposes or splits f32 values itself.

Input input_a(const Product& product, int64_t scratch_at) {
  const Element element = input_element(product);
  if (is_three_tf32(product)) return packed(product, Place::a, element, true, scratch_at);
  return in_place_or_packed(product, Place::a, element, size_of(product.a().type) == 2, scratch_at);
}

Input input_b(const Product& product, int64_t scratch_at) {
  return in_place_or_packed(product, Place::b, input_element(product),
                            size_of(product.b().type) >= 2, scratch_at);
}

std::optional<TensorMap> output_map(const Product& product) {
  constexpr int64_t kWarpColumns = 16;
  const auto tensor = tensor_by_columns(product.c(), kWarpColumns);
  if (!tensor || !product.c().is_plain() || access_bytes(product.c()) < kMaxAlignment)
    return std::nullopt;
  return TensorMap{*tensor, plain_element(product.c().type), Place::c};
}

}  // namespace temper::impl::sm90
