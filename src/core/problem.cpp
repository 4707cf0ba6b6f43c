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

/// How many elements lie more than `diagonals` below the main diagonal.
double elements_beyond(int64_t rows, int64_t cols, int64_t diagonals) {
  const auto side = static_cast<double>(std::max<int64_t>(rows - 1 - diagonals, 0));
  const double width = std::min(side, static_cast<double>(cols));
  return width * (side - (width - 1) / 2);
}

double multiply_adds_of(const Problem& problem) {
  const Operation operation = problem.operation;
  const auto& [a, b, c] = std::tie(problem.a, problem.b, problem.c);
  if (operation == Operation::convgemm) return stored_elements(c) * static_cast<double>(b.rows);
  if (is_reduction(operation)) return stored_elements(a);
  const double passes = operation == Operation::syr2k || operation == Operation::syr2 ? 2 : 1;
  if (!is_product(operation) && !is_in_place(operation)) return passes * stored_elements(c);
  if (a.is_plain()) return passes * stored_elements(c) * static_cast<double>(a.cols);
  const double diagonal = static_cast<double>(a.rows) * static_cast<double>(a.batch);
  return (a.is_mirrored() ? 2 * stored_elements(a) - diagonal : stored_elements(a)) *
         static_cast<double>(c.cols);
}

}  // namespace

size_t ProblemHash::operator()(const Problem& problem) const {
  // Problems that differ only in what is left out here are rare, and equality tells them apart.
  const std::array<int64_t, 10> sizes = {
      problem.m(),          problem.n(),
      problem.k(),          problem.batch(),
      problem.a.col_stride, problem.b.col_stride,
      problem.c.col_stride, size_of(problem.a.type),
      problem.a.rows,       problem.first_row + static_cast<int64_t>(problem.operation)};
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
  bool by_columns = layout.cols == 1 ||
                    (layout.rows > 1 && std::abs(layout.row_stride) <= std::abs(layout.col_stride));
  if (layout.storage() == Storage::packed) by_columns = layout.col_bend != 0;
  if (by_columns) return Transpose::none;
  return layout.conjugated ? Transpose::conjugate : Transpose::transpose;
}

int64_t access_bytes(const Operand& operand) {
  const Operand lines = is_by_columns(operand) ? operand : transposed(operand);
  const int64_t element = size_of(operand.type);
  if (lines.row_stride != 1 || lines.col_bend != 0) return std::min(element, operand.alignment);
  const int64_t elements = power_of_two_factor(lines.rows | lines.col_stride, kMaxAlignment);
  return std::min(elements * element, operand.alignment);
}

double stored_elements(const Layout& layout) {
  return (static_cast<double>(layout.rows) * static_cast<double>(layout.cols) -
          elements_beyond(layout.rows, layout.cols, layout.below) -
          elements_beyond(layout.cols, layout.rows, layout.above)) *
         static_cast<double>(layout.batch);
}

double flops_of(const Problem& problem) {
  return (is_complex(problem.a.type) ? 8 : 2) * multiply_adds_of(problem);
}

double bytes_of(const Problem& problem) {
  const auto bytes = [](const Layout& layout) {
    return stored_elements(layout) * static_cast<double>(size_of(layout.type));
  };
  const Operation operation = problem.operation;
  const bool changes_a = is_among(operation, Operation::swap, Operation::rotm);
  const bool reads_c = changes_a || is_in_place(operation) || is_rank_update(operation) ||
                       operation == Operation::axpy || operation == Operation::col2im;
  return bytes(problem.a) * (changes_a ? 2 : 1) + bytes(problem.b) +
         bytes(problem.c) * (reads_c ? 2 : 1);
}

void normalize_strides(Layout& layout) {
  if (layout.rows <= 1 || layout.empty()) layout.row_stride = 0;
  if (layout.cols <= 1 || layout.empty()) layout.col_stride = 0;
  if (layout.batch <= 1 || layout.empty()) layout.batch_stride = 0;
}

}  // namespace temper::impl
