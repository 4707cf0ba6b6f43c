#include "expressions/lower.hpp"

#include "core/arithmetic.hpp"
#include "expressions/keys.hpp"

namespace temper::impl::fused {
namespace {

struct Axis {
  int64_t size = 1;
  std::array<int64_t, kMostOperands> strides = {};

  /// Takes in an axis that goes on where this one ends.
  bool extend(const Axis& outer) {
    const auto goes_on = [&](int64_t inner, int64_t next) { return next == inner * size; };
    if (size > 1 && !std::ranges::equal(strides, outer.strides, goes_on)) return false;
    if (size == 1) strides = outer.strides;
    size *= outer.size;
    return true;
  }
};

using Axes = std::vector<Axis>;

Axis axis_of(const Fusion& fusion, int index) {
  Axis axis;
  if (index == kNone) return axis;
  axis.size = fusion.axes[index];
  for (size_t slot = 0; slot < fusion.operands.size(); ++slot)
    axis.strides[slot] = fusion.operands[slot].strides[index];
  return axis;
}

/// All but `taken`, joined, and from the shortest stride of one operand to its longest.
Axes other_axes(const Fusion& fusion, const std::vector<int>& taken, size_t leading_slot) {
  Axes all, joined;
  for (int index = static_cast<int>(fusion.axes.size()); index-- > 0;) {
    if (std::ranges::count(taken, index) == 0) all.push_back(axis_of(fusion, index));
  }
  std::ranges::stable_sort(all, {}, [&](const Axis& axis) {
    return std::pair(axis.strides[leading_slot] == 0, std::abs(axis.strides[leading_slot]));
  });
  for (const Axis& axis : all) {
    if (joined.empty() || !joined.back().extend(axis)) joined.push_back(axis);
  }
  return joined;
}

Axis take_first(Axes& axes) {
  if (axes.empty()) return {};
  const Axis first = axes.front();
  axes.erase(axes.begin());
  return first;
}

/// The operand with most elements, by whose layout the kernel's loops should run.
size_t largest_slot(const Fusion& fusion) {
  const auto moving = [](const Use& use) {
    return std::ssize(use.strides) - std::ranges::count(use.strides, 0);
  };
  return std::ranges::max_element(fusion.operands, {}, moving) - fusion.operands.begin();
}

std::vector<int64_t> offsets_of(const Axes& batch, size_t slot) {
  std::vector<int64_t> offsets = {0};
  for (const Axis& axis : batch) {
    const size_t inner = offsets.size();
    for (size_t i = inner; i < inner * axis.size; ++i)
      offsets.push_back(offsets[i - inner] + axis.strides[slot]);
  }
  return offsets;
}

/// An operand that stays in place along an axis has one row or column, which repeats.
Lowered with_operands(const Graph& graph, const Fusion& fusion, const Axis& rows, const Axis& cols,
                      const Axes& batch) {
  Lowered lowered;
  lowered.call.problem.value_type = fusion.value_type;
  for (size_t slot = 0; slot < fusion.operands.size(); ++slot) {
    const Node& node = graph[fusion.operands[slot].node];
    if (node.is_number()) {
      lowered.call.arguments.push_back(0.0);
      continue;
    }
    View view = {{.rows = rows.strides[slot] != 0 ? rows.size : 1,
                  .cols = cols.strides[slot] != 0 ? cols.size : 1,
                  .row_stride = rows.strides[slot],
                  .col_stride = cols.strides[slot],
                  .type = node.stored_type()}};
    view.offset = fusion.operands[slot].offset;
    for (const Axis& axis : batch) view.batch *= axis.size;
    if (batch.size() == 1) view.batch_stride = batch[0].strides[slot];
    if (batch.size() > 1)
      view.batch_offsets = lowered.offsets.emplace_back(offsets_of(batch, slot));
    lowered.call.arguments.push_back(view);
  }
  return lowered;
}

Lowered lower_map(const Graph& graph, const Fusion& fusion) {
  Axes batch = other_axes(fusion, {}, 0);
  const Axis rows = take_first(batch), cols = take_first(batch);
  Lowered lowered = with_operands(graph, fusion, rows, cols, batch);
  lowered.call.problem.kind = Map{fusion.outputs};
  lowered.call.problem.keys = &expression_keys(/*on_vectors=*/cols.size == 1);
  return lowered;
}

std::optional<Lowered> lower_folds(const Graph& graph, const Fusion& fusion) {
  // An index counts by rows. Other folds may take the elements in any order.
  std::vector<int> line = fusion.line_axes;
  std::ranges::reverse(line);
  const size_t leading = largest_slot(fusion);
  if (std::ranges::none_of(fusion.passes, &LineFolds::Pass::finds_index)) {
    std::ranges::stable_sort(
        line, {}, [&](int index) { return std::abs(fusion.operands[leading].strides[index]); });
  }
  Axis rows;
  for (const int index : line) {
    if (!rows.extend(axis_of(fusion, index))) return std::nullopt;
  }
  Axes batch = other_axes(fusion, line, leading);
  const Axis cols = take_first(batch);
  Lowered lowered = with_operands(graph, fusion, rows, cols, batch);
  lowered.call.problem.kind = LineFolds{fusion.passes, fusion.outputs, rows.size};
  lowered.call.problem.keys = &expression_keys(false);
  return lowered;
}

/// Gives the operand a row for each scale along its factor's lines, and a column for each along k.
void shape_scales(const Fusion::Product::Scales& scales, const Axis& lines, const Axis& depth,
                  Argument& view) {
  view.row_stride = lines.strides[scales.slot];
  view.col_stride = depth.strides[scales.slot];
  view.rows =
      view.row_stride == 0 ? 1 : ceil_div(lines.size, scales.has_blocks_of_lines ? kScaleBlock : 1);
  view.cols = view.col_stride == 0 ? 1 : ceil_div(depth.size, kScaleBlock);
}

Lowered lower_product(const Graph& graph, const Fusion& fusion, MathMode mode) {
  auto b = static_cast<Slot>(fusion.operands.size() - 1), a = static_cast<Slot>(b - 1);
  const int m = fusion.product->m, n = fusion.product->n, k = fusion.product->k;
  auto [a_scales, b_scales] = fusion.product->scales;
  const bool can_stack_a = !a_scales.has_blocks_of_lines,
             can_stack_b = !b_scales.has_blocks_of_lines;
  const Slot of_a = a_scales.slot, of_b = b_scales.slot;
  Axis rows = axis_of(fusion, m), cols = axis_of(fusion, n);
  const Axis depth = axis_of(fusion, k);
  Axes batch = other_axes(fusion, {m, n, k}, 0);
  // Stacked matrices times one factor are one larger product, which reads that less often.
  std::erase_if(batch, [&](const Axis& axis) {
    const auto stays = [&](Slot slot) { return slot == kNoSlot || axis.strides[slot] == 0; };
    return (can_stack_a && stays(b) && stays(of_b) && rows.extend(axis)) ||
           (can_stack_b && stays(a) && stays(of_a) && cols.extend(axis));
  });
  // Kernels write down columns, but a factor that alone is decoded comes to the left.
  const auto type_of = [&](Slot slot) { return graph[fusion.operands[slot].node].stored_type(); };
  const bool decodes_a = is_decoded(type_of(a), type_of(b)),
             decodes_b = is_decoded(type_of(b), type_of(a));
  const bool lies_by_rows =
      cols.size > 1 && (rows.size == 1 || std::abs(cols.strides[0]) < std::abs(rows.strides[0]));
  if (decodes_a != decodes_b ? decodes_b : lies_by_rows) {
    std::swap(a_scales, b_scales);
    std::swap(rows, cols);
    std::swap(a, b);
  }

  Lowered lowered = with_operands(graph, fusion, rows, cols, batch);
  auto& [problem, arguments] = lowered.call;
  std::tie(arguments[a].rows, arguments[a].cols, arguments[a].col_stride) =
      std::tuple(rows.size, depth.size, depth.strides[a]);
  std::tie(arguments[b].rows, arguments[b].cols, arguments[b].row_stride) =
      std::tuple(depth.size, cols.size, depth.strides[b]);
  if (a_scales.slot != kNoSlot) shape_scales(a_scales, rows, depth, arguments[a_scales.slot]);
  if (b_scales.slot != kNoSlot) {
    shape_scales(b_scales, cols, depth, arguments[b_scales.slot]);
    arguments[b_scales.slot] = transposed(arguments[b_scales.slot]);
  }
  const DType factor = arguments[a].type;
  const bool by_vector = cols.size == 1 && factor == arguments[0].type;
  problem.kind = MatMul{a,
                        b,
                        0,
                        fusion.outputs[0].formula,
                        by_vector,
                        /*adds_mirror_image=*/false,
                        a_scales.slot,
                        b_scales.slot};
  problem.mode = by_vector ? MathMode::standard : mode_for(factor, arguments[b].type, mode);
  problem.keys = &expression_keys(false);
  return lowered;
}

}  // namespace

std::optional<Lowered> lower(const Graph& graph, const Fusion& fusion, MathMode mode) {
  if (fusion.product) return lower_product(graph, fusion, mode);
  return fusion.line_axes.empty() ? lower_map(graph, fusion) : lower_folds(graph, fusion);
}

}  // namespace temper::impl::fused
