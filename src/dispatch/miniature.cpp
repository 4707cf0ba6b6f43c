#include "dispatch/miniature.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/arithmetic.hpp"
#include "core/shape.hpp"

namespace temper::impl {
namespace {

/// Maps a problem's extents to its miniature's, so that equal ones stay equal.
struct Scale {
  /// Extents end up under twice this, which leaves a whole tile or several groups, and an edge.
  int64_t period;
  Edges edges;
  int64_t widest;  ///< The most elements in one access.

  int64_t shrunk(int64_t extent) const {
    return extent >= 2 * period && extent != kAllDiagonals ? period + extent % period : extent;
  }

  int64_t operator()(int64_t extent) const {
    if (extent <= 1) return 1;
    const int64_t width = power_of_two_factor(extent, widest);
    if (edges == Edges::just_past) return period + 5 * width;
    const int64_t cut = (shrunk(extent) - 1) / (2 * width) * (2 * width) - width;
    return edges == Edges::just_short && cut > 1 ? cut : shrunk(extent);
  }
};

/// The least stride from `least` on that is aligned as `original` is.
int64_t stride_like(int64_t original, int64_t least) {
  return least + ((original - least) & (kMaxAlignment - 1));
}

/// Of a matrix that is stored by columns.
void shrink_columns(Operand& operand, const Scale& scale) {
  const Storage storage = operand.storage();
  operand.rows = scale(operand.rows);
  operand.cols = scale(operand.cols);
  operand.below = scale.shrunk(operand.below);
  operand.above = scale.shrunk(operand.above);
  if (storage == Storage::packed) return pack_by_columns(operand);

  // Kernels tell only adjacent elements from others.
  operand.row_stride = operand.row_stride == 1 || storage == Storage::banded ? 1 : 2;
  const int64_t height = storage == Storage::banded ? operand.below + operand.above : operand.rows;
  operand.col_stride = stride_like(operand.col_stride, height * operand.row_stride);
}

void shrink_matrix(Operand& operand, const Scale& scale) {
  if (operand.rows == 0 && operand.cols == 0) return;  // It is not used.
  const bool by_columns = is_by_columns(operand);
  if (!by_columns) operand = transposed(operand);
  shrink_columns(operand, scale);
  if (!by_columns) operand = transposed(operand);
}

int64_t span_of(const Operand& operand) {
  return operand.empty() ? 0 : operand.place_of(operand.rows - 1, operand.cols - 1) + 1;
}

void shrink_batch(Problem& problem) {
  constexpr int64_t kElements = int64_t{1} << 20;
  constexpr int64_t kFewMatrices = 3;
  const int64_t room = kElements / (span_of(problem.a) + span_of(problem.b) + span_of(problem.c));
  // A batch of symv stands for the columns of symm, and has the kernels of a single one.
  const int64_t batch =
      problem.a.is_plain() ? std::min(problem.batch(), std::max(room, kFewMatrices)) : 1;
  for (Operand* operand : {&problem.a, &problem.b, &problem.c}) {
    const bool is_shared = operand->batch_stride == 0 && problem.operation == Operation::gemm;
    operand->batch = batch;
    if (!problem.batch_by_offsets && !is_shared) {
      operand->batch_stride = stride_like(operand->batch_stride, span_of(*operand));
    }
    normalize_strides(*operand);
  }
}

/// The window and the strides are arguments, so any small image has the same kernel.
Problem small_image(const Problem& problem) {
  return problem_of(routine_of(problem),
                    {.m = 29, .n = 23, .k = 4, .type = problem.a.type, .out_type = problem.c.type});
}

}  // namespace

Problem miniature_of(const Problem& problem, Edges edges, bool keeps_widths) {
  if (takes_window(problem.operation)) return small_image(problem);
  Problem small = problem;
  small.first_row = 0;
  // Of a mirrored matrix that is written out a panel at a time.
  if (small.operation == Operation::omatcopy && small.a.is_mirrored()) {
    small.c.rows = small.a.rows;
    small.c.row_stride = 1;
  }
  // A rotation's parameters stay five.
  if (problem.operation == Operation::rotmg) edges = Edges::same;
  const Scale scale = {is_level_1(problem.operation) ? 32768 : 256, edges,
                       keeps_widths ? kMaxAlignment / size_of(problem.a.type) : 1};
  for (Operand* operand : {&small.a, &small.b, &small.c}) shrink_matrix(*operand, scale);
  if (problem.operation == Operation::rotm) small.b.rows = problem.b.rows;
  shrink_batch(small);

  // Half of her2k has a real diagonal only because its kernel makes it so. herk has that kernel.
  if (small.operation == Operation::gemmt && small.c.structure == Structure::hermitian) {
    small.operation = Operation::syrk;
  }
  if (small.operation == Operation::syrk || small.operation == Operation::syr) {
    small.b = mirrored(small.a, small.c.structure);
  }
  return small;
}

}  // namespace temper::impl
