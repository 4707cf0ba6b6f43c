#include "expressions/graph.hpp"

#include <numeric>

#include "core/error.hpp"

namespace temper::impl::fused {
namespace {

using Kind = Node::Kind;
using LineFold = LineFolds::Fold;

Extents first_axes(size_t count) {
  Extents axes;
  for (size_t axis = 0; axis < count; ++axis) axes.push_back(static_cast<int64_t>(axis));
  return axes;
}

Extents without(const Extents& axes, const Extents& removed) {
  Extents rest;
  for (const int64_t axis : axes) {
    if (std::ranges::count(removed, axis) == 0) rest.push_back(axis);
  }
  return rest;
}

Extents batch_of(const Extents& shape) {
  Extents batch;
  batch.assign({shape.begin(), shape.size() - 2});
  return batch;
}

}  // namespace

int64_t element_count(const Extents& shape) {
  constexpr double kMostElements = 0x1p56;
  double bound = 1;
  for (const int64_t size : shape) bound *= std::max(static_cast<double>(size), 1.0);
  if (bound > kMostElements) reject("the shape {} has too many elements", to_string(shape));
  return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies());
}

Extents strides_by_rows(const Extents& shape) {
  Extents strides = shape;
  int64_t stride = 1;
  for (size_t i = shape.size(); i-- > 0;) {
    strides[i] = stride;
    stride *= shape[i];
  }
  return strides;
}

int64_t axis_within(int64_t axis, size_t rank) {
  const auto count = static_cast<int64_t>(rank);
  if (axis < -count || axis >= count) reject("there is no axis {} among {}", axis, rank);
  return axis < 0 ? axis + count : axis;
}

Graph::Graph(const Expression& expression, std::span<const Array> inputs,
             const std::set<int>& split_terms) {
  std::vector<int> of_terms;
  for (term_ = 0; term_ < std::ssize(expression.terms); ++term_) {
    try {
      of_terms.push_back(
          node_of(expression.terms[term_], of_terms, inputs, split_terms.contains(term_)));
    } catch (const Error& error) {
      fail(error.kind(), "in {}: {}", to_string(expression, term_), error.what());
    }
  }
  term_ = kNone;
  for (const int term : expression.results) results_.push_back(of_terms[term]);
}

int Graph::add(Node node) {
  const bool inherits = term_ == kNone && node.arguments[0] != kNone;
  node.term = inherits ? nodes_[node.arguments[0]].term : term_;
  element_count(node.shape);
  if (node.kind == Kind::input || node.is_computed()) node.base = size();
  if (node.is_computed()) node.strides = strides_by_rows(node.shape);
  nodes_.push_back(node);
  return size() - 1;
}

int Graph::node_of(const Term& term, std::span<const int> earlier, std::span<const Array> inputs,
                   bool is_split) {
  std::array<int, 3> arguments = {kNone, kNone, kNone};
  const bool takes_factors = term.operation == Operation::matmul ||
                             term.operation == Operation::permute ||
                             term.operation == Operation::slice;
  for (int i = 0; i < term.arity(); ++i) {
    arguments[i] = earlier[term.arguments[i]];
    if (!takes_factors) require_ordinary(arguments[i]);
  }
  if (has_blocks(term.element.type)) reject("nothing can be cast to {}", name_of(term.element));
  int x = arguments[0];
  const bool needs_array = term.operation > Operation::cast && term.operation < Operation::function;
  if (needs_array && nodes_[x].is_number()) x = copy(x, nodes_[x].element, {});
  switch (term.operation) {
    case Operation::input: {
      const Array& array = inputs[term.arguments[0]];
      return add({.kind = Kind::input,
                  .element = array.element,
                  .shape = array.sizes,
                  .index = term.arguments[0],
                  .strides = array.strides});
    }
    case Operation::scalar:
      return add({.kind = Kind::scalar, .element = term.element, .index = term.arguments[0]});
    case Operation::constant: return constant(term.value, term.element);
    case Operation::cast: return cast(x, term.element);
    case Operation::matmul: return multiply(x, arguments[1]);
    case Operation::permute: return permute(x, term.integers);
    case Operation::reshape: return reshape(x, term.integers);
    case Operation::slice: return slice(x, term.integers);
    case Operation::function: return apply(term.function, arguments);
    case Operation::scaled: return scaled(x, arguments[1]);
    default: return reduce(term, x, is_split);
  }
}

int Graph::fold(int x, LineFold fold, const Extents& axes, bool is_split) {
  const bool finds_index = fold >= LineFold::index_of_maximum;
  Node node = {.kind = Kind::fold,
               .element = nodes_[x].element,
               .shape = nodes_[x].shape,
               .arguments = {x, kNone, kNone},
               .fold = fold};
  if (fold != LineFold::sum && is_complex(node.element.type))
    reject("complex numbers have no order");
  if (finds_index || (fold == LineFold::sum && is_integer(node.element.type)))
    node.element = {DType::i64};
  node.computes_in = computing_type(finds_index ? nodes_[x].element.type : node.element.type);
  bool is_empty = false;
  for (const int64_t axis : axes) {
    is_empty |= node.shape[axis] == 0;
    if (std::exchange(node.shape[axis], 1) > 1) node.axes.push_back(axis);
  }
  if (is_empty && fold != LineFold::sum)
    reject("the shape {} leaves no element to choose", to_string(nodes_[x].shape));
  if (is_empty || (finds_index && node.axes.size() == 0))
    return copy(constant(0, {DType::i64}), node.element, node.shape);
  if (node.axes.size() == 0) return node.element == nodes_[x].element ? x : cast(x, node.element);
  if (!is_split || node.axes.size() == 1) return add(node);

  // Only whole arrays have an index over several axes.
  if (finds_index) return reshape(this->fold(reshape(x, {-1}), fold, {0}, false), node.shape);
  for (size_t i = node.axes.size(); i-- > 0;) x = this->fold(x, fold, {node.axes[i]}, false);
  return x;
}

int Graph::reduce(const Term& term, int x, bool is_split) {
  const Extents shape = nodes_[x].shape;
  Extents axes = term.integers.size() > 0 ? term.integers : first_axes(shape.size());
  double count = 1;
  for (int64_t& axis : axes) {
    axis = axis_within(axis, shape.size());
    count *= static_cast<double>(shape[axis]);
  }
  std::ranges::sort(axes);
  if (std::ranges::adjacent_find(axes) != axes.end()) reject("an axis is named twice");
  if (term.operation >= Operation::argmax && term.integers.size() > 1)
    reject("an index is along one axis, or of the whole array");

  const bool is_mean = term.operation == Operation::mean;
  if (is_mean && is_integer(nodes_[x].element.type)) x = cast(x, {DType::f64});
  const int after_mean = static_cast<int>(term.operation) - static_cast<int>(Operation::mean);
  x = fold(x, static_cast<LineFold>(std::max(after_mean, 0)), axes, is_split);
  if (is_mean)
    x = apply(Function::divide,
              {x, add({.kind = Kind::scalar, .element = {DType::f64}, .value = count}), kNone});
  return term.keeps_axes ? x : permute(x, without(first_axes(shape.size()), axes));
}

int Graph::multiply(int a, int b) {
  const Extents left = nodes_[a].shape, right = nodes_[b].shape;
  const auto refuse = [&](std::string_view reason) {
    reject("the factors have the shapes {} and {}; {}", to_string(left), to_string(right), reason);
  };
  if (left.size() == 0 || right.size() == 0) refuse("each needs an axis");
  const int64_t depth = left[left.size() - 1];
  if (depth != right[right.size() > 1 ? right.size() - 2 : 0])
    refuse("the first's columns must equal the second's rows");
  const ElementType factor = promoted(nodes_[a].element, nodes_[b].element);
  const std::optional<ElementType> of_quantized = type_of_quantized_product(a, b);
  if (is_integer(factor.type) && factor != ElementType{DType::i8}) {
    reject("the factors are {}; of integers, only i8 can be multiplied", name_of(factor));
  }
  // As a sum, it shares a kernel with what makes its factors.
  if (left.size() == 1 && right.size() == 1 && !is_integer(factor.type) && !of_quantized) {
    return permute(fold(apply(Function::multiply, {a, b, kNone}), LineFold::sum, {0}, false), {});
  }

  const auto as_factor = [&](int x) {
    const ElementType wanted = of_quantized ? nodes_[x].element : factor;
    return nodes_[nodes_[x].base].stored_type() == wanted.type ? x
                                                               : copy(x, wanted, nodes_[x].shape);
  };
  a = as_factor(left.size() == 1 ? permute(a, {kNone, 0}) : a);
  b = as_factor(right.size() == 1 ? permute(b, {0, kNone}) : b);
  Extents shape = broadcast(batch_of(nodes_[a].shape), batch_of(nodes_[b].shape)), absent;
  const auto rank = static_cast<int64_t>(shape.size());
  shape.push_back(left.size() > 1 ? left[left.size() - 2] : 1);
  shape.push_back(right.size() > 1 ? right[right.size() - 1] : 1);
  if (left.size() == 1) absent.push_back(rank);
  if (right.size() == 1) absent.push_back(rank + 1);

  const ElementType element = of_quantized.value_or(ElementType{usual_out_type(factor.type)});
  const int product = depth == 0 ? copy(constant(0, {DType::i64}), element, shape)
                                 : add({.kind = Kind::product,
                                        .element = element,
                                        .shape = shape,
                                        .arguments = {a, b, kNone},
                                        .computes_in = computing_type(element.type)});
  return permute(product, without(first_axes(shape.size()), absent));
}

}  // namespace temper::impl::fused
