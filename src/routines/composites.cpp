#include "routines/composites.hpp"

#include <cmath>

#include "core/arithmetic.hpp"
#include "core/error.hpp"
#include "routines/blocks.hpp"

namespace temper::impl {
namespace {

/// Larger triangles are halved, so that nearly all of their arithmetic is a general product.
constexpr int64_t kLargestLeaf = 128;

/// The arguments of gemm, symm and syr2k.
struct Gemm {
  Argument alpha;
  View a, b;
  Argument beta;
  View c;
};

Gemm gemm_of(const Arguments& given) { return {given[0], given[1], given[2], given[3], given[4]}; }

void multiply(const Gemm& gemm, const Steps& steps) {
  steps.emit(gemm.c.is_plain() ? routine<"gemm">() : routine<"gemmt">(),
             {gemm.alpha, gemm.a, gemm.b, gemm.beta, gemm.c});
}

/// Writes out the left factor in b's type, a panel at a time, and multiplies each. With a window,
/// that factor is the patches of a.
void multiply_by_panels(const Gemm& gemm, const Workspace& workspace, Steps& steps,
                        const Window* window = nullptr) {
  const auto& [alpha, a, b, beta, c] = gemm;
  const int64_t height = workspace.panel_rows(b.type, c.rows, b.rows);
  const View tallest = workspace.matrix(b.type, std::min(height, c.rows), b.rows);
  steps.uses_workspace = true;
  for_each_range(c.rows, height, [&](Range rows) {
    const View panel = rows_of(tallest, {0, rows.count});
    Call make = window != nullptr
                    ? steps.call_of(routine<"im2col">(), {a, panel}, *window)
                    : steps.call_of(routine<"omatcopy">(),
                                    {1.0, a.is_plain() ? rows_of(a, rows) : a, panel});
    if (window != nullptr) std::get<Patches>(make.problem.kind).first_row = rows.first;
    if (a.is_mirrored()) std::get<Map>(make.problem.kind).first_row = rows.first;
    steps.emit(make);
    multiply({alpha, panel, b, beta, rows_of(c, rows)}, steps);
  });
}

/// Sums each tile of a 16-bit c in f32. Without room for tiles, a slow kernel sums both products.
void narrow_syr2k_steps(const Call& call, Steps& steps) {
  constexpr int64_t kLeastSide = 32;
  const Gemm given = gemm_of(call.arguments);
  const Workspace workspace(steps.scratch());
  const auto root = static_cast<int64_t>(std::sqrt(workspace.elements(DType::f32)));
  if (root < kLeastSide) return steps.emit(call);

  static const Formula adds_old = element(1) + scaled(scalar(0), element(2));
  const int64_t order = given.c.rows, side = workspace.panel_rows(DType::f32, order, root);
  steps.uses_workspace = true;
  for_each_range(order, side, [&](Range cols) {
    for_each_range(order, side, [&](Range rows) {
      if (given.c.is_lower() ? rows.first < cols.first : rows.first > cols.first) return;
      const View tile = block_of(given.c, rows, cols);
      const View sums = workspace.matrix(DType::f32, rows.count, cols.count);
      View to = sums;
      std::tie(to.structure, to.below, to.above) = std::tie(tile.structure, tile.below, tile.above);
      multiply({given.alpha, rows_of(given.a, rows), transposed(rows_of(given.b, cols)), 0.0, to},
               steps);
      multiply({given.alpha, rows_of(given.b, rows), transposed(rows_of(given.a, cols)), 1.0, to},
               steps);
      Call finish = steps.call_of(routine<"omatcopy">(), {given.beta, sums, tile});
      std::get<Map>(finish.problem.kind).outputs[0].formula = adds_old;
      steps.emit(finish);
    });
  });
}

/// The steps of a solve, or of a product in place, with a triangular matrix.
struct Triangle {
  void emit_leaf(const View& a, const View& c) const {
    steps.emit(routine, routine.a == 0 ? Arguments{a, c} : Arguments{1.0, a, c});
  }

  void halve(const View& a, const View& c) const {
    if (a.rows <= kLargestLeaf || c.cols == 1) return emit_leaf(a, c);
    const int64_t half = round_up(a.rows / 2, kLargestLeaf);
    Range source = {0, half};
    Range target = {half, a.rows - half};
    if (!a.is_lower()) std::swap(source, target);

    // A solve needs the source's result; a product needs the source as it was.
    const bool solves = std::get<Solve>(routine.kind).inverts;
    const auto apply = [&](Range part) { halve(block_of(a, part, part), rows_of(c, part)); };
    apply(solves ? source : target);
    const Gemm update = {solves ? -1.0 : 1.0, block_of(a, target, source), rows_of(c, source), 1.0,
                         rows_of(c, target)};
    if (for_panels != nullptr) {
      multiply_by_panels(update, *for_panels, steps);
    } else {
      multiply(update, steps);
    }
    apply(solves ? target : source);
  }

  /// Works in `in`, which is c itself or a copy of it.
  void apply(const Argument& alpha, const View& a, const View& c, const View& in) const {
    const auto copy = [&](const Argument& factor, const View& from, const View& to) {
      if (!factor.is(1) || from.type != to.type)
        steps.emit(impl::routine<"omatcopy">(), {factor, from, to});
    };
    // An alpha on the device may be zero, which must then wipe out whatever came of a.
    const bool scales_first = alpha.source == Source::host;
    copy(scales_first ? alpha : 1.0, c, in);
    if (!alpha.is(0)) halve(a, in);
    copy(scales_first ? 1.0 : alpha, in, c);
  }

  const Routine& routine;
  Steps& steps;
  const Workspace* for_panels = nullptr;  ///< Where a's blocks are widened, if they must be.
};

}  // namespace

void symm_steps(const Call& call, Steps& steps) {
  constexpr int64_t kFewColumns = 2;
  Gemm gemm = gemm_of(call.arguments);
  const Workspace workspace(steps.scratch());
  if (workspace.elements(gemm.a.type) >= gemm.a.cols && gemm.c.cols > kFewColumns) {
    return multiply_by_panels(gemm, workspace, steps);
  }
  for (View* view : {&gemm.b, &gemm.c}) {
    view->batch = std::exchange(view->cols, 1);
    view->batch_stride = view->col_stride;
  }
  steps.emit(routine<"symv">(), {gemm.alpha, gemm.a, gemm.b, gemm.beta, gemm.c});
}

void syr2k_steps(const Call& call, Steps& steps) {
  auto [alpha, a, b, beta, c] = gemm_of(call.arguments);
  if (is_narrow(c.type)) return narrow_syr2k_steps(call, steps);
  multiply({alpha, a, mirrored(b, c.structure), beta, c}, steps);
  if (c.structure == Structure::hermitian) {
    alpha.value = std::conj(alpha.value);
    alpha.conjugated ^= alpha.source == Source::device;
  }
  multiply({alpha, b, mirrored(a, c.structure), 1.0, c}, steps);
}

void convgemm_steps(const Call& call, Steps& steps) {
  const View &images = call.arguments[0], &kernels = call.arguments[1], &c = call.arguments[2];
  const Workspace workspace(steps.scratch());
  if (workspace.elements(images.type) < kernels.rows) {
    fail(ErrorKind::unsupported, "it needs {} bytes of scratch memory; the limit is {}",
         2 * (kernels.rows * size_of(images.type) + kMaxAlignment), steps.scratch().bytes);
  }
  for (int64_t i = 0; i < c.batch; ++i) {
    Gemm gemm = {1.0, matrix_of(images, i), matrix_of(kernels, i), 0.0, matrix_of(c, i)};
    if (kernels.rows > 0) {
      multiply_by_panels(gemm, workspace, steps, &call.problem.as<Patches>()->window);
    } else {
      gemm.a.rows = c.rows;
      multiply(gemm, steps);
    }
  }
}

void triangle_steps(const Call& call, Steps& steps) {
  const Routine& routine = base_routine_of(call.problem);
  const Argument alpha = routine.a == 0 ? 1.0 : call.arguments[0];
  const View &a = call.arguments[routine.a], &c = call.arguments[routine.c];
  if (!is_narrow(c.type)) return Triangle{routine, steps}.apply(alpha, a, c, c);

  // A 16-bit c is worked on in f32, some columns at a time. Without room for one column, a slow
  // kernel finishes each block of rows before it stores it.
  const Workspace workspace(steps.scratch());
  const Workspace for_c = workspace.half(0), for_a = workspace.half(1);
  const int64_t width = for_c.panel_rows(DType::f32, c.cols, round_up(c.rows, 8));
  if (width == 0) return steps.emit(call);
  steps.uses_workspace = true;
  for_each_range(c.cols, width, [&](Range cols) {
    Triangle{routine, steps, &for_a}.apply(alpha, a, cols_of(c, cols),
                                           for_c.matrix(DType::f32, c.rows, cols.count));
  });
}

void trmv_steps(const Call& call, Steps& steps) {
  Triangle{routine<"trmm">(), steps}.emit_leaf(call.arguments[0], call.arguments[1]);
}

/// Its result waits in scratch memory while x is read.
bool trmv_needs_steps(const Problem& problem, int64_t scratch_limit) {
  return problem.m() > scratch_limit / size_of(problem.value_type);
}

bool has_narrow_result(const Problem& problem, int64_t /*scratch_limit*/) {
  return is_narrow(problem.result().type);
}

}  // namespace temper::impl
