#include "expressions/expression.hpp"

#include <fmt/format.h>

#include "core/error.hpp"

namespace temper::impl::fused {
namespace {

/// Empty for a function that has no operator.
std::string_view operator_of(const Term& term) {
  if (term.operation != Operation::function) return term.operation == Operation::matmul ? "@" : "";
  switch (term.function) {
    case Function::add: return "+";
    case Function::subtract: return "-";
    case Function::multiply: return "*";
    case Function::divide: return "/";
    case Function::less: return "<";
    case Function::less_equal: return "<=";
    case Function::equal: return "==";
    case Function::not_equal: return "!=";
    default: return "";
  }
}

}  // namespace

int Term::arity() const {
  if (operation == Operation::function) return traits(function).arity;
  if (operation == Operation::matmul || operation == Operation::scaled) return 2;
  return operation <= Operation::constant ? 0 : 1;
}

void require_exact_integer(Number value) {
  if (std::abs(value.real()) >= 0x1p53)
    reject("the integer {:g} is not below 2^53; pass it in an array", value.real());
}

std::string to_string(const Expression& expression, int term, int depth) {
  static constexpr std::array kNames = {
      "input",  "scalar", "",       "cast",    "sum",     "mean",  "max", "min",
      "argmax", "argmin", "matmul", "permute", "reshape", "slice", "",    "scaled"};
  const Term& own = expression.terms[term];
  if (own.operation == Operation::input) return expression.input_names[own.arguments[0]];
  if (own.operation == Operation::scalar) return fmt::format("scalar{}", own.arguments[0]);
  if (own.operation == Operation::constant) {
    return fmt::format(fmt::runtime(own.value.imag() == 0 ? "{0:g}" : "({0:g}{1:+g}i)"),
                       own.value.real(), own.value.imag());
  }
  if (depth == 0) return "...";

  const std::string_view infix = operator_of(own);
  std::vector<std::string> arguments;
  for (int i = 0; i < own.arity(); ++i) {
    const bool needs_brackets =
        !infix.empty() && depth > 1 && !operator_of(expression.terms[own.arguments[i]]).empty();
    arguments.push_back(fmt::format(fmt::runtime(needs_brackets ? "({})" : "{}"),
                                    to_string(expression, own.arguments[i], depth - 1)));
  }
  if (!infix.empty()) return fmt::format("{} {} {}", arguments[0], infix, arguments[1]);
  if (own.operation == Operation::cast) arguments.emplace_back(name_of(own.element));
  return fmt::format("{}({})",
                     own.operation == Operation::function
                         ? traits(own.function).name
                         : kNames[static_cast<size_t>(own.operation)],
                     fmt::join(arguments, ", "));
}

std::string to_string(const Extents& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

std::string_view name_of(ElementType element) {
  return element.is_truth ? "bool" : impl::name_of(element.type);
}

}  // namespace temper::impl::fused
