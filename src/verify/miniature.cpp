#include "verify/miniature.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "verify/quantized.hpp"

namespace temper::impl {
namespace {

/// Maps a problem's extents to its miniature's, so that equal ones stay equal.
struct Scale {
  /// Extents end up under twice this, which leaves a whole tile or several groups, and an edge.
  int64_t period;
  Edges edges;
  int64_t widest;  ///< The most elements in one access.

  int64_t shrunk(int64_t extent) const {
    return extent >= 2 * period && extent != kAllDiagonals ? period + extent % period : extent;
  }

  int64_t operator()(int64_t extent) const {
    if (extent <= 1) return 1;
    const int64_t width = power_of_two_factor(extent, widest);
    if (edges == Edges::just_past) return period + 5 * width;
    const int64_t cut = (shrunk(extent) - 1) / (2 * width) * (2 * width) - width;
    return edges == Edges::just_short && cut > 1 ? cut : shrunk(extent);
  }
};

/// The least stride from `least` on that is aligned as `original` is.
int64_t stride_like(int64_t original, int64_t least) {
  return least + ((original - least) & (kMaxAlignment - 1));
}

/// For columns that have shrunk. Kernels tell only adjacent elements from others.
void set_strides_like_own(Operand& operand) {
  const bool is_banded = operand.storage() == Storage::banded;
  operand.row_stride = operand.row_stride == 1 || is_banded ? 1 : 2;
  const int64_t height = is_banded ? operand.below + operand.above : operand.rows;
  operand.col_stride = stride_like(operand.col_stride, height * operand.row_stride);
}

/// Of a matrix that is stored by columns.
void shrink_columns(Operand& operand, const Scale& scale) {
  const Storage storage = operand.storage();
  operand.rows = scale(operand.rows);
  operand.cols = scale(operand.cols);
  operand.below = scale.shrunk(operand.below);
  operand.above = scale.shrunk(operand.above);
  if (storage == Storage::packed) return pack_by_columns(operand);

  set_strides_like_own(operand);
}

void shrink_matrix(Operand& operand, const Scale& scale) {
  const bool by_columns = is_by_columns(operand);
  if (!by_columns) operand = transposed(operand);
  shrink_columns(operand, scale);
  if (!by_columns) operand = transposed(operand);
}

int64_t span_of(const Operand& operand) {
  const Operand stored = as_bytes(operand);
  return stored.empty() ? 0 : stored.place_of(stored.rows - 1, stored.cols - 1) + 1;
}

void shrink_batch(Problem& problem) {
  constexpr int64_t kElements = int64_t{1} << 20;
  constexpr int64_t kFewMatrices = 3;
  int64_t span = 0;
  for (const Operand& operand : problem.operands) span += span_of(operand);
  const int64_t batch = std::min(problem.batch(), std::max(kElements / span, kFewMatrices));
  for (Operand& operand : problem.operands) {
    operand.batch = batch;
    if (operand.batch_stride != 0)
      operand.batch_stride = stride_like(operand.batch_stride, span_of(operand));
    normalize_strides(operand);
  }
}

/// The window and the strides are arguments, so any small image has the same kernel.
Problem small_image(Problem problem) {
  constexpr int64_t kChannels = 4;
  auto& patches = std::get<Patches>(problem.kind);
  patches.window = {{29, 3, 1}, {23, 3, 1}};
  patches.first_row = 0;
  for (const Slot slot : {patches.from, patches.to}) {
    const bool is_image = (slot == patches.to) == (patches.motion == Patches::Motion::scatter);
    Operand& operand = problem.operands[slot];
    operand = {{.rows = patches.window.pixels(),
                .cols = kChannels * (is_image ? 1 : patches.window.taps()),
                .col_stride = patches.window.pixels(),
                .type = operand.type}};
  }
  return problem;
}

/// Keeps the length of a line that may be held in registers, so that all of them are checked.
Problem few_lines(Problem problem, Edges edges, int64_t widest) {
  int64_t& length = std::get<LineFolds>(problem.kind).length;
  length = Scale{32768, edges == Edges::just_past ? Edges::same : edges, widest}(length);
  const Scale lines = {length > 4096 ? 16 : 256, edges, widest};
  for (Operand& operand : problem.operands) {
    if (!operand.is_array()) continue;
    const bool by_columns = is_by_columns(operand);
    operand.rows = operand.rows > 1 ? length : 1;
    operand.cols = lines(operand.cols);
    if (!by_columns) operand = transposed(operand);
    set_strides_like_own(operand);
    if (!by_columns) operand = transposed(operand);
  }
  shrink_batch(problem);
  return problem;
}

/// Keeps a panel's width, and enough of its height that as before one group holds it or several do.
Problem small_factors(Problem problem) {
  const bool is_batch = problem.batch() > 1;
  auto& factors = std::get<Factorization>(problem.kind);
  factors.first = 0;
  const Scale across = {64, Edges::same, 1}, down = {is_batch ? 512 : 1024, Edges::same, 1};
  const int64_t cols = across(problem.n());
  int64_t rows = down.shrunk(problem.m()) < problem.m() ? down(problem.m()) + 1 : down(problem.m());
  if (problem.m() >= problem.n()) rows = std::max(rows, cols);
  if (problem.m() == problem.n()) rows = cols;
  for (size_t slot = 0; slot < problem.operands.size(); ++slot) {
    Operand& operand = problem.operands[slot];
    const bool by_columns = operand.row_stride == 1 || operand.rows <= 1 || operand.empty();
    if (slot == factors.a || slot == factors.b) {
      std::tie(operand.rows, operand.cols) = std::pair(rows, cols);
      operand.row_stride = by_columns ? 1 : cols + 1;
      operand.col_stride = by_columns ? rows + 1 : 1;
    } else {
      const bool interchanges = factors.job == Factorization::Job::interchange;
      if (slot != factors.info)
        operand.rows = std::min(rows, interchanges ? down(operand.rows) : cols);
      operand.row_stride = 1;
    }
    operand.batch = std::min<int64_t>(operand.batch, rows * cols > 4096 ? 3 : 67);
  }
  shrink_batch(problem);
  return problem;
}

}  // namespace

Problem miniature_of(const Problem& problem, Edges edges, bool keeps_widths) {
  if (problem.as<Givens>() != nullptr) return problem;
  if (problem.as<Patches>() != nullptr) return small_image(problem);
  if (problem.as<Factorization>() != nullptr) return small_factors(problem);
  Problem small = problem;
  uint32_t scalars = 0;
  for (const Formula formula : problem.formulas()) scalars |= formula->scalars;
  bool has_only_vectors = problem.as<Map>() != nullptr || problem.as<Reduce>() != nullptr;
  int64_t narrowest = kMaxAlignment;
  for (const Operand& operand : problem.operands) {
    if (!operand.is_array()) continue;
    has_only_vectors &= operand.cols == 1;
    narrowest = std::min(narrowest, size_of(operand.type));
    // Of a mirrored matrix that is written out a panel at a time.
    if (auto* map = std::get_if<Map>(&small.kind); map != nullptr && operand.is_mirrored()) {
      map->first_row = 0;
      Operand& panel = small.operands[map->outputs[0].slot];
      panel.rows = operand.rows;
      if (panel.row_stride == 0) panel.row_stride = 1;
    }
  }
  const int64_t widest = keeps_widths ? kMaxAlignment / narrowest : 1;
  if (problem.as<LineFolds>() != nullptr) return few_lines(problem, edges, widest);
  const bool solves_one_column = problem.as<Solve>() != nullptr && problem.n() == 1;
  const Scale scale = {has_only_vectors ? 32768 : (solves_one_column ? 512 : 256), edges, widest};
  for (size_t slot = 0; slot < small.operands.size(); ++slot) {
    Operand& operand = small.operands[slot];
    if (operand.mirror_of != kNoSlot) {
      const bool conjugated = operand.conjugated;
      static_cast<Layout&>(operand) = transposed(small.operands[operand.mirror_of]);
      operand.conjugated = conjugated;
    } else if (operand.is_array() && (scalars >> slot & 1) == 0) {
      shrink_matrix(operand, scale);
    } else if (operand.is_array()) {
      operand.row_stride = 1;
    }
  }
  if (is_quantized_product(problem)) fit_quantized(problem, small);
  shrink_batch(small);
  return small;
}

}  // namespace temper::impl
