#include "routines/routine.hpp"

#include <bit>

#include "core/error.hpp"
#include "core/text.hpp"

namespace temper::impl {
namespace {

std::vector<Routine> all_variants() {
  std::vector<Routine> routines;
  for (const std::vector<Definition>& table : {routine_table(), lapack_table()}) {
    for (const Definition& definition : table) {
      for (const Variant& variant : definition.variants) routines.emplace_back(variant, definition);
    }
  }
  for (Routine& routine : routines) {
    routine.base = routine.name == routine.variants[0].name ? &routine : (&routine - 1)->base;
  }
  return routines;
}

bool is_out_type(const Routine& routine, DType input, DType output) {
  if (is_decoded(input, output)) return is_activation(output);
  const DType usual = usual_out_type(*routine.base, input);
  return output == usual || (routine.widens && output == accumulator_of(usual)) ||
         (input == DType::f32 &&
          std::ranges::count(routine.variants, output, &Variant::out_type) > 0);
}

/// The call becomes its transpose.
void turn(Call& call) {
  if (const auto* product = call.problem.as<MatMul>())
    std::swap(call.arguments[product->a], call.arguments[product->b]);
  for (Argument& argument : call.arguments) argument = transposed(argument);
}

/// If only one factor is decoded, it comes to the left, however the result lies. Says whether so.
bool put_decoded_factor_first(Call& call, MathMode mode) {
  const auto* product = call.problem.as<MatMul>();
  if (product == nullptr || product->b >= call.arguments.size()) return false;
  const DType a = call.arguments[product->a].type, b = call.arguments[product->b].type;
  if (is_decoded(a, b) || is_decoded(b, a)) call.problem.mode = mode_for(a, b, mode);
  if (is_decoded(a, b) == is_decoded(b, a)) return false;
  if (is_decoded(b, a)) turn(call);
  call.problem.value_type = DType::f32;
  return true;
}

/// Kernels write down columns, so where the result lies by rows the call becomes its transpose.
void make_result_column_major(Call& call, Slot result) {
  Arguments& arguments = call.arguments;
  const Argument& c = arguments[result];
  if (is_by_columns(c)) return;
  if (const auto* product = call.problem.as<MatMul>()) {
    if (!arguments[product->a].is_plain() || c.rows <= 1) return;
  } else if (call.problem.as<Map>() == nullptr ||
             std::ranges::any_of(arguments, [&](const Argument& input) {
               return &input != &c && !input.is_plain();
             })) {
    return;
  }
  turn(call);
}

}  // namespace

Routine::Routine(const Variant& variant, const Definition& definition)
    : Variant(variant), Definition(definition), a(slot_of('a')), c(slot_of('c')) {
  if (a == kNoSlot) a = c;
}

Slot Routine::slot_of(char letter) const {
  const auto found = std::ranges::find(signature, letter, &ArgumentSpec::letter);
  return found != signature.end() ? static_cast<Slot>(found - signature.begin()) : kNoSlot;
}

std::span<const Routine> all_routines() {
  static const auto& routines = *new std::vector(all_variants());
  return routines;
}

const Routine* routine_named(std::string_view name) {
  const auto found = std::ranges::find(all_routines(), name, &Routine::name);
  return found != all_routines().end() ? &*found : nullptr;
}

const Routine& find_routine(std::string_view name) {
  if (const Routine* routine = routine_named(lowercase(name))) return *routine;
  std::string known;
  for (const Routine& routine : all_routines()) {
    known += fmt::format("{}{}", known.empty() ? "" : ", ", routine.name);
  }
  reject("'{}' is not a routine; use one of {}", printable(name), known);
}

const Routine& routine_of(const Problem& problem) {
  const Routine& base = base_routine_of(problem);
  const Layout& matrix = problem.result().is_plain() ? problem.operands[base.a] : problem.result();
  const bool conjugates_one =
      matrix.is_plain() && std::ranges::count(problem.operands, true, &Operand::conjugated) == 1;
  const auto likeness = [&](const Routine& routine) {
    return std::pair(
        routine.structure == (conjugates_one ? Structure::hermitian : matrix.structure),
        routine.storage == matrix.storage());
  };
  return *std::ranges::max_element(&base, &base + base.variants.size(), {}, likeness);
}

void require_types(const Routine& routine, DType input, DType output) {
  const auto is_input = [&](DType type) { return (routine.input_types & bit_of(type)) != 0; };
  const auto names_of = [](const auto& is_allowed) {
    std::string names;
    for (size_t i = 0; i < kDTypes.size(); ++i) {
      if (!is_allowed(static_cast<DType>(i))) continue;
      names += fmt::format("{}{}", names.empty() ? "" : " or ", kDTypes[i].name);
    }
    return names;
  };
  if (!is_input(input))
    reject("the input is {}; it must be {}", name_of(input), names_of(is_input));
  if (!is_out_type(routine, input, output)) {
    reject("there is no result from {} to {}; the output must be {}", name_of(input),
           name_of(output),
           names_of([&](DType type) { return is_out_type(routine, input, type); }));
  }
}

DType usual_out_type(const Routine& routine, DType input) {
  const ArgumentSpec& result = routine.signature[routine.c];
  if (result.is(ArgumentSpec::kIndex)) return DType::i64;
  if (result.is(ArgumentSpec::kReal)) return real_of(input);
  return routine.out_type.value_or(usual_out_type(input));
}

void lower(const Routine& routine, Call& call, MathMode mode, const Window& window) {
  auto& [problem, arguments] = call;
  const DType type = arguments[routine.a].type;
  problem.kind = routine.kind;
  problem.keys = routine.base;
  problem.mode = routine.level == 3 && type == DType::f32 ? mode : MathMode::standard;
  const bool widens_to_f64 = type == DType::f32 && arguments[routine.c].type == DType::f64;
  problem.value_type = widens_to_f64 ? DType::f64 : accumulator_of(type);
  if (auto* patches = std::get_if<Patches>(&problem.kind)) patches->window = window;
  if (routine.prepare != nullptr) routine.prepare(call);
  if (!put_decoded_factor_first(call, mode)) make_result_column_major(call, routine.c);

  // An empty sum is left out as under an alpha of 0, so that not even infinity makes anything of
  // it.
  if (const auto* product = problem.as<MatMul>();
      product != nullptr && arguments[product->a].cols == 0) {
    if (const uint32_t guards = guards_of(product->epilogue, the_sum()); guards != 0)
      arguments[std::countr_zero(guards)] = 0.0;
  }
  describe_operands(call);
}

}  // namespace temper::impl
