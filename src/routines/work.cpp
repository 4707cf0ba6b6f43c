#include "routines/work.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"

namespace temper::impl {
namespace {

Operand operand_of(const View& view, int64_t batch, bool by_offsets) {
  Operand operand = {view};
  normalize_strides(operand);
  operand.conjugated = view.conjugated && is_complex(view.type);
  operand.batch = batch;
  if (view.empty()) return operand;

  // A power of two divides every start if it divides their bitwise or.
  int64_t starts = view.batch_offsets.empty() ? view.offset | operand.batch_stride : 0;
  for (const int64_t offset : view.batch_offsets) starts |= view.offset + offset;
  operand.alignment = std::min(power_of_two_factor(starts, kMaxAlignment) * size_of(view.type),
                               view.memory.alignment);
  if (by_offsets) operand.batch_stride = 0;
  return operand;
}

ScalarSource source_of(const Scalar& scalar, DType type) {
  if (scalar.is_host_value()) return ScalarSource::argument;
  if (scalar.device == nullptr || !is_complex(type)) return ScalarSource::memory;
  if (!is_complex(scalar.device->type)) return ScalarSource::real_in_memory;
  return scalar.device->conjugated ? ScalarSource::conjugate_in_memory : ScalarSource::memory;
}

}  // namespace

void make_output_column_major(Work& work) {
  if (is_by_columns(work.c)) return;
  const Operation operation = work.operation;
  const bool is_general_product = is_product(operation) && work.a.is_plain() && work.c.rows > 1;
  if (is_general_product || is_rank_update(operation)) {
    std::swap(work.a, work.b);
  } else if (!is_pointwise(operation) || !work.a.is_plain()) {
    return;
  }
  for (View* view : {&work.a, &work.b, &work.c}) *view = transposed(*view);
}

Problem problem_of(const Work& work, int64_t batch, MathMode mode) {
  const bool by_offsets = !work.a.batch_offsets.empty() || !work.b.batch_offsets.empty() ||
                          !work.c.batch_offsets.empty();
  return {.operation = work.operation,
          .mode = takes_math_mode(work.operation, work.a.type) ? mode : MathMode::standard,
          .a = operand_of(work.a, batch, by_offsets),
          .b = operand_of(work.b, batch, by_offsets),
          .c = operand_of(work.c, batch, by_offsets),
          .alpha = source_of(work.alpha, work.a.type),
          .beta = source_of(work.beta, work.a.type),
          .batch_by_offsets = by_offsets,
          .shares_scratch = work.shares_scratch,
          .first_row = work.first_row,
          .window = work.window};
}

Problem problem_of(Work work, MathMode mode) {
  make_output_column_major(work);
  return problem_of(work, work.c.batch, mode);
}

bool changes_nothing(const Work& work) {
  if (work.c.empty()) return true;
  if (work.operation == Operation::scal) return work.alpha.is(1);
  // Unlike gemm, the reference gemv leaves y unscaled when the sums are empty.
  if (work.operation == Operation::gemv && work.a.cols == 0) return true;
  if (!is_product(work.operation) && !is_rank_update(work.operation) &&
      work.operation != Operation::axpy) {
    return false;
  }
  return (work.a.cols == 0 || work.alpha.is(0)) && work.beta.is(1);
}

int64_t offset_of_matrix(const View& view, int64_t matrix) {
  if (view.batch == 1) matrix = 0;
  return view.batch_offsets.empty() ? matrix * view.batch_stride : view.batch_offsets[matrix];
}

View matrix_of(View view, int64_t matrix) {
  view.offset += offset_of_matrix(view, matrix);
  view.batch = 1;
  view.batch_offsets = {};
  return view;
}

}  // namespace temper::impl
