// The part of Graph that gives functions and casts their types, as NumPy 2 does.

#include "core/error.hpp"
#include "expressions/graph.hpp"

namespace temper::impl::fused {
namespace {

using Kind = Node::Kind;
using Result = FunctionTraits::Result;

/// Truths, integers, reals and complex numbers, in that order.
int category_of(ElementType element) {
  return element.is_truth ? 0 : (is_integer(element.type) ? 1 : (is_complex(element.type) ? 3 : 2));
}

DType floating_type(bool is_complex, bool is_double) {
  if (is_complex) return is_double ? DType::c64 : DType::c32;
  return is_double ? DType::f64 : DType::f32;
}

/// A number has the widest type of its category.
ElementType as_number(ElementType element) {
  constexpr std::array<ElementType, 4> kWidest = {
      {kTruth, {DType::i64}, {DType::f64}, {DType::c64}}};
  return kWidest[category_of(element)];
}

bool is_logical(Function function) {
  return function == Function::logical_not || function == Function::logical_and ||
         function == Function::logical_or;
}

}  // namespace

ElementType promoted(ElementType x, ElementType y, bool y_is_weak) {
  if (y_is_weak && category_of(y) <= category_of(x)) return x;
  if (y_is_weak)
    return category_of(x) == 2 ? ElementType{floating_type(true, needs_fp64(x.type))}
                               : as_number(y);
  if (category_of(x) > category_of(y)) std::swap(x, y);
  if (x == y || x.is_truth || x.type == DType::i8) return y;
  if (is_integer(y.type)) return {std::max(x.type, y.type)};
  return {floating_type(is_complex(y.type),
                        is_integer(x.type) || needs_fp64(x.type) || needs_fp64(y.type))};
}

DType computing_type(DType type) {
  if (is_integer(type)) return type == DType::i8 ? type : DType::i64;
  return accumulator_of(type);
}

DType wider(DType x, DType y) {
  if (is_integer(x) || is_integer(y)) return x == DType::i8 ? y : x;
  return floating_type(is_complex(x) || is_complex(y), needs_fp64(x) || needs_fp64(y));
}

void require_fit(const Node& node, Number value) {
  if (node.must_fit == DType::i64) return;
  const double limit = node.must_fit == DType::i8 ? 0x1p7 : 0x1p31;
  if (value.real() < -limit || value.real() >= limit)
    reject("the integer {} is out of the range of {}", value.real(), name_of(node.must_fit));
}

Extents broadcast(const Extents& x, const Extents& y) {
  Extents shape = x.size() >= y.size() ? x : y;
  const Extents& shorter = x.size() >= y.size() ? y : x;
  for (size_t i = 0; i < shorter.size(); ++i) {
    int64_t& size = shape[shape.size() - shorter.size() + i];
    if (size != shorter[i] && size != 1 && shorter[i] != 1) {
      reject("the shapes {} and {} do not broadcast", to_string(x), to_string(y));
    }
    if (size == 1) size = shorter[i];
  }
  return shape;
}

int Graph::constant(Number value, ElementType element) {
  return add({.kind = Kind::constant, .element = as_number(element), .value = value});
}

int Graph::truth_of(int x) {
  return nodes_[x].element.is_truth
             ? x
             : apply(Function::not_equal, {x, constant(0, {DType::i64}), kNone});
}

void Graph::note_use_as(int x, ElementType element) {
  Node& node = nodes_[x];
  if (!node.is_number() || category_of(node.element) != 1 || category_of(element) != 1) return;
  node.must_fit = std::min(node.must_fit, element.type);
}

int Graph::cast(int x, ElementType element) {
  const bool stays = !nodes_[x].is_number() && nodes_[x].element == element &&
                     nodes_[nodes_[x].base].stored_type() == element.type;
  return stays ? x : copy(x, element, nodes_[x].shape);
}

int Graph::copy(int x, ElementType element, const Extents& shape) {
  const Extents wanted = shape;  // It may be a node's, which adding others moves.
  note_use_as(x, element);
  if (element.is_truth) x = truth_of(x);
  if (is_complex(nodes_[x].element.type) && !is_complex(element.type))
    x = apply(Function::real, {x, kNone, kNone});
  const DType from = computing_type(nodes_[x].element.type), to = computing_type(element.type);
  // A floating-point type computes what comes of an integer, or goes to one.
  const bool follows_target = nodes_[x].is_number() ? is_integer(from) || !is_integer(to)
                                                    : is_integer(from) && !is_integer(to);
  return add({.kind = Kind::cast,
              .element = element,
              .shape = wanted,
              .arguments = {x, kNone, kNone},
              .computes_in = follows_target ? to : wider(from, to)});
}

/// Small constant powers are products, which are quicker and more exact. kNone for others.
int Graph::power(int x, int y) {
  if (nodes_[x].element.is_truth && !nodes_[x].is_number()) x = cast(x, {DType::i8});
  if (nodes_[y].kind != Kind::constant ||
      promoted(nodes_[x].element, nodes_[y].element, true) != nodes_[x].element) {
    return kNone;
  }
  const Number exponent = nodes_[y].value;
  if (exponent == 0.5) return apply(Function::sqrt, {x, kNone, kNone});
  if (exponent == 1.0) return x;
  if (exponent != 2.0 && exponent != 3.0 && exponent != 4.0) return kNone;
  const int square = apply(Function::multiply, {x, x, kNone});
  return exponent == 2.0 ? square
                         : apply(Function::multiply, {square, exponent == 3.0 ? x : square, kNone});
}

int Graph::apply(Function function, std::array<int, 3> arguments) {
  using enum Function;
  const FunctionTraits& own = traits(function);
  if (function == pow) {
    if (const int product = power(arguments[0], arguments[1]); product != kNone) return product;
  }
  const int conditions = is_logical(function) ? own.arity : (function == where ? 1 : 0);
  for (int i = 0; i < conditions; ++i) arguments[i] = truth_of(arguments[i]);

  ElementType common = kTruth;
  for (const bool numbers : {false, true}) {
    for (int i = 0; i < own.arity; ++i) {
      const Node& argument = nodes_[arguments[i]];
      if (argument.is_number() == numbers) common = promoted(common, argument.element, numbers);
    }
  }
  if (common.is_truth && (function == Function::add || function == Function::multiply)) {
    return apply(function == Function::add ? logical_or : logical_and, arguments);
  }
  if (common.is_truth && (function == subtract || function == negative))
    reject("truths cannot be subtracted or negated");
  if (is_complex(common.type) && own.on_complex == nullptr)
    reject("{} takes no complex numbers", own.name);
  if (own.result == Result::approximate && is_integer(common.type)) {
    const bool has_array =
        !nodes_[arguments[0]].is_number() || (own.arity > 1 && !nodes_[arguments[1]].is_number());
    if (function == pow && has_array)
      reject("a power of integers needs an exponent from 1 to 4; cast to a floating-point type");
    common = {common.type == DType::i8 && function != divide && has_array ? DType::f16
                                                                          : DType::f64};
  }

  ElementType result = own.result == Result::truth ? kTruth : common;
  if (function == abs || function == real || function == imag) result.type = real_of(result.type);
  return add_function(function, arguments, common, result);
}

int Graph::add_function(Function function, const std::array<int, 3>& arguments, ElementType common,
                        ElementType result) {
  Node node = {.kind = Kind::constant,
               .element = result,
               .arguments = arguments,
               .computes_in = computing_type(common.type),
               .function = function,
               .on_complex = is_complex(common.type)};
  FunctionArguments values;
  for (int i = 0; i < traits(function).arity; ++i) {
    const Node& argument = nodes_[arguments[i]];
    node.shape = broadcast(node.shape, argument.shape);
    node.kind =
        std::max(node.kind, argument.kind == Kind::constant
                                ? Kind::constant
                                : (argument.is_number() ? Kind::host_function : Kind::function));
    values[i] = argument.value;
  }
  if (node.kind == Kind::constant)
    return constant(value_of(function, node.on_complex, values), result);
  if (node.kind == Kind::host_function) return add(node);

  for (int i = 0; i < traits(function).arity; ++i) note_use_as(arguments[i], result);
  // A number equals an element only once it is rounded as that is.
  if (result.is_truth && !is_integer(common.type) && traits(function).arity == 2) {
    for (int i = 0; i < 2; ++i) {
      if (nodes_[arguments[i]].is_number()) node.arguments[i] = copy(arguments[i], common, {});
    }
  }
  // Narrow integers wrap around.
  const bool may_wrap =
      traits(function).result == Result::rounded || function == Function::negative;
  if (!may_wrap || result.is_truth || (result.type != DType::i8 && result.type != DType::i32))
    return add(node);
  node.element = {node.computes_in = DType::i64};
  return copy(add(node), result, node.shape);
}

}  // namespace temper::impl::fused
