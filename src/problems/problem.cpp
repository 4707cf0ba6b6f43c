#include "problems/problem.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"

namespace temper::impl {
namespace {

Slot result_of(const Problem& problem) {
  if (const auto* product = problem.as<MatMul>()) return product->c;
  if (const auto* map = problem.as<Map>()) return map->outputs[0].slot;
  if (const auto* reduce = problem.as<Reduce>()) return reduce->result;
  if (const auto* solve = problem.as<Solve>()) return solve->x;
  if (const auto* patches = problem.as<Patches>()) return patches->to;
  if (const auto* lines = problem.as<LineFolds>()) return lines->outputs[0].slot;
  if (const auto* factors = problem.as<Factorization>())
    return factors->b != kNoSlot ? factors->b : factors->a;
  return 1;
}

/// The leading terms of LAPACK's counts, for one matrix.
double multiply_adds_of(const Factorization& factors, const Problem& problem) {
  using enum Factorization::Job;
  using enum Factorization::Method;
  const auto extent = [&](Slot slot, int64_t Layout::*member) {
    return slot != kNoSlot ? real(problem.operands[slot].*member) : 0;
  };
  const double m = extent(factors.a, &Layout::rows), n = extent(factors.a, &Layout::cols);
  const double sides = extent(factors.b, &Layout::cols);
  const double k = factors.job == form_q ? extent(factors.tau, &Layout::rows) : std::min(m, n);
  const double elimination = m * n * k - (m + n) * k * k / 2 + k * k * k / 3;
  if (factors.job == interchange) return extent(factors.pivots, &Layout::rows) * sides;
  if (factors.job == unpack) return m * n;
  if (factors.job == apply_q) return (2 * m - k) * k * sides;
  if (factors.method == qr) return 2 * elimination;
  const double factoring = factors.method == lu ? elimination : elimination - k * k * k / 6;
  return (factors.factors() ? factoring : 0) + n * n * sides;
}

/// With a matrix that has a structure, for each column that it multiplies.
double multiply_adds_of(const Operand& a) {
  const double diagonal = static_cast<double>(a.rows) * static_cast<double>(a.batch);
  return a.is_mirrored() ? 2 * stored_elements(a) - diagonal : stored_elements(a);
}

double multiply_adds_of(const Problem& problem) {
  const auto& operands = problem.operands;
  const double results = stored_elements(problem.result());
  const auto cols = static_cast<double>(problem.n());
  if (const auto* product = problem.as<MatMul>()) {
    const Operand& a = operands[product->a];
    if (!a.is_plain()) return multiply_adds_of(a) * cols;
    return (product->adds_mirror_image ? 2 : 1) * results * static_cast<double>(a.cols);
  }
  if (const auto* solve = problem.as<Solve>()) return multiply_adds_of(operands[solve->a]) * cols;
  if (problem.as<Reduce>() != nullptr)
    return stored_elements(operands[problem.formula_inputs()[0]]);
  if (const auto* patches = problem.as<Patches>(); patches && patches->kernels != kNoSlot) {
    return results * static_cast<double>(operands[patches->kernels].rows);
  }
  if (const auto* lines = problem.as<LineFolds>()) {
    return static_cast<double>(lines->length * std::ssize(lines->passes)) * cols *
           static_cast<double>(problem.batch());
  }
  if (const auto* factors = problem.as<Factorization>())
    return multiply_adds_of(*factors, problem) * real(problem.batch());
  // An element takes a multiply-add for each pair of inputs.
  return results * static_cast<double>(std::max<size_t>(problem.formula_inputs().size() / 2, 1));
}

}  // namespace

InlineVector<Slot, kMostOperands> Problem::outputs() const {
  InlineVector<Slot, kMostOperands> slots = {result_of(*this)};
  if (const auto* map = as<Map>()) {
    for (size_t i = 1; i < map->outputs.size(); ++i) slots.push_back(map->outputs[i].slot);
  }
  if (const auto* lines = as<LineFolds>()) {
    for (size_t i = 1; i < lines->outputs.size(); ++i) slots.push_back(lines->outputs[i].slot);
  }
  if (as<Givens>() != nullptr) slots.push_back(0);
  if (const auto* factors = as<Factorization>()) {
    for (const Slot slot : {factors->a, factors->pivots, factors->tau, factors->info}) {
      if (factors->factors() && slot != kNoSlot && slot != slots[0]) slots.push_back(slot);
    }
    if (factors->inverses != kNoSlot) slots.push_back(factors->inverses);
  }
  return slots;
}

const Operand& Problem::result() const { return operands[result_of(*this)]; }

InlineVector<Formula, kMostOutputs + kMostPasses> Problem::formulas() const {
  InlineVector<Formula, kMostOutputs + kMostPasses> all;
  for_each_formula(*this, [&](Formula formula) {
    if (formula) all.push_back(formula);
  });
  return all;
}

InlineVector<Slot, kMostOperands> Problem::formula_inputs() const {
  uint32_t read = 0;
  for (const Formula formula : formulas()) read |= formula->elements;
  for (const Slot output : outputs()) read &= ~(1U << output);
  InlineVector<Slot, kMostOperands> slots;
  for (size_t slot = 0; slot < operands.size(); ++slot) {
    if ((read >> slot & 1) != 0) slots.push_back(static_cast<Slot>(slot));
  }
  return slots;
}

bool Problem::uses_tables() const {
  return batch_by_offsets ||
         std::ranges::count(operands, Source::host_per_matrix, &Operand::source) > 0;
}

bool is_plain_product(const Problem& problem) {
  const auto* product = problem.as<MatMul>();
  return product != nullptr && !product->adds_mirror_image &&
         problem.operands[product->a].is_plain() && !is_quantized_product(problem);
}

bool is_quantized_product(const Problem& problem) {
  const auto* product = problem.as<MatMul>();
  if (product == nullptr) return false;
  const DType a = problem.operands[product->a].type, b = problem.operands[product->b].type;
  return is_decoded(a, b) || is_decoded(b, a);
}

bool is_matvec(const Problem& problem) {
  const auto* product = problem.as<MatMul>();
  return product != nullptr && product->by_vector;
}

size_t ProblemHash::operator()(const Problem& problem) const {
  // Problems that differ only in what is left out here are rare, and equality tells them apart.
  uint64_t hash = problem.kind.index() + (static_cast<uint64_t>(problem.batch()) << 8);
  for (const Operand& operand : problem.operands) {
    if (!operand.is_array()) continue;
    for (const int64_t size :
         {operand.rows, operand.cols, operand.col_stride + size_of(operand.type)}) {
      hash = (hash ^ static_cast<uint64_t>(size)) * 0x9e3779b97f4a7c15;
      hash ^= hash >> 32;
    }
  }
  const auto* patches = problem.as<Patches>();
  const auto* map = problem.as<Map>();
  return hash + (patches != nullptr ? patches->first_row : (map != nullptr ? map->first_row : 0));
}

int64_t access_bytes(const Operand& operand) {
  const Operand lines = is_by_columns(operand) ? operand : transposed(operand);
  const int64_t element = size_of(operand.type);
  if (lines.row_stride != 1 || lines.col_bend != 0) return std::min(element, operand.alignment);
  const int64_t elements = power_of_two_factor(lines.rows | lines.col_stride, kMaxAlignment);
  return std::min(elements * element, operand.alignment);
}

double flops_of(const Problem& problem) {
  return (is_complex(problem.value_type) ? 8 : 2) * multiply_adds_of(problem);
}

double bytes_of(const Problem& problem) {
  double bytes = 0;
  const auto add = [&](Slot slot) {
    if (slot != kNoSlot) bytes += stored_bytes(problem.operands[slot]);
  };
  for (const Slot slot : problem.formula_inputs()) add(slot);
  for (const Slot slot : problem.outputs()) {
    add(slot);
    const auto reads = [&](Formula formula) { return always_reads(formula, element(slot)); };
    if (std::ranges::any_of(problem.formulas(), reads)) add(slot);
  }
  const auto* patches = problem.as<Patches>();
  if (const auto* product = problem.as<MatMul>())
    std::ranges::for_each(std::array{product->a, product->b}, add);
  if (const auto* solve = problem.as<Solve>())
    std::ranges::for_each(std::array{solve->a, solve->x}, add);
  if (patches != nullptr) std::ranges::for_each(std::array{patches->from, patches->kernels}, add);
  if (patches != nullptr && patches->motion == Patches::Motion::scatter) add(patches->to);
  if (const auto* factors = problem.as<Factorization>())
    std::ranges::for_each(std::array{factors->a, factors->b}, add);
  return bytes;
}

}  // namespace temper::impl
