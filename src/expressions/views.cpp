// The part of Graph that lays an array's elements out anew, where they lie if it can.

#include <optional>

#include "core/arithmetic.hpp"
#include "core/error.hpp"
#include "expressions/graph.hpp"

namespace temper::impl::fused {
namespace {

Node view_of(const Node& array, int x, Node::Kind kind) {
  return {.kind = kind,
          .element = array.element,
          .arguments = {x, kNone, kNone},
          .base = array.base,
          .offset = array.offset};
}

/// The strides that give an array's elements, by rows, another shape. Each new axis must lie within
/// old ones that go on where the one before ends.
std::optional<Extents> strides_for(const Node& array, const Extents& shape) {
  Extents strides = shape;
  if (element_count(shape) == 0) return strides;
  size_t old = array.shape.size();
  int64_t left = 1, stride = 1;  // Of the old axes that are being divided up.
  for (size_t axis = shape.size(); axis-- > 0;) {
    while (left % shape[axis] != 0) {
      if (array.shape[--old] == 1) continue;
      if (left == 1) stride = array.strides[old];
      if (array.strides[old] != stride * left) return std::nullopt;
      left *= array.shape[old];
    }
    strides[axis] = stride;
    stride *= shape[axis];
    left /= shape[axis];
  }
  return strides;
}

}  // namespace

int Graph::permute(int x, const Extents& axes) {
  const int scales = nodes_[x].scales;
  return add_permutation(x, axes, scales != kNone ? permute(scales, axes) : kNone);
}

int Graph::add_permutation(int x, const Extents& axes, int scales) {
  const Node& array = nodes_[x];
  Node node = view_of(array, x, Node::Kind::permutation);
  node.axes = axes;
  node.scales = node.arguments[1] = scales;
  bool is_identity = axes.size() == array.shape.size() && scales == array.scales;
  for (const int64_t axis : axes) {
    if (axis < kNone || axis >= std::ssize(array.shape))
      reject("there is no axis {} among {}", axis, array.shape.size());
    is_identity &= axis == std::ssize(node.shape);
    node.shape.push_back(axis == kNone ? 1 : array.shape[axis]);
    node.strides.push_back(axis == kNone ? 0 : array.strides[axis]);
  }
  for (int64_t axis = 0; axis < std::ssize(array.shape); ++axis) {
    const auto uses = std::ranges::count(axes, axis);
    if (uses > 1 || (uses == 0 && array.shape[axis] != 1)) {
      reject("axis {} of the shape {} must be named once", axis, to_string(array.shape));
    }
  }
  return is_identity ? x : add(node);
}

int Graph::reshape(int x, Extents shape) {
  const Extents asked = shape;
  const int64_t count = element_count(nodes_[x].shape);
  int64_t* open = std::ranges::find(shape, -1);
  if (open != shape.end()) *open = 1;
  const bool is_valid = std::ranges::all_of(shape, [](int64_t size) { return size >= 0; });
  if (is_valid && open != shape.end() && element_count(shape) > 0)
    *open = count / element_count(shape);
  if (!is_valid || element_count(shape) != count) {
    reject("the shape {} cannot become {}", to_string(nodes_[x].shape), to_string(asked));
  }
  // A copy, which unlike a cast rounds nothing.
  if (!strides_for(nodes_[x], shape)) x = apply(Function::where, {constant(1, kTruth), x, x});
  Node node = view_of(nodes_[x], x, Node::Kind::view);
  node.shape = shape;
  node.strides = *strides_for(nodes_[x], shape);
  return add(node);
}

int Graph::slice(int x, const Extents& integers) {
  if (integers.size() != 2 && integers.size() != 4)
    reject("a slice takes an axis, and an index or a start, a stop and a step");
  Node node = view_of(nodes_[x], x, Node::Kind::view);
  node.shape = nodes_[x].shape;
  node.strides = nodes_[x].strides;
  const int64_t axis = axis_within(integers[0], node.shape.size()), size = node.shape[axis];
  if (nodes_[x].scales != kNone || node.strides[axis] == 1) require_ordinary(x);
  int64_t start = integers[1], step = 1;
  if (integers.size() == 2) {
    if (start < -size || start >= size) reject("there is no index {} among {}", start, size);
    start += start < 0 ? size : 0;
    node.shape[axis] = 1;
  } else {
    step = std::clamp(integers[3], -size - 1, size + 1);
    if (step == 0) reject("a slice's step cannot be 0");
    const auto within = [&](int64_t end) {
      return step > 0 ? std::clamp<int64_t>(end < 0 ? end + size : end, 0, size)
                      : std::clamp<int64_t>(end < 0 ? end + size : end, -1, size - 1);
    };
    start = within(start);
    const int64_t distance = (within(integers[2]) - start) * (step > 0 ? 1 : -1);
    node.shape[axis] = ceil_div(std::max<int64_t>(distance, 0), std::abs(step));
  }
  node.offset += start * node.strides[axis];
  node.strides[axis] *= step;
  return add(node);
}

}  // namespace temper::impl::fused
