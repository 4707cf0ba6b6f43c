#include "core/arithmetic.hpp"
#include "routines/lapack/steps.hpp"

namespace temper::impl {
namespace {

using namespace lapack;

/// Products gain nothing from more depth than this, and a wider block has larger triangles.
constexpr int64_t kWidestBlock = 1024;

/// Halves the columns, as LAPACK's getrf2 does. `a` begins at row and column `first` of the matrix.
void factor(const View& a, const View& pivots, const View& info, int64_t first, Steps& steps) {
  if (a.cols <= kPanelWidth || (first == 0 && is_batch_of_small(a))) {
    return emit_from(first, routine<"getf2">(), {a, pivots, info}, steps);
  }
  const int64_t order = pivots.rows;
  const int64_t half = order <= kPanelWidth
                           ? order
                           : std::min(round_up(ceil_div(order, 2), kPanelWidth), kWidestBlock);
  const Range front = {0, half}, below = {half, a.rows - half};
  const View left = cols_of(a, front), right = cols_of(a, {half, a.cols - half});
  factor(left, rows_of(pivots, front), info, first, steps);
  emit_from(first, routine<"laswp">(), {rows_of(pivots, front), right}, steps);
  solve_with(lower_triangle(rows_of(left, front), /*unit_diagonal=*/true), rows_of(right, front),
             steps);
  if (below.count == 0) return;

  const View later_pivots = rows_of(pivots, {half, order - half});
  steps.emit(routine<"gemm">(),
             {-1.0, rows_of(left, below), rows_of(right, front), 1.0, rows_of(right, below)});
  factor(rows_of(right, below), later_pivots, info, first + half, steps);
  emit_from(first + half, routine<"laswp">(), {later_pivots, rows_of(left, below)}, steps);
}

void solve(const Call& call, Steps& steps) {
  const Factorization& slots = *call.problem.as<Factorization>();
  const View &a = call.arguments[slots.a], &b = call.arguments[slots.b];
  const View lower = lower_triangle(a, /*unit_diagonal=*/true), upper = upper_triangle(a);
  Call interchange = steps.call_of(routine<"laswp">(), {call.arguments[slots.pivots], b});
  std::get<Factorization>(interchange.problem.kind).adjoint = slots.adjoint;
  if (!slots.adjoint) steps.emit(interchange);
  solve_with(slots.adjoint ? adjoint(upper) : lower, b, steps);
  solve_with(slots.adjoint ? adjoint(lower) : upper, b, steps);
  if (slots.adjoint) steps.emit(interchange);
}

}  // namespace

void lu_steps(const Call& call, Steps& steps) {
  const Factorization& slots = *call.problem.as<Factorization>();
  if (!slots.factors()) return solve(call, steps);
  const View& a = call.arguments[slots.a];
  factor(a.empty() ? block_of(a, {}, {}) : a, call.arguments[slots.pivots],
         call.arguments[slots.info], 0, steps);
  if (slots.b != kNoSlot) solve_unless_failed(call, steps, solve);
}

}  // namespace temper::impl
