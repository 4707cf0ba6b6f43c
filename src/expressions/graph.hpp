#pragma once

#include <optional>
#include <set>
#include <span>

#include "expressions/expression.hpp"
#include "problems/kinds.hpp"

namespace temper::impl::fused {

inline constexpr int kNone = -1;

/// A term with its type and shape, in the few forms that kernels have.
struct Node {
  enum class Kind : uint8_t {
    input,
    // Numbers that the host works out. Like Python's, they take the type of the array beside them.
    constant,
    scalar,  ///< The caller's number `index`, or else `value`, which is no part of a kernel's
             ///< source.
    host_function,
    // Other layouts of an array's elements.
    permutation,  ///< `axes` has each axis's place in the argument, or kNone for a new one.
    view,
    // What kernels compute.
    function,
    cast,     ///< It may also broadcast.
    fold,     ///< Over `axes`, which it keeps with a size of 1.
    product,  ///< Of arguments with two axes or more.
  };

  Kind kind;
  ElementType element;
  Extents shape;
  std::array<int, 3> arguments = {kNone, kNone, kNone};
  /// What a kernel must compute in to hold it. i8 stands for any type, and i64 for integers.
  DType computes_in = DType::i8;
  int term = kNone;  ///< That it came of.

  Function function = {};
  bool on_complex = false;
  LineFolds::Fold fold = {};
  Extents axes;
  int index = kNone;
  Number value;
  int scales = kNone;           ///< Of a permutation that is a factor; they have the same axes.
  DType must_fit = DType::i64;  ///< For a number: the narrowest integer type that takes it.

  // Where its elements would lie within those of `base`. A computed node is its own base, by rows.
  int base = kNone;
  int64_t offset = 0;
  Extents strides;

  bool is_number() const { return kind >= Kind::constant && kind <= Kind::host_function; }
  bool is_computed() const { return kind >= Kind::function; }
  bool is_only_a_factor() const { return scales != kNone || has_blocks(element.type); }
  /// A result of 8 or 16 bits waits in f32, unless a cast has rounded it.
  DType stored_type() const {
    return (is_narrow(element.type) || is_fp8(element.type)) && is_computed() && kind != Kind::cast
               ? DType::f32
               : element.type;
  }
};

/// A list of nodes, each after its arguments. Its functions add one and return its place; they
/// reject arguments that do not go together.
class Graph {
 public:
  /// A fold among `split_terms` becomes several, each along one axis.
  Graph(const Expression& expression, std::span<const Array> inputs,
        const std::set<int>& split_terms = {});

  const Node& operator[](int node) const { return nodes_[node]; }
  int size() const { return static_cast<int>(nodes_.size()); }
  const std::vector<int>& results() const { return results_; }

  /// Always a new node, with these elements in the given type and shape.
  int copy(int x, ElementType element, const Extents& shape);

  /// Rejects an array with blocks or scales.
  void require_ordinary(int x) const;

  /// For a computed node that will lie in an output, and that has no views.
  void lay_out(int node, const Extents& strides) { nodes_[node].strides = strides; }

 private:
  int add(Node node);
  int node_of(const Term& term, std::span<const int> earlier, std::span<const Array> inputs,
              bool is_split);

  // In element_wise.cpp.
  int constant(Number value, ElementType element);
  int cast(int x, ElementType element);
  int truth_of(int x);
  void note_use_as(int x, ElementType element);
  int power(int x, int y);
  int apply(Function function, std::array<int, 3> arguments);
  int add_function(Function function, const std::array<int, 3>& arguments, ElementType common,
                   ElementType result);

  // In views.cpp.
  int permute(int x, const Extents& axes);
  int add_permutation(int x, const Extents& axes, int scales);
  int reshape(int x, Extents shape);
  int slice(int x, const Extents& integers);

  // In quantized.cpp.
  int scaled(int x, int scales);
  /// Nothing unless the product decodes a factor.
  std::optional<ElementType> type_of_quantized_product(int a, int b) const;

  // In graph.cpp.
  int fold(int x, LineFolds::Fold fold, const Extents& axes, bool is_split);
  int reduce(const Term& term, int x, bool is_split);
  int multiply(int a, int b);

  std::vector<Node> nodes_;
  std::vector<int> results_;
  int term_ = kNone;  ///< That is being added.
};

/// NumPy's rule for the type of a result. `is_weak` is for a number, beside an array.
ElementType promoted(ElementType x, ElementType y, bool y_is_weak = false);

/// The narrowest type that computes both, of those that Node::computes_in names. Neither or both
/// are i64.
DType wider(DType x, DType y);
DType computing_type(DType type);

/// Rejects a value of the node that would wrap around in an integer type that takes it.
void require_fit(const Node& node, Number value);

/// Rejects shapes that do not broadcast.
Extents broadcast(const Extents& x, const Extents& y);

int64_t element_count(const Extents& shape);
Extents strides_by_rows(const Extents& shape);

/// Counts a negative one from the end, and rejects one that there is not.
int64_t axis_within(int64_t axis, size_t rank);

}  // namespace temper::impl::fused
