#include "expressions/fusion.hpp"

#include <map>

namespace temper::impl::fused {
namespace {

using Kind = Node::Kind;

/// For each axis of a node, the kernel's axis that runs along it; kNone where its size is 1.
using Ties = std::vector<int>;

/// Drivers take long over much larger kernels.
constexpr size_t kMostNodes = 256;

struct MustStore {
  int node;
};

/// An argument's ties, if it is broadcast to a node that has these.
Ties ties_of_argument(const Ties& ties, const Extents& shape) {
  Ties own(ties.end() - std::ssize(shape), ties.end());
  for (size_t axis = 0; axis < shape.size(); ++axis)
    own[axis] = shape[axis] == 1 ? kNone : own[axis];
  return own;
}

std::optional<Function> rounding_to(DType type) {
  if (is_narrow(type)) return type == DType::f16 ? Function::round_to_f16 : Function::round_to_bf16;
  if (is_fp8(type)) return type == DType::e4m3 ? Function::round_to_e4m3 : Function::round_to_e5m2;
  return real_of(type) == DType::f32 ? std::optional(Function::round_to_f32) : std::nullopt;
}

class Builder {
 public:
  Builder(const Graph& graph, const Stored& stored, const std::vector<int>& roots)
      : graph_(graph), stored_(stored), fusion_{.roots = roots} {
    for (const int root : roots) fusion_.operands.push_back({root});
  }

  Fusion build() && {
    for (size_t slot = 0; slot < fusion_.roots.size(); ++slot) add_output(static_cast<Slot>(slot));
    if (fusion_.product) add_factors();
    for (Use& use : fusion_.operands) use.strides.resize(fusion_.axes.size());
    if (fusion_.value_type == DType::i8) fusion_.value_type = DType::f32;
    if (is_integer(fusion_.value_type)) require_exact_integer(largest_constant_);
    return std::move(fusion_);
  }

 private:
  /// A node that is finished, with how much of the kernel's room it has taken.
  struct Largest {
    int node = kNone;
    size_t amount = 1;

    void offer(int other, size_t others) {
      if (others > amount) *this = {other, others};
    }
  };

  bool is_root(int node) const { return std::ranges::count(fusion_.roots, node) > 0; }
  bool is_in_memory(int node) const {
    return graph_[node].kind == Kind::input || (stored_[node] && !is_root(node));
  }

  int new_axis(int64_t size) {
    fusion_.axes.push_back(size);
    return static_cast<int>(fusion_.axes.size()) - 1;
  }

  std::vector<int> axes_outside(const Ties& ties) const {
    std::vector<int> others;
    for (int axis = 0; axis < std::ssize(fusion_.axes); ++axis) {
      if (std::ranges::count(ties, axis) == 0) others.push_back(axis);
    }
    return others;
  }

  /// The first root gives the kernel its axes. Another needs the shape of a node that has them all,
  /// or all but the line's.
  Ties ties_of_root(int root) {
    const Extents& shape = graph_[root].shape;
    Ties ties;
    for (const int64_t size : shape)
      ties.push_back(size == 1 || root != fusion_.roots[0] ? kNone : new_axis(size));
    if (root == fusion_.roots[0]) return frames_.emplace_back(ties);
    for (Ties frame : frames_) {
      std::erase(frame, kNone);
      size_t next = 0;
      bool fits = true;
      for (size_t axis = 0; axis < shape.size() && fits; ++axis) {
        if (shape[axis] == 1) continue;
        fits = next < frame.size() && fusion_.axes[frame[next]] == shape[axis];
        if (fits) ties[axis] = frame[next++];
      }
      if (fits && next == frame.size()) return ties;
    }
    throw MustStore{root};
  }

  void add_output(Slot slot) {
    const int root = fusion_.roots[slot];
    const Ties ties = ties_of_root(root);
    fusion_.operands[slot] = use_of(root, ties);
    root_ = root;
    fusion_.outputs.push_back({slot, visit(root, ties, /*is_stored_as_is=*/true)});
  }

  Use use_of(int node, const Ties& ties) const {
    Use use = {graph_[node].base, graph_[node].offset, std::vector<int64_t>(2 * kMostRank + 1)};
    for (size_t axis = 0; axis < ties.size(); ++axis) {
      if (ties[axis] != kNone) use.strides[ties[axis]] = graph_[node].strides[axis];
    }
    return use;
  }

  Slot slot_of(const Use& use) {
    std::vector<Use>& operands = fusion_.operands;
    const auto known = std::find(operands.begin() + std::ssize(fusion_.roots), operands.end(), use);
    if (known != operands.end()) return static_cast<Slot>(known - operands.begin());
    require_room(1);
    operands.push_back(use);
    return static_cast<Slot>(operands.size() - 1);
  }

  void require_room(size_t more) const {
    if (fusion_.operands.size() + more + (fusion_.product ? fusion_.product->operand_count : 0) <=
        kMostOperands)
      return;
    throw MustStore{most_operands_.node != kNone ? most_operands_.node : innermost_};
  }

  void compute_in(DType type, int node) {
    const DType own = fusion_.value_type;
    const bool mixes = type != DType::i8 && own != DType::i8 && is_integer(type) != is_integer(own);
    if (mixes) throw MustStore{node};
    fusion_.value_type = wider(own, type);
  }

  /// With `is_stored_as_is`, nothing but permutations lies between the node and a root's memory.
  Formula visit(int node, const Ties& ties, bool is_stored_as_is = false) {
    const Node& own = graph_[node];
    if (own.kind == Kind::constant) return constant_of(own.value);
    if (own.is_number()) return scalar(slot_of({node}));
    if (is_in_memory(own.base)) {
      if (const DType type = graph_[own.base].stored_type(); !is_integer(type))
        compute_in(computing_type(type), innermost_);
      return element(slot_of(use_of(node, ties)));
    }
    if (own.kind == Kind::view) throw MustStore{own.base};
    if (own.kind == Kind::permutation) {
      Ties inner(graph_[own.arguments[0]].shape.size(), kNone);
      for (size_t axis = 0; axis < ties.size(); ++axis) {
        if (own.axes[axis] != kNone) inner[own.axes[axis]] = ties[axis];
      }
      return visit(own.arguments[0], inner, is_stored_as_is);
    }

    const std::tuple key(node, ties, is_stored_as_is && own.kind != Kind::function);
    if (const auto known = formulas_.find(key); known != formulas_.end()) return known->second;
    const size_t operands_before = fusion_.operands.size(), nodes_before = formulas_.size();
    const int outer = std::exchange(innermost_, node);
    const Formula formula = computed(node, ties, is_stored_as_is);
    innermost_ = outer;
    if (!stored_[node]) {
      most_operands_.offer(node, fusion_.operands.size() - operands_before);
      most_nodes_.offer(node, formulas_.size() + 1 - nodes_before);
    }
    if (formulas_.size() >= kMostNodes && most_nodes_.node != kNone)
      throw MustStore{most_nodes_.node};
    return formulas_[key] = formula;
  }

  Formula constant_of(Number value) {
    largest_constant_ = std::max(largest_constant_, std::abs(value.real()));
    if (value.imag() == 0) return constant(value.real());
    return {Function::from_parts, true, {constant(value.real()), constant(value.imag())}};
  }

  Formula computed(int node, const Ties& ties, bool is_stored_as_is) {
    const Node& own = graph_[node];
    // A copy of an index needs no type of its own.
    const Node& first =
        graph_[graph_[own.arguments[0]].base != kNone ? graph_[own.arguments[0]].base : node];
    const bool copies = is_stored_as_is && own.kind == Kind::cast && own.element == first.element &&
                        own.element.type == DType::i64 && first.kind == Kind::fold &&
                        !is_in_memory(first.base) &&
                        element_count(own.shape) == element_count(first.shape);
    if (!copies) compute_in(own.computes_in, node);
    if (own.kind == Kind::fold) return fold(node, ties, is_stored_as_is);
    if (own.kind == Kind::product) return product(node, ties);

    std::array<Formula, 3> arguments;
    for (size_t i = 0; i < arguments.size() && own.arguments[i] != kNone; ++i) {
      arguments[i] =
          visit(own.arguments[i], ties_of_argument(ties, graph_[own.arguments[i]].shape), copies);
    }
    if (own.kind == Kind::function) return {own.function, own.on_complex, arguments};
    if (is_stored_as_is) return arguments[0];

    // Only a store cuts a number down to an integer.
    const DType from = graph_[own.arguments[0]].element.type, to = own.element.type;
    const bool is_number = graph_[own.arguments[0]].is_number();
    if (is_integer(to) &&
        (!is_integer(from) || (from > to && !(is_number && own.element.is_truth))))
      throw MustStore{node};
    const std::optional<Function> rounding = rounding_to(to);
    const bool is_exact = !is_number && !is_integer(from) && !needs_fp64(from) && size_of(to) > 2;
    return rounding && !is_exact ? Formula(*rounding, is_complex(to), arguments) : arguments[0];
  }

  /// All folds of a kernel run along the same axes, and have all the others.
  Formula fold(int node, const Ties& ties, bool is_stored_as_is) {
    const Node& own = graph_[node];
    const Extents& shape = graph_[own.arguments[0]].shape;
    std::vector<int> line = axes_outside(ties);
    if (line.empty() && fusion_.line_axes.empty()) {
      for (const int64_t axis : own.axes) line.push_back(new_axis(shape[axis]));
    }
    const auto has_size = [&](int axis, int64_t folded) {
      return fusion_.axes[axis] == shape[folded];
    };
    const bool finds_index = own.fold >= LineFolds::Fold::index_of_maximum;
    if (fusion_.product || !std::ranges::equal(line, own.axes, has_size) ||
        (finds_index && !is_stored_as_is) ||
        (!fusion_.line_axes.empty() && line != fusion_.line_axes)) {
      throw MustStore{node};
    }
    fusion_.line_axes = line;
    Ties inner = ties;
    for (size_t i = 0; i < line.size(); ++i) inner[own.axes[i]] = line[i];
    frames_.insert(frames_.end(), {ties, inner});

    const LineFolds::Pass pass = {visit(own.arguments[0], inner), own.fold};
    const auto place =
        static_cast<size_t>(std::ranges::find(fusion_.passes, pass) - fusion_.passes.begin());
    if (place == kMostPasses) throw MustStore{stored_[node] ? fusion_.anchors.back() : node};
    if (place == fusion_.passes.size()) fusion_.passes.push_back(pass);
    fusion_.anchors.push_back(node);
    return folded(static_cast<Slot>(place));
  }

  Formula product(int node, const Ties& ties) {
    if (fusion_.product || !fusion_.line_axes.empty() || fusion_.roots.size() > 1 ||
        !axes_outside(ties).empty())
      throw MustStore{node};
    const Node& a = graph_[graph_[node].arguments[0]];
    size_t operands = 2;
    for (const size_t i : {0, 1})
      operands += graph_[graph_[node].arguments[i]].scales != kNone ? 1 : 0;
    require_room(operands);
    fusion_.product = {ties[ties.size() - 2], ties.back(), new_axis(a.shape[a.shape.size() - 1]),
                       operands};
    fusion_.anchors = {node};
    product_ties_ = ties;
    return the_sum();
  }

  /// A product's kernel computes in the type of its sums, and stores that or its factors'.
  void add_factors() {
    const int node = fusion_.anchors[0];
    const Node& own = graph_[node];
    const DType factor = graph_[own.arguments[0]].element.type,
                sums = accumulator_of(own.element.type);
    const bool decodes = factor != graph_[own.arguments[1]].element.type || is_fp8(factor);
    const DType output = graph_[root_].stored_type();
    const bool is_plain = fusion_.outputs[0].formula == the_sum();
    const bool can_store = decodes ? is_activation(output)
                                   : output == sums || (output == factor && !is_integer(factor));
    if (!can_store || (is_integer(sums) ? !is_plain : fusion_.value_type != sums)) {
      throw MustStore{node};
    }
    fusion_.value_type = sums;
    for (const size_t i : {0, 1}) {
      const Node& values = graph_[own.arguments[i]];
      if (values.scales == kNone) continue;
      const size_t line = values.shape.size() - 2 + i;
      const int64_t count = graph_[values.scales].shape[line];
      fusion_.product->scales[i] = {static_cast<Slot>(fusion_.operands.size()),
                                    count != 1 && count != values.shape[line]};
      add_factor(values.scales, i);
    }
    for (const size_t i : {0, 1}) add_factor(own.arguments[i], i);
  }

  /// `side` is 0 on the left, and 1 on the right.
  void add_factor(int node, size_t side) {
    if (!is_in_memory(graph_[node].base)) throw MustStore{graph_[node].base};
    Ties ties = product_ties_;
    ties[ties.size() - 1 - side] = fusion_.product->k;
    fusion_.operands.push_back(use_of(node, ties_of_argument(ties, graph_[node].shape)));
  }

  const Graph& graph_;
  const Stored& stored_;
  Fusion fusion_;
  std::map<std::tuple<int, Ties, bool>, Formula> formulas_;
  std::vector<Ties> frames_;
  Ties product_ties_;
  int root_ = kNone;
  int innermost_ = kNone;  ///< Of the computed nodes that are being visited.
  double largest_constant_ = 0;
  Largest most_operands_, most_nodes_;
};

}  // namespace

std::variant<Fusion, int> fuse(const Graph& graph, const Stored& stored,
                               const std::vector<int>& roots) try {
  return Builder(graph, stored, roots).build();
} catch (const MustStore& needed) {
  return needed.node;
}

}  // namespace temper::impl::fused
