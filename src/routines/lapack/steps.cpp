#include "routines/lapack/steps.hpp"

#include "core/arithmetic.hpp"
#include "core/error.hpp"
#include "routines/composites.hpp"

namespace temper::impl::lapack {

View general(View view) {
  view.structure = Structure::general;
  view.below = view.above = kAllDiagonals;
  return view;
}

View lower_triangle(const View& view, bool unit_diagonal) {
  View triangle = general(view);
  triangle.structure = Structure::triangular;
  triangle.above = 0;
  triangle.unit_diagonal = unit_diagonal;
  return triangle;
}

void emit_from(int64_t first, const Routine& routine, const Arguments& arguments,
               const Steps& steps) {
  Call call = steps.call_of(routine, arguments);
  std::get<Factorization>(call.problem.kind).first = first;
  steps.emit(call);
}

void solve_with(const View& triangle, const View& b, Steps& steps) {
  if (!b.empty()) triangle_steps(steps.call_of(routine<"trsm">(), {1.0, triangle, b}), steps);
}

void solve_unless_failed(const Call& call, Steps& steps, void (*solve)(const Call&, Steps&)) {
  static const Formula saved_or_solved = select(scalar(0), element(1), element(2));
  const Factorization& slots = *call.problem.as<Factorization>();
  const View& whole = call.arguments[slots.b];
  if (whole.empty()) return;
  const Workspace workspace(steps.scratch());
  const int64_t room = workspace.elements(whole.type);
  const int64_t width =
      std::min(workspace.panel_rows(whole.type, whole.cols, whole.rows), whole.cols);
  if (width == 0) lack_workspace(whole.rows, whole.type, steps);
  steps.uses_workspace = true;
  for_each_range(whole.batch, room / (width * whole.rows), [&](Range matrices) {
    for_each_range(whole.cols, width, [&](Range cols) {
      Call part = slice_of(call, matrices.first, matrices.count);
      View& b = part.arguments[slots.b];
      b = cols_of(b, cols);
      View saved = workspace.matrix(b.type, b.rows, b.cols);
      saved.row_stride = is_by_columns(b) ? 1 : b.cols;
      saved.col_stride = is_by_columns(b) ? b.rows : 1;
      saved.batch = b.batch;
      saved.batch_stride = b.rows * b.cols;
      steps.emit(routine<"omatcopy">(), {1.0, b, saved});
      solve(part, steps);
      Call restore = steps.call_of(routine<"omatcopy">(),
                                   {{part.arguments[slots.info], Source::device}, saved, b});
      std::get<Map>(restore.problem.kind).outputs[0].formula = saved_or_solved;
      steps.emit(restore);
    });
  });
}

void lack_workspace(int64_t elements, DType type, const Steps& steps) {
  fail(ErrorKind::unsupported, "it needs {} bytes of scratch memory; the limit is {}",
       2 * (elements * size_of(type) + kMaxAlignment), steps.scratch().bytes);
}

}  // namespace temper::impl::lapack
