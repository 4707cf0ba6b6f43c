#include "core/arithmetic.hpp"
#include "routines/lapack/steps.hpp"

namespace temper::impl {
namespace {

using namespace lapack;

/// Up to this order, updating all the rest after each panel costs less than more launches would.
constexpr int64_t kLargestUnblocked = 1536;
constexpr int64_t kWidestBlock = 1024;

/// `a` has its square on top, which begins at row `first` of the matrix.
void factor(const View& a, const View& info, int64_t first, Steps& steps) {
  const int64_t width = widest_panel(a.type);
  if (a.cols <= width) return emit_from(first, routine<"potf2">(), {a, info}, steps);
  const int64_t half = a.rows <= kLargestUnblocked && a.rows == a.cols
                           ? width
                           : std::min(round_up(ceil_div(a.cols, 2), width), kWidestBlock);
  const Range rest = {half, a.cols - half}, below = {a.cols, a.rows - a.cols};
  const View left = cols_of(a, {0, half}), beside = rows_of(left, rest);
  factor(left, info, first, steps);

  View square = lower_triangle(block_of(a, rest, rest));
  square.structure = is_complex(a.type) ? Structure::hermitian : Structure::symmetric;
  steps.emit(routine<"syrk">(), {-1.0, beside, 1.0, square});
  steps.emit(routine<"gemm">(),
             {-1.0, rows_of(left, below), adjoint(beside), 1.0, block_of(a, below, rest)});
  factor(block_of(a, {half, a.rows - half}, rest), info, first + half, steps);
}

void solve(const Call& call, Steps& steps) {
  const Factorization& slots = *call.problem.as<Factorization>();
  const View& a = call.arguments[slots.a];
  const View lower = lower_triangle(a.is_lower() ? a : adjoint(a));
  solve_with(lower, call.arguments[slots.b], steps);
  solve_with(adjoint(lower), call.arguments[slots.b], steps);
}

}  // namespace

void cholesky_steps(const Call& call, Steps& steps) {
  const Factorization& slots = *call.problem.as<Factorization>();
  if (!slots.factors()) return solve(call, steps);
  // If A is U'U, its transpose has the transpose of U as its lower factor.
  const View& a = call.arguments[slots.a];
  factor(general(a.is_lower() ? a : transposed(a)), call.arguments[slots.info], 0, steps);
  if (slots.b != kNoSlot) solve_unless_failed(call, steps, solve);
}

}  // namespace temper::impl
