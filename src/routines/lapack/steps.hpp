#pragma once

#include "routines/blocks.hpp"
#include "routines/steps.hpp"

// The steps of LAPACK's routines: panels, and products with what they leave.
namespace temper::impl {

void lu_steps(const Call& call, Steps& steps);
void cholesky_steps(const Call& call, Steps& steps);
void qr_steps(const Call& call, Steps& steps);

namespace lapack {

/// An item of a panel's kernel holds a row of so many columns, in at most 512 bytes.
inline constexpr int64_t kPanelWidth = 32;
inline int64_t widest_panel(DType type) { return size_of(type) <= 8 ? 64 : kPanelWidth; }

/// Whether one kernel factors each of the batch's matrices whole.
inline bool is_batch_of_small(const View& a) {
  return a.batch > 1 && std::max(a.rows, a.cols) <= widest_panel(a.type);
}

inline View adjoint(const View& view) { return mirrored(view, Structure::hermitian); }

View general(View view);

/// Of a square matrix.
View lower_triangle(const View& view, bool unit_diagonal = false);
inline View upper_triangle(const View& view) {
  return transposed(lower_triangle(transposed(view)));
}

/// For operands that begin at this row of the whole matrix.
void emit_from(int64_t first, const Routine& routine, const Arguments& arguments,
               const Steps& steps);

/// b = inverse(triangle) * b.
void solve_with(const View& triangle, const View& b, Steps& steps);

/// Calls `solve` for parts of the call, which has only some columns of b. Where `info` is not 0, it
/// then puts b back as it was.
void solve_unless_failed(const Call& call, Steps& steps, void (*solve)(const Call&, Steps&));

/// Fails because the workspace cannot hold so many elements.
[[noreturn]] void lack_workspace(int64_t elements, DType type, const Steps& steps);

}  // namespace lapack
}  // namespace temper::impl
