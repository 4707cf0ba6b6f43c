#include "routines/steps.hpp"

#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"
#include "core/error.hpp"
#include "routines/workspace.hpp"

namespace temper::impl {
namespace {

using Visit = FunctionRef<void(const Work&)>;

/// Larger triangles are halved, so that nearly all of their arithmetic is a general product.
constexpr int64_t kLargestLeaf = 128;

struct Range {
  int64_t first, count;
};

/// Calls `visit` for each part of an extent that is cut into parts of `size`.
template <typename VisitRange>
void for_each_range(int64_t extent, int64_t size, const VisitRange& visit) {
  for (int64_t first = 0; first < extent; first += size) {
    visit(Range{first, std::min(size, extent - first)});
  }
}

/// Of a dense matrix; it keeps the structure only if it lies on the diagonal.
View block_of(View view, Range rows, Range cols) {
  view.offset += view.place_of(rows.first, cols.first);
  view.rows = rows.count;
  view.cols = cols.count;
  if (rows.first != cols.first) {
    view.structure = Structure::general;
    view.unit_diagonal = false;
    view.below = view.above = kAllDiagonals;
  }
  return view;
}

View rows_of(const View& view, Range rows) { return block_of(view, rows, {0, view.cols}); }

View cols_of(const View& view, Range cols) { return block_of(view, {0, view.rows}, cols); }

/// Writes out the left factor in b's type, a panel at a time, by the operation `maker`, and
/// multiplies each.
void multiply_by_panels(const Work& work, Operation maker, const Workspace& workspace,
                        const Visit& visit) {
  const int64_t height = workspace.panel_rows(work.b.type, work.c.rows, work.b.rows);
  const View tallest = workspace.matrix(work.b.type, std::min(height, work.c.rows), work.b.rows);
  const bool is_copy = maker == Operation::omatcopy && work.a.is_plain();
  for_each_range(work.c.rows, height, [&](Range rows) {
    const View panel = rows_of(tallest, {0, rows.count});
    visit({.operation = maker,
           .a = is_copy ? rows_of(work.a, rows) : work.a,
           .c = panel,
           .window = work.window,
           .first_row = is_copy ? 0 : rows.first,
           .shares_scratch = true});
    visit({.alpha = work.alpha,
           .a = panel,
           .b = work.b,
           .beta = work.beta,
           .c = rows_of(work.c, rows),
           .shares_scratch = true});
  });
}

void symm_steps(Work work, const Workspace& workspace, const Visit& visit) {
  constexpr int64_t kFewColumns = 2;
  if (workspace.elements(work.a.type) >= work.a.cols && work.c.cols > kFewColumns &&
      !work.alpha.is(0)) {
    return multiply_by_panels(work, Operation::omatcopy, workspace, visit);
  }
  work.operation = Operation::symv;
  for (View* view : {&work.b, &work.c}) {
    view->batch = std::exchange(view->cols, 1);
    view->batch_stride = view->col_stride;
  }
  visit(work);
}

void convgemm_steps(const Work& work, const Memory& scratch, const Visit& visit) {
  if (work.b.rows == 0)
    return visit({.a = block_of(work.a, {0, work.c.rows}, {0, 0}), .b = work.b, .c = work.c});
  const Workspace workspace(scratch);
  if (workspace.elements(work.a.type) < work.b.rows) {
    fail(ErrorKind::unsupported, "it needs {} bytes of scratch memory; the limit is {}",
         2 * (work.b.rows * size_of(work.a.type) + kMaxAlignment), scratch.bytes);
  }
  for (int64_t image = 0; image < work.c.batch; ++image) {
    multiply_by_panels({.a = matrix_of(work.a, image),
                        .b = matrix_of(work.b, image),
                        .c = matrix_of(work.c, image),
                        .window = work.window},
                       Operation::im2col, workspace, visit);
  }
}

void syr2k_steps(Work work, const Visit& visit) {
  const Structure structure = work.c.structure;
  work.operation = Operation::gemmt;
  visit(work);

  View alpha_on_device;
  if (structure == Structure::hermitian) {
    work.alpha.value = std::conj(work.alpha.value);
    if (work.alpha.device != nullptr) {
      alpha_on_device = mirrored(*work.alpha.device, structure);
      work.alpha.device = &alpha_on_device;
    }
  }
  visit({.operation = Operation::gemmt,
         .alpha = work.alpha,
         .a = mirrored(work.b, structure),
         .b = mirrored(work.a, structure),
         .beta = {.value = 1},
         .c = work.c});
}

/// Sums each tile of a 16-bit c in f32. Without room for tiles, a slow kernel sums both products.
void narrow_syr2k_steps(const Work& work, const Workspace& workspace, const Visit& visit) {
  constexpr int64_t kLeastSide = 32;
  const int64_t order = work.c.rows;
  const auto root = static_cast<int64_t>(std::sqrt(workspace.elements(DType::f32)));
  if (root < kLeastSide) return visit(work);

  const int64_t side = workspace.panel_rows(DType::f32, order, root);
  for_each_range(order, side, [&](Range cols) {
    for_each_range(order, side, [&](Range rows) {
      if (work.c.is_lower() ? rows.first < cols.first : rows.first > cols.first) return;
      const View tile = block_of(work.c, rows, cols);
      const View sums = workspace.matrix(DType::f32, rows.count, cols.count);
      Work product = {.operation = tile.is_plain() ? Operation::gemm : Operation::gemmt,
                      .alpha = work.alpha,
                      .a = rows_of(work.a, rows),
                      .b = cols_of(work.b, cols),
                      .c = sums,
                      .shares_scratch = true};
      std::tie(product.c.structure, product.c.below, product.c.above) =
          std::tie(tile.structure, tile.below, tile.above);
      visit(product);
      product.a = transposed(cols_of(work.b, rows));
      product.b = transposed(rows_of(work.a, cols));
      product.beta = {.value = 1};
      visit(product);
      visit({.operation = Operation::omatcopy,
             .a = sums,
             .beta = work.beta,
             .c = tile,
             .shares_scratch = true});
    });
  });
}

void halve_triangle(Operation operation, const View& a, const View& c, const Visit& visit) {
  if (a.rows <= kLargestLeaf || c.cols == 1) return visit({.operation = operation, .a = a, .c = c});
  const int64_t half = round_up(a.rows / 2, kLargestLeaf);
  Range source = {0, half};
  Range target = {half, a.rows - half};
  if (!a.is_lower()) std::swap(source, target);

  // A solve needs the source's result; a product needs the source as it was.
  const bool solves = operation != Operation::trmm;
  const auto apply = [&](Range part) {
    halve_triangle(operation, block_of(a, part, part), rows_of(c, part), visit);
  };
  apply(solves ? source : target);
  visit({.alpha = {.value = solves ? -1.0 : 1.0},
         .a = block_of(a, target, source),
         .b = rows_of(c, source),
         .beta = {.value = 1},
         .c = rows_of(c, target)});
  apply(solves ? target : source);
}

/// Works in `in`, which is c itself or a copy of it.
void triangle_steps(const Work& work, const View& in, const Visit& visit) {
  const auto copy = [&](const Scalar& factor, const View& from, const View& to) {
    if (factor.is(1) && from.type == to.type) return;
    visit({.operation = Operation::omatcopy, .alpha = factor, .a = from, .c = to});
  };
  // An alpha on the device may be zero, which must then wipe out whatever came of a.
  const bool scales_first = work.alpha.is_host_value();
  const Scalar one = {.value = 1};
  copy(scales_first ? work.alpha : one, work.c, in);
  if (!work.alpha.is(0)) halve_triangle(work.operation, work.a, in, visit);
  copy(scales_first ? one : work.alpha, in, work.c);
}

/// Works on an f32 copy of a 16-bit c, some columns at a time. Without room for one column, a slow
/// kernel finishes each block of rows before it stores it.
void narrow_triangle_steps(const Work& work, const Workspace& workspace, const Visit& visit) {
  const Workspace for_c = workspace.half(0), for_a = workspace.half(1);
  const int64_t width = for_c.panel_rows(DType::f32, work.c.cols, round_up(work.c.rows, 8));
  if (width == 0) return visit(work);

  for_each_range(work.c.cols, width, [&](Range cols) {
    Work part = work;
    part.c = cols_of(work.c, cols);
    triangle_steps(part, for_c.matrix(DType::f32, work.c.rows, cols.count), [&](Work step) {
      step.shares_scratch = true;
      if (step.operation != Operation::gemm) return visit(step);
      multiply_by_panels(step, Operation::omatcopy, for_a, visit);
    });
  });
}

View view_of(const Operand& operand) {
  return {operand, {}, operand.alignment % kMaxAlignment / size_of(operand.type)};
}

}  // namespace

bool has_steps(const Problem& problem, int64_t scratch_limit) {
  switch (problem.operation) {
    case Operation::symm:
    case Operation::syr2k:
    case Operation::trmm:
    case Operation::trsm:
    case Operation::convgemm: return true;
    case Operation::trsv: return is_narrow(problem.c.type);
    // Its result waits in scratch memory while x is read.
    case Operation::trmv:
      return problem.m() > scratch_limit / size_of(accumulator_of(problem.a.type));
    default: return false;
  }
}

bool needs_workspace(const Work& work) {
  return work.operation == Operation::symm || work.operation == Operation::convgemm ||
         is_narrow(work.c.type);
}

void for_each_step(const Work& work, const Memory& scratch, const Visit& visit) {
  const Workspace workspace(scratch);
  const bool narrow = is_narrow(work.c.type);
  switch (work.operation) {
    case Operation::symm: return symm_steps(work, workspace, visit);
    case Operation::syr2k:
      return narrow ? narrow_syr2k_steps(work, workspace, visit) : syr2k_steps(work, visit);
    case Operation::convgemm: return convgemm_steps(work, scratch, visit);
    case Operation::trmv: return visit({.operation = Operation::trmm, .a = work.a, .c = work.c});
    default:
      return narrow ? narrow_triangle_steps(work, workspace, visit)
                    : triangle_steps(work, work.c, visit);
  }
}

Problem problem_of_step(const Work& step, MathMode mode) {
  // Small triangles never run on matrix units, so one record serves every mode.
  return problem_of(step, is_in_place(step.operation) ? MathMode::standard : mode);
}

std::vector<Part> parts_of(const Problem& problem, const Target& target) {
  if (!has_steps(problem, target.scratch_limit)) return {{problem}};
  const Work whole = {.operation = problem.operation,
                      .a = view_of(problem.a),
                      .b = view_of(problem.b),
                      .c = view_of(problem.c),
                      .window = problem.window};
  std::vector<Part> parts;
  for_each_step(whole, {.bytes = target.scratch_limit}, [&](const Work& step) {
    Problem part = problem_of_step(step, problem.mode);
    part.first_row = 0;  // Panels differ in nothing else that matters.
    const auto known = std::ranges::find(parts, part, &Part::problem);
    if (known != parts.end()) {
      ++known->count;
    } else {
      parts.push_back({part});
    }
  });
  std::ranges::stable_sort(parts, std::greater(), [](const Part& part) {
    return flops_of(part.problem) * static_cast<double>(part.count);
  });
  return parts;
}

}  // namespace temper::impl
