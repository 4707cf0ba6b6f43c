// The part of Graph for factors that a product decodes.

#include "routines/quantized.hpp"

#include "core/arithmetic.hpp"
#include "core/error.hpp"
#include "expressions/graph.hpp"

namespace temper::impl::fused {

int Graph::scaled(int x, int scales) {
  const ElementType element = nodes_[x].element;
  const Extents shape = nodes_[x].shape;
  if (nodes_[x].is_number() || (!is_fp8(element.type) && element != ElementType{DType::i8}))
    reject("the values are {}; only an array of e4m3, e5m2 or i8 takes scales", name_of(element));
  if (is_complex(nodes_[scales].element.type)) reject("the scales are complex");
  x = cast(x, element);
  scales = cast(scales, {DType::f32});

  Extents axes = shape;
  std::ranges::fill(axes, kNone);
  if (element_count(nodes_[scales].shape) == 1) scales = permute(scales, axes);
  const Extents counts = nodes_[scales].shape;
  bool fits = counts.size() == shape.size();
  for (size_t axis = 0; fits && axis < shape.size(); ++axis) {
    const bool is_of_matrix = axis + 2 >= shape.size();
    fits = counts[axis] == 1 || counts[axis] == shape[axis] ||
           (is_of_matrix && counts[axis] == ceil_div(shape[axis], kScaleBlock));
  }
  if (!fits) {
    reject(
        "the scales have the shape {} and the values {}; along each axis there must be one "
        "scale, one for each value, or one for each block of {}",
        to_string(counts), to_string(shape), kScaleBlock);
  }
  for (size_t axis = 0; axis < axes.size(); ++axis) axes[axis] = static_cast<int64_t>(axis);
  return add_permutation(x, axes, scales);
}

std::optional<ElementType> Graph::type_of_quantized_product(int a, int b) const {
  const Node &left = nodes_[a], &right = nodes_[b];
  const auto is_decoded = [](const Node& node) {
    return is_quantized(node.element.type) || node.scales != kNone;
  };
  if (!is_decoded(left) && !is_decoded(right)) return std::nullopt;
  require_quantized_pair(left.element.type, right.element.type);
  const int64_t depth = left.shape[left.shape.size() - 1];
  for (const Node* factor : {&left, &right}) {
    require_whole_blocks(factor->element.type, depth, "a factor");
    if (factor->scales == kNone) continue;
    const Extents& counts = nodes_[factor->scales].shape;
    const size_t k_axis = counts.size() - (factor == &right && counts.size() > 1 ? 2 : 1);
    bool fits = counts[k_axis] == 1 || counts[k_axis] == ceil_div(depth, kScaleBlock);
    for (size_t axis = 0; axis + 2 < counts.size(); ++axis)
      fits &= counts[axis] == 1 || counts[axis] == factor->shape[axis];
    if (fits) continue;
    reject(
        "the scales have the shape {} and the values {}; along k, the axis that is summed, there "
        "must be one scale, or one for each block of {}, and a batch has no blocks",
        to_string(counts), to_string(factor->shape), kScaleBlock);
  }
  if (is_activation(left.element.type)) return left.element;
  return ElementType{
      usual_out_type(is_activation(right.element.type) ? right.element.type : left.element.type)};
}

void Graph::require_ordinary(int x) const {
  if (!nodes_[x].is_only_a_factor()) return;
  reject("an array with blocks or scales can only be transposed, and be a factor of a product");
}

}  // namespace temper::impl::fused
