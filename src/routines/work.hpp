#pragma once

#include "core/problem.hpp"
#include "core/view.hpp"

namespace temper::impl {

/// An operation on views that a routine has validated. Operation says what each member means.
struct Work {
  Operation operation = Operation::gemm;
  Scalar alpha = {.value = 1};
  View a;
  View b;
  Scalar beta;
  View c;
  Window window;
  int64_t first_row = 0;
  bool shares_scratch = false;
};

/// Kernels write down columns, so where c lies by rows the work becomes its transpose.
void make_output_column_major(Work& work);

/// The problem that the work is, as it stands, for so many matrices of its batch.
Problem problem_of(const Work& work, int64_t batch, MathMode mode);

/// The problem that the work becomes.
Problem problem_of(Work work, MathMode mode);

/// Whether BLAS would return at once.
bool changes_nothing(const Work& work);

/// Of a matrix of the batch, from the view's offset. A batch of one stands for any.
int64_t offset_of_matrix(const View& view, int64_t matrix);

View matrix_of(View view, int64_t matrix);

}  // namespace temper::impl
