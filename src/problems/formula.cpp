#include "problems/formula.hpp"

#include <algorithm>
#include <bit>
#include <istream>
#include <map>
#include <mutex>
#include <ostream>

namespace temper::impl {

Formula::Formula(Op op, std::array<Formula, 3> arguments, Slot slot, double number) {
  using Key = std::tuple<Op, std::array<Formula, 3>, Slot, uint64_t>;
  static auto& nodes = *new std::map<Key, Node>;
  static auto& mutex = *new std::mutex;

  Node node = {op, arguments, slot, number};
  node.scalars = op == Op::scalar ? 1U << slot : 0;
  node.elements = op == Op::element ? 1U << slot : 0;
  node.reads_sum = op == Op::sum || op == Op::folded;
  node.has_guards = op == Op::scaled;
  node.has_functions = op == Op::function;
  if (op == Op::function) {
    node.function = static_cast<Function>(slot);
    node.on_complex = number != 0;
  }
  for (const Formula argument : arguments) {
    if (!argument) continue;
    node.scalars |= argument->scalars;
    node.elements |= argument->elements;
    node.reads_sum |= argument->reads_sum;
    node.has_guards |= argument->has_guards;
    node.has_functions |= argument->has_functions;
    node.size = std::min(node.size + argument->size, kLargeFormula);
  }
  const std::lock_guard lock(mutex);
  node_ = &nodes.try_emplace({op, arguments, slot, std::bit_cast<uint64_t>(number)}, node)
               .first->second;
}

uint32_t guards_of(Formula formula, Formula leaf) {
  uint32_t guards = 0;
  for_each_node(formula, [&](Formula node) {
    if (node->op != Formula::Op::scaled) return;
    for_each_node(node->arguments[1], [&](Formula inner) {
      if (inner == leaf) guards |= node->arguments[0]->scalars;
    });
  });
  return guards;
}

bool always_reads(Formula formula, Formula leaf) {
  if (!formula || formula->op == Formula::Op::scaled) return false;
  if (!formula->has_guards)
    return leaf == the_sum() ? formula->reads_sum : formula->reads(leaf->slot);
  return formula == leaf || std::ranges::any_of(formula->arguments, [&](Formula argument) {
           return always_reads(argument, leaf);
         });
}

std::ostream& operator<<(std::ostream& out, Formula formula) {
  if (!formula) return out << "-1 ";
  out << static_cast<int>(formula->op) << ' ' << int{formula->slot} << ' '
      << std::bit_cast<uint64_t>(formula->number) << ' ';
  for (const Formula argument : formula->arguments) out << argument;
  return out;
}

std::istream& operator>>(std::istream& in, Formula& formula) {
  int op = -1, slot = 0;
  uint64_t number = 0;
  std::array<Formula, 3> arguments;
  formula = {};
  if (!(in >> op) || op < 0) return in;
  in >> slot >> number >> arguments[0] >> arguments[1] >> arguments[2];
  formula = Formula(static_cast<Formula::Op>(op), arguments, static_cast<Slot>(slot),
                    std::bit_cast<double>(number));
  return in;
}

}  // namespace temper::impl
