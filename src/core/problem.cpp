#include "core/problem.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "core/arithmetic.hpp"
#include "core/error.hpp"
#include "core/hash.hpp"
#include "core/text.hpp"

namespace temper::impl {
namespace {

Operand tight_operand(DType type, int64_t rows, int64_t cols, int64_t batch, Transpose transpose) {
  int64_t bytes = size_of(type);
  for (const int64_t extent : {rows, cols, batch}) {
    if (extent < 0) reject("a size is {}; sizes cannot be negative", extent);
    if (__builtin_mul_overflow(bytes, std::max<int64_t>(extent, 1), &bytes)) {
      reject("a batch of {} matrices of {}x{} overflows 64 bits", batch, rows, cols);
    }
  }
  const bool by_columns = transpose == Transpose::none;
  Operand operand = {{.rows = rows,
                      .cols = cols,
                      .row_stride = by_columns ? 1 : cols,
                      .col_stride = by_columns ? rows : 1,
                      .batch = batch,
                      .batch_stride = rows * cols,
                      .type = type,
                      .conjugated = transpose == Transpose::conjugate && is_complex(type)}};
  normalize_strides(operand);
  operand.alignment = power_of_two_factor(operand.batch_stride * size_of(type), kMaxAlignment);
  return operand;
}

}  // namespace

size_t ProblemHash::operator()(const Problem& problem) const {
  // Problems that differ only in what is left out here are rare, and equality tells them apart.
  const std::array<int64_t, 8> sizes = {
      problem.m(),          problem.n(),          problem.k(),          problem.batch(),
      problem.a.col_stride, problem.b.col_stride, problem.c.col_stride, size_of(problem.a.type)};
  return hash_bytes(sizes.data(), sizeof sizes);
}

Transpose parse_transpose(std::string_view letter) {
  const std::string name = lowercase(trimmed(letter));
  if (name == "n") return Transpose::none;
  if (name == "t") return Transpose::transpose;
  if (name == "c") return Transpose::conjugate;
  reject("'{}' is not a transpose; use N, T or C", printable(letter));
}

Transpose transpose_of(const Layout& layout) {
  // The stride of a dimension of one element says nothing.
  const bool by_columns = layout.cols == 1 || (layout.rows > 1 && std::abs(layout.row_stride) <=
                                                                      std::abs(layout.col_stride));
  if (by_columns) return Transpose::none;
  return layout.conjugated ? Transpose::conjugate : Transpose::transpose;
}

Problem problem_of(const MatMulShape& shape) {
  return {.mode = shape.mode,
          .a = tight_operand(shape.type, shape.m, shape.k, shape.batch, shape.trans_a),
          .b = tight_operand(shape.type, shape.k, shape.n, shape.batch, shape.trans_b),
          .c = tight_operand(shape.out_type, shape.m, shape.n, shape.batch, Transpose::none)};
}

MatMulShape shape_of(const Problem& problem) {
  return {.m = problem.m(),
          .n = problem.n(),
          .k = problem.k(),
          .batch = problem.batch(),
          .type = problem.a.type,
          .out_type = problem.c.type,
          .mode = problem.mode,
          .trans_a = transpose_of(problem.a),
          .trans_b = transpose_of(problem.b)};
}

int64_t access_bytes(const Operand& operand) {
  const Operand lines = transpose_of(operand) == Transpose::none ? operand : transposed(operand);
  const int64_t element = size_of(operand.type);
  if (lines.row_stride != 1) return std::min(element, operand.alignment);
  const int64_t elements = power_of_two_factor(lines.rows | lines.col_stride, kMaxAlignment);
  return std::min(elements * element, operand.alignment);
}

double flops_of(const Problem& problem) {
  double flops = is_complex(problem.a.type) ? 8 : 2;
  for (const int64_t extent : {problem.m(), problem.n(), problem.k(), problem.batch()}) {
    flops *= static_cast<double>(extent);
  }
  return flops;
}

void normalize_strides(Layout& layout) {
  if (layout.rows <= 1 || layout.empty()) layout.row_stride = 0;
  if (layout.cols <= 1 || layout.empty()) layout.col_stride = 0;
  if (layout.batch <= 1 || layout.empty()) layout.batch_stride = 0;
}

}  // namespace temper::impl
