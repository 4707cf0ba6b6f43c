#include "blas/steps.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/error.hpp"

namespace temper::impl {
namespace {

using Visit = std::function<void(const Work&)>;

/// Larger triangles are halved, so that nearly all of their arithmetic is a general product.
constexpr int64_t kLargestLeaf = 128;

struct Range {
  int64_t first, count;
};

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

View matrix_of(View view, int64_t matrix) {
  view.offset += offset_of_matrix(view, matrix);
  view.batch = 1;
  view.batch_offsets = {};
  return view;
}

/// The upper half of the scratch memory, as some rows of a matrix that is too large for it.
class Workspace {
 public:
  Workspace(const Memory& scratch, DType type, int64_t rows, int64_t cols)
      : panel_{{.cols = cols, .type = type}, scratch} {
    constexpr int64_t kTile = 256;
    const int64_t start = round_up(scratch.bytes / 2, kMaxAlignment);
    panel_.offset = start / size_of(type);
    int64_t most = std::max<int64_t>(scratch.bytes - start, 0) / size_of(type) / cols;
    // Panels of equal height, in whole tiles or at least whole accesses.
    const int64_t granule = most >= kTile ? kTile : (most >= 8 ? 8 : 1);
    most -= most % granule;
    if (most > 0) height_ = round_up(ceil_div(rows, ceil_div(rows, most)), granule);
    panel_.col_stride = std::min(height_, round_up(rows, std::min<int64_t>(granule, 8)));
  }

  /// 0 if not even one row fits.
  int64_t height() const { return height_; }

  View panel(int64_t rows) const {
    View view = panel_;
    view.rows = rows;
    return view;
  }

 private:
  View panel_;
  int64_t height_ = 0;
};

/// Writes out the left factor a panel at a time, by the operation `maker`, and multiplies each.
void multiply_by_panels(const Work& work, Operation maker, const Workspace& workspace,
                        const Visit& visit) {
  for (int64_t first = 0; first < work.c.rows; first += workspace.height()) {
    const Range rows = {first, std::min(workspace.height(), work.c.rows - first)};
    const View panel = workspace.panel(rows.count);
    visit({.operation = maker,
           .a = work.a,
           .c = panel,
           .window = work.window,
           .first_row = first,
           .shares_scratch = true});
    visit({.alpha = work.alpha,
           .a = panel,
           .b = work.b,
           .beta = work.beta,
           .c = rows_of(work.c, rows),
           .shares_scratch = true});
  }
}

void symm_steps(Work work, const Memory& scratch, const Visit& visit) {
  constexpr int64_t kFewColumns = 2;
  const Workspace workspace(scratch, work.a.type, work.a.rows, work.a.cols);
  if (workspace.height() > 0 && work.c.cols > kFewColumns && !work.alpha.is(0)) {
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
  const Workspace workspace(scratch, work.a.type, work.c.rows, work.b.rows);
  if (workspace.height() == 0) {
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

void halve_triangle(Operation operation, const View& a, const View& c, const Visit& visit) {
  if (a.rows <= kLargestLeaf || c.cols == 1) return visit({.operation = operation, .a = a, .c = c});
  const int64_t half = round_up(a.rows / 2, kLargestLeaf);
  Range source = {0, half};
  Range target = {half, a.rows - half};
  if (!a.is_lower()) std::swap(source, target);

  // A solve needs the source's result; a product needs the source as it was.
  const bool solves = operation == Operation::trsm;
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

void triangle_steps(const Work& work, const Visit& visit) {
  const Work scaling = {
      .operation = Operation::omatcopy, .alpha = work.alpha, .a = work.c, .c = work.c};
  // An alpha on the device may be zero, which must then wipe out whatever came of a.
  const bool scales_first = work.alpha.is_host_value();
  if (scales_first && !work.alpha.is(1)) visit(scaling);
  if (!work.alpha.is(0)) halve_triangle(work.operation, work.a, work.c, visit);
  if (!scales_first) visit(scaling);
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
    // Its result waits in scratch memory while x is read.
    case Operation::trmv:
      return problem.m() > scratch_limit / size_of(accumulator_of(problem.a.type));
    default: return false;
  }
}

bool needs_workspace(Operation operation) {
  return operation == Operation::symm || operation == Operation::convgemm;
}

void for_each_step(const Work& work, const Memory& scratch, const Visit& visit) {
  switch (work.operation) {
    case Operation::symm: return symm_steps(work, scratch, visit);
    case Operation::syr2k: return syr2k_steps(work, visit);
    case Operation::convgemm: return convgemm_steps(work, scratch, visit);
    case Operation::trmv: return visit({.operation = Operation::trmm, .a = work.a, .c = work.c});
    default: return triangle_steps(work, visit);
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
