#include "families/solve/launch.hpp"

namespace temper::impl::triangular {
namespace {

/// The same elements, counted from the last.
void reverse(BufferArgument& buffer, bool columns_too) {
  Layout& layout = buffer.operand;
  buffer.shift = layout.place_of(layout.rows - 1, columns_too ? layout.cols - 1 : 0);
  layout.row_stride = -layout.row_stride - layout.row_bend * layout.rows;
  if (columns_too) {
    layout.col_stride = -layout.col_stride - layout.col_bend * layout.cols;
    std::swap(layout.below, layout.above);
  }
}

}  // namespace

Launch solve_launch(std::string_view kernel, const TriangularSystem& problem,
                    const Blocking& blocking) {
  Launch launch = {
      .kernel = kernel_for(kernel, problem, problem.a().type, problem.x().type, blocking.threads),
      .sizes = {{"repeat", 0}, {"m", problem.m()}, {"n", problem.n()}},
      .buffers = {as_band(reads("a", problem, problem.solve().a)),
                  writes("c", problem, problem.solve().x)}};
  if (!problem.a().is_lower()) {
    reverse(launch.buffers[0], true);
    reverse(launch.buffers[1], false);
  }
  launch.define({{"STEP_ROWS", blocking.step_rows}, {"A_BY_COLUMNS", is_by_columns(problem.a())}});
  return launch;
}

}  // namespace temper::impl::triangular
