#pragma once

#include <array>
#include <cstdint>
#include <iosfwd>
#include <set>

#include "problems/functions.hpp"

namespace temper::impl {

/// An index into a problem's operands.
using Slot = uint8_t;
inline constexpr Slot kNoSlot = UINT8_MAX;

/// Arithmetic on operands, for one element. It is a product's epilogue, a map's output, a
/// reduction's term, and what the host checks each of them against.
///
/// Formulas are interned, so one is copied and compared as a word. Making one takes a lock and may
/// allocate: a warm call uses only formulas that exist.
class Formula {
 public:
  enum class Op : uint8_t {
    constant,
    scalar,   ///< Element `number` of an operand: the same for a whole matrix of the result.
    element,  ///< An operand's element in the result's place. Of an output, its old value.
    sum,      ///< What the product or the reduction has come to.
    add,
    multiply,
    scaled,  ///< A product by BLAS's rule: if the scalar is zero, the other side is not even read.
    negate,
    conjugate,
    real_part,
    magnitude,  ///< |re| + |im|.
    maximum,    ///< By real parts. It keeps a NaN.
    select,     ///< The second argument where the first, a scalar, is not zero; else the third.
    folded,     ///< What pass `slot` over the element's line has come to.
    function,   ///< By IEEE's rules, where the operations above keep BLAS's.
  };
  struct Node;

  Formula() : node_(nullptr) {}  ///< No formula.
  explicit Formula(Op op, std::array<Formula, 3> arguments = {}, Slot slot = 0, double number = 0);
  /// Unless `on_complex`, it sees only real parts.
  Formula(Function function, bool on_complex, std::array<Formula, 3> arguments)
      : Formula(Op::function, arguments, static_cast<Slot>(function), on_complex ? 1 : 0) {}

  explicit operator bool() const { return node_ != nullptr; }
  const Node* operator->() const { return node_; }
  auto operator<=>(const Formula&) const = default;

 private:
  const Node* node_;
};

/// From this size on, a walk over a formula must remember what it has seen.
inline constexpr int kLargeFormula = 64;

struct Formula::Node {
  Op op;
  std::array<Formula, 3> arguments;
  Slot slot;
  double number;
  // What it reads, with a bit for each slot.
  uint32_t scalars = 0;
  uint32_t elements = 0;
  bool reads_sum = false;  ///< Or a fold.
  // For Op::function, what `slot` and `number` stand for.
  Function function = {};
  bool on_complex = false;

  bool has_functions = false;
  bool has_guards = false;  ///< Op::scaled.
  /// Its nodes with each use counted, up to kLargeFormula. Sharing lets that grow exponentially.
  int size = 1;

  bool is_scalar() const { return elements == 0 && !reads_sum; }
  bool reads(Slot operand) const { return (elements >> operand & 1) != 0; }
};

inline Formula constant(double value) { return Formula(Formula::Op::constant, {}, 0, value); }
inline Formula scalar(Slot slot, int index = 0) {
  return Formula(Formula::Op::scalar, {}, slot, index);
}
inline Formula element(Slot slot) { return Formula(Formula::Op::element, {}, slot); }
inline Formula the_sum() { return Formula(Formula::Op::sum); }
inline Formula folded(Slot pass) { return Formula(Formula::Op::folded, {}, pass); }
inline Formula operator+(Formula x, Formula y) { return Formula(Formula::Op::add, {x, y}); }
inline Formula operator*(Formula x, Formula y) { return Formula(Formula::Op::multiply, {x, y}); }
inline Formula operator-(Formula x) { return Formula(Formula::Op::negate, {x}); }
inline Formula scaled(Formula factor, Formula x) {
  return Formula(Formula::Op::scaled, {factor, x});
}
inline Formula conjugate(Formula x) { return Formula(Formula::Op::conjugate, {x}); }
inline Formula real_part(Formula x) { return Formula(Formula::Op::real_part, {x}); }
inline Formula magnitude(Formula x) { return Formula(Formula::Op::magnitude, {x}); }
inline Formula maximum(Formula x, Formula y) { return Formula(Formula::Op::maximum, {x, y}); }
inline Formula select(Formula condition, Formula x, Formula y) {
  return Formula(Formula::Op::select, {condition, x, y});
}

/// Calls `visit` for each node, after its arguments. A shared node may come more than once.
template <typename Visit>
void for_each_node(Formula formula, const Visit& visit) {
  std::set<Formula> seen;
  const auto walk = [&](Formula node, const auto& again) -> void {
    if (!node || (node->size >= kLargeFormula && !seen.insert(node).second)) return;
    for (const Formula argument : node->arguments) again(argument, again);
    visit(node);
  };
  walk(formula, walk);
}

/// The scalars, as a bit for each slot, whose zero keeps a part of the formula from reading `leaf`.
uint32_t guards_of(Formula formula, Formula leaf);

/// Whether the formula reads `leaf`, an element or the sum, whatever its scalars are.
bool always_reads(Formula formula, Formula leaf);

/// For another process of the same build.
std::ostream& operator<<(std::ostream& out, Formula formula);
std::istream& operator>>(std::istream& in, Formula& formula);

}  // namespace temper::impl
