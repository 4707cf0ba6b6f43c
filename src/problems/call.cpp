#include "problems/call.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"

namespace temper::impl {
namespace {

int64_t alignment_of(const View& view, int64_t batch_stride) {
  // A power of two divides every start if it divides their bitwise or.
  int64_t starts = view.batch_offsets.empty() ? view.offset | batch_stride : 0;
  for (const int64_t offset : view.batch_offsets) starts |= view.offset + offset;
  return std::min(power_of_two_factor(starts, kMaxAlignment) * size_of(view.type),
                  view.memory.alignment);
}

enum class Outcome : uint8_t { zero, unchanged, other };

/// What a formula makes of an output, as far as the host's scalars tell.
Outcome outcome_of(Formula formula, Slot output, const Arguments& arguments) {
  using enum Formula::Op;
  const auto& [x, y, unused] = formula->arguments;
  if (formula->op == element) return formula->slot == output ? Outcome::unchanged : Outcome::other;
  if (formula->op == add) {
    const bool starts_with_zero = outcome_of(x, output, arguments) == Outcome::zero;
    return starts_with_zero ? outcome_of(y, output, arguments) : Outcome::other;
  }
  if (formula->op != scaled && formula->op != multiply) return Outcome::other;
  const Formula factor = x->op == conjugate ? x->arguments[0] : x;
  if (factor->op != scalar) return Outcome::other;
  if (formula->op == scaled && arguments[factor->slot].is(0)) return Outcome::zero;
  return arguments[factor->slot].is(1) ? outcome_of(y, output, arguments) : Outcome::other;
}

}  // namespace

void describe_operands(Call& call) {
  Problem& problem = call.problem;
  const int64_t batch = call.arguments[problem.outputs()[0]].batch;
  problem.batch_by_offsets = std::ranges::any_of(call.arguments, &View::is_batch_by_table);
  problem.operands.clear();
  for (const Argument& argument : call.arguments) {
    Operand& operand =
        problem.operands.push_back({argument, kMaxAlignment, argument.source, argument.mirror_of});
    if (argument.source >= Source::host) {
      operand.rows = operand.cols = 1;
      operand.type = problem.value_type;
    }
    normalize_strides(operand);
    operand.conjugated = operand.conjugated && is_complex(operand.type);
    operand.batch = batch;
    if (argument.source == Source::host_per_matrix) operand.batch_stride = 1;
    if (!operand.is_array() || argument.empty()) continue;
    operand.alignment = alignment_of(argument, operand.batch_stride);
    if (problem.batch_by_offsets) operand.batch_stride = 0;
  }
}

Arguments arguments_like(std::span<const Operand> operands, double value) {
  static constexpr std::array<std::byte, kMostOperands> kHandles = {};
  constexpr int64_t kOffset = int64_t{1} << 52;  // Leaves room for negative strides.
  Arguments arguments;
  for (const Operand& operand : operands) {
    const Memory memory = {const_cast<std::byte*>(&kHandles[arguments.size()]), INT64_MAX,
                           operand.alignment};
    Argument& argument = arguments.push_back({{operand, memory, kOffset}, operand.source});
    argument.mirror_of = operand.mirror_of;
    argument.value = value;
  }
  return arguments;
}

bool changes_nothing(const Call& call) {
  const Problem& problem = call.problem;
  if (problem.as<Factorization>() != nullptr) {
    // Even an empty matrix has an `info`.
    return std::ranges::all_of(problem.outputs(),
                               [&](Slot slot) { return problem.operands[slot].empty(); });
  }
  if (problem.result().empty()) return true;
  const auto* product = problem.as<MatMul>();
  const auto* map = problem.as<Map>();
  if (product == nullptr && (map == nullptr || map->outputs.size() > 1)) return false;
  const auto [slot, formula] =
      map != nullptr ? map->outputs[0] : Map::Output{product->c, product->epilogue};
  return outcome_of(formula, slot, call.arguments) == Outcome::unchanged;
}

int64_t offset_of_matrix(const View& view, int64_t matrix) {
  if (view.batch == 1) matrix = 0;
  return view.batch_offsets.empty() ? matrix * view.batch_stride : view.batch_offsets[matrix];
}

View matrix_of(View view, int64_t matrix) {
  view.offset += offset_of_matrix(view, matrix);
  view.batch = 1;
  view.batch_offsets = {};
  return view;
}

}  // namespace temper::impl
