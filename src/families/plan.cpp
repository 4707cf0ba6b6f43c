#include "families/plan.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/arithmetic.hpp"

namespace temper::impl {
namespace {

bool needs_wide_index(const Problem& problem) {
  // Kernels form indices up to a few tiles past a matrix's edge, without using them.
  constexpr double kOverhang = 4096;
  const auto reach = [&](int64_t extent, int64_t stride) {
    return (real(extent) + kOverhang) * real(std::max<int64_t>(std::abs(stride), 1));
  };
  const auto* patches = problem.as<Patches>();
  const auto* lines = problem.as<LineFolds>();
  return (patches != nullptr && patches->first_row > INT32_MAX / 2) ||
         (lines != nullptr && lines->length > INT32_MAX / 2) ||
         std::ranges::any_of(problem.operands, [&](const Operand& operand) {
           return reach(operand.rows, operand.row_stride) +
                      reach(operand.cols, operand.col_stride) >
                  INT32_MAX;
         });
}

bool is_value(const NamedSizes::Member& member) {
  return !member.name.empty() && member.type.empty();
}

BufferArgument buffer_of(std::string_view name, const Problem& problem, Slot slot,
                         BufferArgument::Use use) {
  const Operand& operand = problem.operands[slot];
  return {.name = name,
          .slot = slot,
          .use = use,
          .operand = operand,
          .by_offsets = problem.batch_by_offsets && operand.is_array()};
}

}  // namespace

NamedSizes& NamedSizes::add(std::initializer_list<Member> members) {
  members_.insert(members_.end(), members);
  return *this;
}

NamedSizes& NamedSizes::add(std::string_view name, std::string_view type, const NamedSizes& inner) {
  members_.push_back({name, 0, type});
  members_.insert(members_.end(), inner.members_.begin(), inner.members_.end());
  members_.emplace_back();
  return *this;
}

size_t NamedSizes::value_count() const { return std::ranges::count_if(members_, is_value); }

void NamedSizes::append_values(std::vector<int64_t>& values) const {
  for (const Member& member : members_) {
    if (is_value(member)) values.push_back(member.value);
  }
}

NamedSizes band_of(const Layout& layout) {
  // clang-format off
  return {{"row_stride", layout.row_stride},      {"col_stride", layout.col_stride},
          {"batch_stride", layout.batch_stride},  {"conjugated", layout.conjugated},
          {"row_bend", layout.row_bend},          {"col_bend", layout.col_bend},
          {"below", layout.below},                {"above", layout.above},
          {"mirrored", layout.is_mirrored()},     {"unit_diagonal", layout.unit_diagonal},
          {"hermitian", layout.structure == Structure::hermitian}};
  // clang-format on
}

BufferArgument reads(std::string_view name, const Problem& problem, Slot slot) {
  return buffer_of(name, problem, slot, BufferArgument::Use::input);
}

BufferArgument writes(std::string_view name, const Problem& problem, Slot slot) {
  return buffer_of(name, problem, slot, BufferArgument::Use::output);
}

BufferArgument as_band(BufferArgument buffer) {
  buffer.is_band = true;
  return buffer;
}

DType Launch::value_type() const {
  return static_cast<DType>(std::ranges::find(kernel.defines, "VALUE_TYPE", &Define::name)->value);
}

void Launch::define(std::initializer_list<Define> defines) {
  kernel.defines.insert(kernel.defines.end(), defines);
}

void Launch::add_formula(std::string_view name, Formula formula, const Problem& problem) {
  using Use = BufferArgument::Use;
  // Named in the order of their first use, so that routines which differ only in their slots share
  // a kernel.
  static constexpr std::array<std::string_view, kMostOperands> kElements = {
      "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11"};
  static constexpr std::array<std::string_view, kMostOperands> kScalars = {
      "s0", "s1", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11"};
  formulas.emplace_back(name, formula);
  for_each_node(formula, [&](Formula leaf) {
    const bool is_scalar = leaf->op == Formula::Op::scalar;
    if (!is_scalar && leaf->op != Formula::Op::element) return;
    for (BufferArgument& known : buffers) {
      if (!is_scalar && known.slot == leaf->slot && known.use == Use::output) known.leaf = leaf;
      if (known.leaf == leaf) return;
    }
    const Use use = is_scalar ? Use::scalar : Use::element;
    const size_t count = std::ranges::count(buffers, use, &BufferArgument::use);
    BufferArgument buffer =
        buffer_of((is_scalar ? kScalars : kElements).at(count), problem, leaf->slot, use);
    buffer.leaf = leaf;
    buffer.shift = static_cast<int64_t>(leaf->number) * buffer.operand.row_stride;
    buffer.is_shared_column = !is_scalar && buffer.operand.cols == 1 && problem.n() > 1;
    buffers.push_back(buffer);
  });
}

void Launch::add_outputs(std::span<const Map::Output> outputs, const Problem& problem,
                         bool as_bands) {
  static constexpr std::array<std::string_view, kMostOutputs> kFormulas = {"new_c", "new_d",
                                                                           "new_e", "new_f"};
  for (size_t i = 0; i < outputs.size(); ++i) {
    buffers.push_back(writes(kFormulas[i].substr(4), problem, outputs[i].slot));
    buffers.back().is_band = as_bands;
  }
  for (size_t i = 0; i < outputs.size(); ++i)
    add_formula(kFormulas[i], outputs[i].formula, problem);
}

KernelSpec kernel_for(std::string_view name, const Problem& problem, DType input, DType output,
                      int64_t group_size, int64_t local_bytes) {
  const Operand& c = problem.result();
  const bool may_round = std::ranges::any_of(
      problem.formulas(), [](Formula formula) { return formula->has_functions; });
  return {name,
          {{"VALUE_TYPE", static_cast<int64_t>(problem.value_type)},
           {"INPUT_TYPE", static_cast<int64_t>(input)},
           {"OUTPUT_TYPE", static_cast<int64_t>(output)},
           {"USES_F16", may_round || is_quantized_product(problem) ||
                            std::ranges::count(problem.operands, DType::f16, &Operand::type) > 0},
           {"WIDE_INDEX", needs_wide_index(problem)},
           {"C_TRIANGLE", c.is_plain() ? 0 : (c.is_lower() ? 1 : 2)},
           {"C_HERMITIAN", c.structure == Structure::hermitian}},
          group_size,
          local_bytes};
}

}  // namespace temper::impl
