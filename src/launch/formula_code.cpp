#include "launch/formula_code.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

namespace temper::impl {
namespace {

using Op = Formula::Op;
using Use = BufferArgument::Use;

constexpr const char* kAlways = "true";
constexpr const char* kNever = "false";

std::string both(const std::string& x, const std::string& y) {
  if (x == kNever || y == kAlways) return x;
  return y == kNever || x == kAlways ? y : fmt::format("({} && {})", x, y);
}

std::string either(const std::string& x, const std::string& y) {
  if (x == kAlways || y == kNever || x == y) return x;
  return y == kAlways || x == kNever ? y : fmt::format("({} || {})", x, y);
}

std::string constant_code(double number, DType type) {
  if (is_integer(type)) return fmt::format("from_real({}L)", std::llrint(number));
  number = rounded_to(type, number).real();
  if (std::isfinite(number))
    return fmt::format("from_real({:a}{})", number, needs_fp64(type) ? "" : "f");
  return fmt::format("from_real(float_from_bits({:#x}))",
                     std::bit_cast<uint32_t>(static_cast<float>(number)));
}

/// Prints one function, with a variable for each node.
class Printer {
 public:
  Printer(const Launch& launch, bool on_strips) : launch_(launch), on_strips_(on_strips) {
    for (const BufferArgument& buffer : launch.buffers) {
      if (buffer.use == Use::output && buffer.leaf)
        old_needed_ = either(old_needed_, needed(buffer.leaf));
    }
  }

  /// The condition under which any formula reads the leaf.
  std::string needed(Formula leaf) const {
    std::string condition = kNever;
    for (const auto& [name, formula] : launch_.formulas) {
      condition = either(condition, needed(formula, leaf));
    }
    return condition;
  }
  const std::string& old_needed() const { return old_needed_; }

  std::string function(std::string_view name, Formula formula) && {
    const std::string result = value_or_zero(formula);
    return fmt::format(
        "FUNCTION {} {}{}(const Sizes sizes, const Operands operands, const {}Inputs in, bool "
        "reads_old) {{\n{}  return {};\n}}\n",
        type(), name, on_strips_ ? "_strip" : "", on_strips_ ? "Strip" : "", body_, result);
  }

 private:
  /// A term that a zero scalar leaves out has no value: not even a zero, which would turn -0 to 0.
  struct Term {
    std::string value;
    std::string exists = kAlways;
  };

  std::string_view type() const { return on_strips_ ? "Strip" : "Value"; }

  const BufferArgument& buffer_of(Formula leaf) const {
    return *std::ranges::find(launch_.buffers, leaf, &BufferArgument::leaf);
  }

  std::string needed(Formula formula, Formula leaf) const {
    if (!formula || formula == leaf) return formula ? kAlways : kNever;
    if (!formula->has_guards) return always_reads(formula, leaf) ? kAlways : kNever;
    std::string condition = kNever;
    for (const Formula argument : formula->arguments) {
      condition = either(condition, needed(argument, leaf));
    }
    return formula->op == Op::scaled ? both(is_nonzero(formula->arguments[0]), condition)
                                     : condition;
  }

  std::string is_nonzero(Formula x) const { return fmt::format("!is_zero({})", scalar_code(x)); }

  static std::string_view function_of(Op op) {
    switch (op) {
      case Op::add: return "add";
      case Op::negate: return "negative";
      case Op::conjugate: return "conjugate";
      case Op::real_part: return "real_value";
      case Op::magnitude: return "magnitude_value";
      case Op::maximum: return "maximum";
      default: return "multiply";
    }
  }

  /// `print` gives an argument's code.
  template <typename Print>
  static std::string apply(std::string_view prefix, Formula formula, const Print& print) {
    std::string arguments;
    for (const Formula argument : formula->arguments) {
      if (argument) arguments += (arguments.empty() ? "" : ", ") + print(argument);
    }
    return fmt::format("{}{}({})", prefix, function_of(formula->op), arguments);
  }

  std::string scalar_code(Formula formula) const {
    const auto& [x, y, z] = formula->arguments;
    if (formula->op == Op::constant) return constant_code(formula->number, launch_.value_type());
    if (formula->op == Op::scalar) return fmt::format("operands.{}", buffer_of(formula).name);
    if (formula->op != Op::select) {
      return apply("", formula, [&](Formula argument) { return scalar_code(argument); });
    }
    return fmt::format("({} ? {} : {})", is_nonzero(x), scalar_code(y), scalar_code(z));
  }

  std::string widened(const std::string& value) const {
    return on_strips_ ? fmt::format("strip_of({})", value) : value;
  }

  std::string value_or_zero(Formula formula) {
    const auto [value, exists] = term_of(formula);
    return exists == kAlways ? value
                             : fmt::format("({} ? {} : {})", exists, value, widened("zero()"));
  }

  Term term_of(Formula formula) {
    if (formula->is_scalar() && !formula->has_functions) return {widened(scalar_code(formula))};
    if (const auto known = terms_.find(formula); known != terms_.end()) return known->second;
    Term term = expression_of(formula);
    const std::string variable = fmt::format("v{}", terms_.size());
    body_ +=
        fmt::format("  const {} {} = {};\n", type(), variable, std::exchange(term.value, variable));
    return terms_[formula] = term;
  }

  Term expression_of(Formula formula) {
    const auto& [x, y, z] = formula->arguments;
    const std::string_view prefix = on_strips_ ? "strip_" : "";
    switch (formula->op) {
      case Op::sum: return {"in.sum"};
      case Op::folded: return {fmt::format("in.folded[{}]", formula->slot)};
      case Op::function: return {call_of(formula)};
      case Op::element:
        return {fmt::format(fmt::runtime(buffer_of(formula).use == Use::output
                                             ? "in.{1}"
                                             : "{0}conjugate_if(sizes.{1}.conjugated, in.{1})"),
                            prefix, buffer_of(formula).name)};
      case Op::add: return sum_of(term_of(x), term_of(y), prefix);
      case Op::scaled: {
        // With the factor on the second of two, a loop over the first need not apply it each time.
        const bool is_product = y->op == Op::multiply;
        const std::string inner = fmt::format("{}times({}, {})", prefix, scalar_code(x),
                                              value_or_zero(is_product ? y->arguments[1] : y));
        return {is_product ? fmt::format("{}multiply({}, {})", prefix, inner,
                                         value_or_zero(y->arguments[0]))
                           : inner,
                condition_for(x, y)};
      }
      case Op::select:
        return {fmt::format("{} ? {} : {}", is_nonzero(x), value_or_zero(y), value_or_zero(z))};
      default:
        if (formula->op == Op::multiply && x->is_scalar()) {
          return {fmt::format("{}times({}, {})", prefix, scalar_code(x), value_or_zero(y))};
        }
        return {apply(prefix, formula, [&](Formula argument) { return value_or_zero(argument); })};
    }
  }

  std::string call_of(Formula node) {
    const bool takes_parts = !node->on_complex && !on_strips_;
    std::string arguments;
    for (const Formula argument : node->arguments) {
      if (!argument) continue;
      arguments += fmt::format(fmt::runtime(takes_parts ? "{}real_part({})" : "{}{}"),
                               arguments.empty() ? "" : ", ", value_or_zero(argument));
    }
    return fmt::format(
        fmt::runtime(takes_parts ? "from_real(real_{}({}))"
                                 : (on_strips_ ? "strip_real_{}({})" : "complex_{}({})")),
        traits(node->function).name, arguments);
  }

  /// For scaled(factor, x). Kernels branch on `reads_old` around their loops, and make a sum zero
  /// where it is not needed; so neither costs a test for each element.
  std::string condition_for(Formula factor, Formula x) const {
    const std::string nonzero = is_nonzero(factor);
    if (x->op == Op::sum && nonzero == needed(x)) return kAlways;
    const bool is_old = x->op == Op::element && buffer_of(x).use == Use::output;
    return is_old && nonzero == old_needed_ ? "reads_old" : nonzero;
  }

  static Term sum_of(const Term& x, const Term& y, std::string_view prefix) {
    std::string value = fmt::format("{}add({}, {})", prefix, x.value, y.value);
    if (y.exists != kAlways) value = fmt::format("({} ? {} : {})", y.exists, value, x.value);
    if (x.exists != kAlways) value = fmt::format("({} ? {} : {})", x.exists, value, y.value);
    return {value, either(x.exists, y.exists)};
  }

  const Launch& launch_;
  bool on_strips_;
  std::string old_needed_ = kNever;
  std::map<Formula, Term> terms_;
  std::string body_;
};

bool is_element(const BufferArgument& buffer) {
  return buffer.use == Use::output || buffer.use == Use::element;
}

/// A formula's function on strips, as a loop over its function on values.
std::string function_by_lanes(const Launch& launch, std::string_view name) {
  std::string stores = "  STORE_STRIP(in.sum, sums);\n", loads;
  for (const BufferArgument& buffer : launch.buffers) {
    if (!is_element(buffer)) continue;
    stores += fmt::format("  Value {0}[STRIP_WIDTH];\n  STORE_STRIP(in.{0}, {0});\n", buffer.name);
    loads += fmt::format("    lane.{0} = {0}[i];\n", buffer.name);
  }
  return fmt::format(
      "FUNCTION Strip {0}_strip(const Sizes sizes, const Operands operands, const StripInputs in, "
      "bool reads_old) {{\n"
      "  Value sums[STRIP_WIDTH];\n{1}#pragma unroll 1\n"
      "  for (int i = 0; i < STRIP_WIDTH; ++i) {{\n    Inputs lane = inputs_with(sums[i]);\n{2}"
      "    sums[i] = {0}(sizes, operands, lane, reads_old);\n  }}\n  return "
      "LOAD_STRIP(sums);\n}}\n",
      name, stores, loads);
}

/// Only functions of real floating-point numbers have vector forms, and roundings have none.
std::string function_on_strips(const Launch& launch, std::string_view name, Formula formula) {
  bool rounds = false;
  for_each_node(formula, [&](Formula node) { rounds |= node->function > Function::where; });
  if (rounds) return function_by_lanes(launch, name);
  std::string on_vectors = Printer(launch, true).function(name, formula);
  if (!formula->has_functions) return on_vectors;
  return fmt::format("#if HAS_STRIP_FUNCTIONS\n{}#else\n{}#endif\n", on_vectors,
                     function_by_lanes(launch, name));
}

std::string functions_of(const Launch& launch, bool on_strips) {
  const std::string_view type = on_strips ? "Strip" : "Value";
  std::string text = fmt::format("typedef struct {{\n  {} sum;\n", type);
  if (!on_strips) text += "#ifdef FOLDS\n  Value folded[PASSES];\n#endif\n";
  std::string zeros;
  for (const BufferArgument& buffer : launch.buffers) {
    if (!is_element(buffer)) continue;
    text += fmt::format("  {} {};\n", type, buffer.name);
    zeros += fmt::format("  in.{} = zero();\n", buffer.name);
  }
  text += fmt::format("}} {}Inputs;\n\n", on_strips ? "Strip" : "");
  if (!on_strips) {
    text += fmt::format(
        "FUNCTION Inputs inputs_with(Value sum) {{\n"
        "  Inputs in;\n  in.sum = sum;\n{}  return in;\n}}\n\n",
        zeros);
  }
  for (const auto& [name, formula] : launch.formulas) {
    text += on_strips ? function_on_strips(launch, name, formula)
                      : Printer(launch, false).function(name, formula);
  }
  return text;
}

}  // namespace

std::string print_formulas(const Launch& launch) {
  if (launch.formulas.empty()) return {};
  const Printer printer(launch, false);
  std::string text, inputs, outputs;
  if (std::ranges::any_of(launch.formulas,
                          [](const auto& named) { return named.second->has_functions; })) {
    text = "\n#include \"common/functions.h\"\n";
  }
  const auto add_condition = [&](std::string_view name, const std::string& condition) {
    text += fmt::format("FUNCTION bool needs_{}(const Operands operands) {{ return {}; }}\n", name,
                        condition);
  };
  add_condition("sum", printer.needed(the_sum()));
  add_condition("old", printer.old_needed());
  for (const BufferArgument& buffer : launch.buffers) {
    if (!is_element(buffer)) continue;
    if (buffer.use == Use::element) add_condition(buffer.name, printer.needed(buffer.leaf));
    (buffer.use == Use::output ? outputs : inputs) += fmt::format(
        " APPLY_TO({}, {}, {}, {:d})", buffer.name, static_cast<int>(buffer.operand.type),
        static_cast<int>(buffer.access), buffer.is_shared_column);
  }
  return fmt::format(
      "{}#define FOR_EACH_INPUT(APPLY_TO){}\n#define FOR_EACH_OUTPUT(APPLY_TO){}\n\n{}\n#ifdef "
      "STRIP_WIDTH\n{}#endif\n",
      text, inputs, outputs, functions_of(launch, false), functions_of(launch, true));
}

}  // namespace temper::impl
