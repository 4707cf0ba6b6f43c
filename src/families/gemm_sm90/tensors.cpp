#include "families/gemm_sm90/tensors.hpp"

#include "core/arithmetic.hpp"

namespace temper::impl::sm90 {
namespace {

constexpr int64_t kTensorAlignment = 16;

/// An input that serves the whole batch is one matrix.
int64_t distinct_matrices(const Operand& operand) {
  return operand.batch_stride == 0 ? 1 : operand.batch;
}

Launch pack_launch(const Operand& operand, bool is_b, int64_t scratch_at, int64_t pitch) {
  constexpr int64_t kSquare = 64;
  const auto type = static_cast<int64_t>(operand.type);
  return {.kernel = {.name = "gemm_pack",
                     .defines = {{"INPUT_TYPE", type},
                                 {"OUTPUT_TYPE", type},
                                 {"PACKS_B", is_b},
                                 {"ALONG_K", transpose_of(operand) != Transpose::none}},
                     .group_size = 256,
                     .local_bytes = kSquare * (kSquare * size_of(operand.type) + 4)},
          .groups = ceil_div(operand.rows, kSquare) * ceil_div(operand.cols, kSquare) *
                    distinct_matrices(operand),
          .sizes = {operand.rows, operand.cols, operand.row_stride, operand.col_stride,
                    operand.batch_stride, scratch_at, pitch}};
}

}  // namespace

std::optional<Tensor> tensor_by_columns(const Operand& operand) {
  const int64_t bytes = size_of(operand.type);
  // A stride that no element uses must still be valid.
  const int64_t line_bytes =
      operand.cols > 1 ? operand.col_stride * bytes : round_up(operand.rows * bytes, 16);
  const int64_t matrices = distinct_matrices(operand);
  const int64_t matrix_bytes = matrices > 1 ? operand.batch_stride * bytes : line_bytes;
  const auto is_valid = [](int64_t stride) {
    return stride > 0 && stride % kTensorAlignment == 0 && stride < int64_t{1} << 40;
  };
  if (operand.row_stride != 1 || operand.alignment < kTensorAlignment || !is_valid(line_bytes) ||
      !is_valid(matrix_bytes)) {
    return std::nullopt;
  }
  return Tensor{operand.rows, operand.cols, matrices, line_bytes, matrix_bytes};
}

Input input_of(const Operand& operand, bool is_b, int64_t scratch_at) {
  const int64_t bytes = size_of(operand.type);
  if (const auto along_k = tensor_by_columns(transposed(operand))) return {.tensor = *along_k};
  // Warpgroup instructions transpose only 16-bit elements.
  if (const auto along_rows = tensor_by_columns(operand); along_rows && bytes == 2) {
    return {.tensor = *along_rows, .along_rows = true};
  }
  const int64_t line_bytes = round_up(operand.cols * bytes, kTensorAlignment);
  const int64_t matrices = distinct_matrices(operand);
  return {.tensor = {operand.cols, operand.rows, matrices, line_bytes, line_bytes * operand.rows},
          .pack = pack_launch(operand, is_b, scratch_at, line_bytes / bytes),
          .packed_bytes = round_up(line_bytes * operand.rows * matrices, 128)};
}

}  // namespace temper::impl::sm90
