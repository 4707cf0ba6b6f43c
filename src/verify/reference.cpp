#include "verify/reference.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "verify/factors.hpp"
#include "verify/function_bounds.hpp"
#include "verify/sums.hpp"

namespace temper::impl {
namespace {

struct SmallRange {
  double subnormal_step = 0, largest = kUnknownError;
};

/// Of a type whose range a trial's values may leave.
SmallRange small_range_of(DType type) {
  switch (type) {
    case DType::f16: return {0x1p-24, 65504};
    case DType::e4m3: return {0x1p-9, 448};
    case DType::e5m2: return {0x1p-16, 57344};
    default: return {};
  }
}

}  // namespace

Reference::Reference(const Problem& problem) : Reference(problem, false) {
  if (std::ranges::none_of(problem.formulas(),
                           [](Formula formula) { return formula->has_functions; }))
    return;
  // A root or a logarithm needs positive inputs.
  const double unknown = unknown_share();
  if (unknown < 0.25) return;
  Reference positive(problem, true);
  if (positive.unknown_share() < unknown) *this = std::move(positive);
}

double Reference::unknown_share() const {
  double share = 0;
  for (const Expected& expected : results(scalar_sets_.back())) {
    const std::vector<Bounded>& values = expected.values.values;
    share = std::max(share, 1 - real(std::ranges::count_if(values, &Bounded::is_known)) /
                                    real(std::ssize(values)));
  }
  return share;
}

Reference::Reference(const Problem& problem, bool are_positive) : inputs_(problem, are_positive) {
  const Slot result = problem.outputs()[0];
  if (const auto* product = problem.as<MatMul>()) {
    sums_ = sums_of(*product, inputs_);
    outputs_ = {{result, product->epilogue}};
  } else if (const auto* solve = problem.as<Solve>()) {
    sums_ = sums_of(*solve, inputs_);
    outputs_ = {{result, solve->scale ? scaled(solve->scale, the_sum()) : the_sum()}};
  } else if (const auto* patches = problem.as<Patches>()) {
    sums_ = sums_of(*patches, inputs_);
    outputs_ = {{result, the_sum()}};
  }
  if (const auto* map = problem.as<Map>()) prepare(*map);
  if (const auto* reduce = problem.as<Reduce>()) prepare(*reduce);
  if (const auto* givens = problem.as<Givens>()) prepare(*givens);
  if (const auto* lines = problem.as<LineFolds>()) prepare(*lines);
  if (const auto* factors = problem.as<Factorization>()) factored_ = results_of(*factors, inputs_);

  for (size_t slot = 0; slot < problem.operands.size(); ++slot) {
    if (!inputs_[static_cast<Slot>(slot)].pattern.values.empty()) read_by_kind_ |= 1U << slot;
  }
  for (const auto& [slot, formula] : outputs_) {
    for_each_node(formula, [&](Formula node) {
      if (node->op == Formula::Op::element) inputs_.draw(node->slot, sums_.rows, sums_.cols);
    });
  }
  choose_scalars(are_positive);
}

void Reference::prepare(const Map& map) {
  const Problem& problem = inputs_.problem();
  outputs_.assign(map.outputs.begin(), map.outputs.end());
  const bool has_alias = std::ranges::any_of(
      problem.operands, [](const Operand& operand) { return operand.mirror_of != kNoSlot; });
  sums_ = inputs_.table(problem.n() == 1 ? kVectorPeriod : kRowPeriod,
                        has_alias ? kRowPeriod : kColPeriod);
  for (const Slot slot : problem.formula_inputs()) {
    if (problem.operands[slot].is_plain()) continue;
    // A mirror image does not repeat with the pattern's periods.
    inputs_.draw(slot, kRowPeriod, kColPeriod);
    sums_ = inputs_.table(problem.m(), problem.n());
  }
}

void Reference::prepare(const Reduce& reduce) {
  const Problem& problem = inputs_.problem();
  outputs_ = {{reduce.result, reduce.epilogue}};
  for (const Slot slot : problem.formula_inputs()) inputs_.draw(slot, kVectorPeriod, 1);
  const Slot first = problem.formula_inputs()[0];
  const int64_t size = problem.operands[first].rows;
  const auto term = [&, scalars = Scalars()](int64_t i) {
    Place place = {scalars, i, 0, 0};
    return evaluate(reduce.term, place).value;
  };

  if (reduce.fold == Fold::index_of_maximum) {
    int64_t best = size / 7 * 5;
    const auto term_with = [&](double outlier) {
      inputs_[first].outlier = {best, outlier};
      return term(best).real();
    };
    term_with(std::ranges::max({4.0, -4.0, 0.0}, {}, term_with));
    for (int64_t i = std::min(best, kVectorPeriod); i-- > 0;) {
      if (term(i).real() >= term(best).real()) best = i;
    }
    sums_.values = {{static_cast<double>(best)}};
    return;
  }
  const auto total = [&] {
    Sum sum;
    for (int64_t i = 0; i < std::min(size, kVectorPeriod); ++i) {
      sum.add(reduce.fold == Fold::norm ? std::norm(term(i)) : term(i),
              static_cast<double>(ceil_div(size - i, kVectorPeriod)));
    }
    if (reduce.fold == Fold::norm) sum.value = sum.size = std::sqrt(sum.size);
    return sum.bounded(problem);
  };
  sums_.values = {total()};
  constexpr double kLargeInF16 = 3e4;
  if (const double size_of_sum = std::abs(sums_.values[0].value);
      problem.result().type == DType::f16 && size_of_sum > kLargeInF16) {
    inputs_.scale(first, kLargeInF16 / size_of_sum);
    sums_.values = {total()};
  }
}

/// Of the vector (4, 3), whose length is 5.
void Reference::prepare(const Givens& givens) {
  using Numbers = std::vector<double>;
  const double second = is_complex(inputs_.problem().value_type) ? 3 : 3.0 / 5;
  const Numbers before = givens.is_modified ? Numbers{1, 1, 4, 3} : Numbers{4, 3};
  const Numbers after = givens.is_modified ? Numbers{16.0 / 25, 16.0 / 25, 25.0 / 4}
                                           : Numbers{5, second, 4.0 / 5, 3.0 / 5};
  for (size_t slot = 0; slot < before.size(); ++slot)
    inputs_[static_cast<Slot>(slot)].pattern.values = {before[slot]};
  // The products stand for the roundings on the way.
  for (size_t slot = 0; slot < after.size(); ++slot) {
    outputs_.push_back(
        {static_cast<Slot>(slot), constant(after[slot]) * constant(1) * constant(1)});
  }
}

void Reference::choose_scalars(bool are_positive) {
  const Problem& problem = inputs_.problem();
  Scalars timed;
  std::vector<Formula> leaves;
  uint32_t guards = 0, guards_of_old = 0;
  const auto note = [&](Formula node) {
    if (node->op == Formula::Op::scaled) guards |= node->arguments[0]->scalars;
    if (node->op == Formula::Op::scalar && timed.emplace(node, 0).second) leaves.push_back(node);
  };
  for (const auto& [slot, formula] : outputs_) {
    guards_of_old |= guards_of(formula, element(slot));
    for_each_node(formula, note);
  }
  for (const Formula formula : problem.formulas()) for_each_node(formula, note);
  std::ranges::sort(leaves, {}, [](Formula leaf) { return std::pair(leaf->slot, leaf->number); });
  const auto is_among = [](uint32_t slots, Formula leaf) { return (slots >> leaf->slot & 1) != 0; };

  constexpr std::array<Number, 5> kAwkward = {
      {{-0.75, 0.5}, {0.5, 0.25}, {1.25, -0.5}, {-0.5, -0.75}, {0.25, 1}}};
  Scalars awkward;
  for (const Formula leaf : leaves) {
    // As BLAS is timed: alpha 1 and beta 0. Other scalars keep a length, as a rotation's do.
    const double factor = leaves.size() > 1 ? rounded_to(DType::f32, std::sqrt(0.5)).real() : 1;
    timed[leaf] = leaf->number == 2 ? factor : -factor;
    if (is_among(guards, leaf)) timed[leaf] = is_among(guards_of_old, leaf) ? 0 : 1;

    const DType type = problem.operands[leaf->slot].type;
    const Number value =
        kAwkward[awkward.size() % kAwkward.size()] * (is_integer(type) ? 4.0 : 1.0);
    const bool is_real = !is_complex(type) || problem.result().structure == Structure::hermitian;
    awkward[leaf] = is_real ? value.real() : value;
    if (is_integer(type)) timed[leaf] = rounded_to(type, timed[leaf]);
    if (!are_positive) continue;
    for (Scalars* set : {&timed, &awkward}) (*set)[leaf].real(std::abs((*set)[leaf].real()));
  }
  scalar_sets_ = {timed};
  if (!leaves.empty()) scalar_sets_.push_back(awkward);
  for (const Formula leaf : leaves) {
    if (is_among(guards, leaf)) scalar_sets_.emplace_back(awkward)[leaf] = 0;
    if (is_among(guards_of_old, leaf) && is_complex(problem.value_type))
      scalar_sets_.emplace_back(awkward)[leaf] = 1;
  }
}

Bounded Reference::evaluate_function(Formula node, Place& place) const {
  if (const auto known = place.large_nodes.find(node); known != place.large_nodes.end())
    return known->second;
  std::array<Bounded, 3> arguments;
  for (int i = 0; i < traits(node->function).arity; ++i)
    arguments[i] = evaluate(node->arguments[i], place);
  const Bounded result = bounded_function(node, arguments, inputs_.problem().value_type);
  if (node->size >= kLargeFormula) place.large_nodes[node] = result;
  return result;
}

Bounded Reference::evaluate(Formula formula, Place& place) const {
  using enum Formula::Op;
  const Problem& problem = inputs_.problem();
  switch (formula->op) {
    case constant: return {rounded_to(problem.value_type, formula->number)};
    case function: return evaluate_function(formula, place);
    case folded: return (*place.folded)[formula->slot].at(0, place.col, place.matrix);
    case scalar: return {place.scalars.at(formula)};
    case sum: return sums_.at(place.row, place.col, place.matrix);
    case element: {
      const Slot slot = formula->slot;
      const Operand& operand = problem.operands[slot];
      place.read |= 1U << slot;
      if (&operand == &problem.result())
        return {inputs_[slot].pattern.at(place.row, place.col, place.matrix)};
      const int64_t first_row = operand.is_mirrored() ? problem.as<Map>()->first_row : 0;
      return {inputs_.at(slot, first_row + place.row, place.col, place.matrix)};
    }
    default: break;
  }
  const Bounded x = evaluate(formula->arguments[0], place);
  switch (formula->op) {
    case negate: return {-x.value, x.error};
    case conjugate: return {std::conj(x.value), x.error};
    case real_part: return {x.value.real(), x.error};
    case select: return evaluate(formula->arguments[x.value != 0.0 ? 1 : 2], place);
    default: break;
  }
  const double roundoff = unit_roundoff(problem.value_type);
  if (formula->op == magnitude)
    return {size_of(x.value), 2 * x.error + roundoff * size_of(x.value)};
  if (formula->op == scaled && x.value == 0.0) return {};
  const Bounded y = evaluate(formula->arguments[1], place);
  const double x_size = size_of(x.value), y_size = size_of(y.value);
  if (formula->op == add)
    return {x.value + y.value, x.error + y.error + 2 * roundoff * (x_size + y_size)};
  if (formula->op == maximum)
    return {x.value.real() > y.value.real() ? x.value : y.value, std::max(x.error, y.error)};
  const bool is_exact = formula->op == scaled && x.value == 1.0;
  return {x.value * y.value,
          x.error * y_size + y.error * x_size + (is_exact ? 0 : 4 * roundoff * x_size * y_size)};
}

std::vector<Expected> Reference::results(const Scalars& scalars) const {
  const Problem& problem = inputs_.problem();
  if (!factored_.empty()) return factored_;
  std::vector<Expected> all;
  uint32_t read = read_by_kind_;
  const Folded folded = fold_lines(scalars);
  for (const Map::Output& output : outputs_) {
    const DType type = problem.operands[output.slot].type;
    // Rounding the result, and the expected value that it is compared with.
    const double roundoff = unit_roundoff(type) + unit_roundoff(accumulator_of(type));
    const SmallRange range = small_range_of(type);
    // Only an expression may leave its type's range.
    double largest =
        is_integer(type) ? std::ldexp(1, 8 * static_cast<int>(size_of(type)) - 1) : 1e37;
    largest = std::min(largest, range.largest);
    if (!output.formula->has_functions) largest = kUnknownError;
    all.push_back(
        {output.slot,
         false,
         {std::min(sums_.rows, problem.operands[output.slot].rows), sums_.cols, sums_.batch}});
    all.back().values.fill([&](int64_t row, int64_t col, int64_t matrix) -> Bounded {
      Place place = {scalars, row, col, matrix, &folded};
      const auto [value, error] = evaluate(output.formula, place);
      read |= place.read;
      if (!(std::abs(value) + error < largest)) return {0, kUnknownError};
      // A store cuts off the fraction.
      if (is_integer(type))
        return {std::trunc(value.real()),
                std::trunc(value.real() + error) - std::trunc(value.real() - error)};
      return {value, error + roundoff * (std::abs(value) + error) + range.subnormal_step};
    });
  }
  for (Expected& expected : all) expected.is_read = (read >> expected.slot & 1) != 0;
  return all;
}

}  // namespace temper::impl
