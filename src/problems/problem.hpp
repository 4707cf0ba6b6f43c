#pragma once

#include <cstddef>
#include <cstdint>
#include <variant>

#include "core/inline_vector.hpp"
#include "core/view.hpp"
#include "problems/kinds.hpp"

namespace temper::impl {

inline constexpr size_t kMostOperands = 12;

/// What an operand is: an array in device memory, or a scalar in one of three places.
enum class Source : uint8_t { array, device, host, host_per_matrix };

/// A View without its address.
struct Operand : Layout {
  /// In bytes, a power of two: divides the address at which each matrix of the batch starts.
  int64_t alignment = kMaxAlignment;
  Source source = Source::array;
  Slot mirror_of = kNoSlot;  ///< That operand's elements, transposed and perhaps conjugated.

  bool is_array() const { return source == Source::array; }
  bool operator==(const Operand&) const = default;
};

class RecordKeys;

/// All that decides how a call runs, and so the key of a queue's plans. Addresses and the values of
/// scalars come separately, as a Call's arguments.
///
/// The operands have one batch; an input that serves all of it has a batch stride of 0. Where they
/// can, routines arrange that the result's rows lie at least as close together as its columns.
struct Problem {
  std::variant<MatMul, Solve, Map, Reduce, Patches, Givens, LineFolds, Factorization> kind;
  InlineVector<Operand, kMostOperands> operands;
  DType value_type = DType::f32;  ///< All arithmetic is done in it.
  MathMode mode = MathMode::standard;
  bool batch_by_offsets = false;     ///< A table gives each array's offsets; its batch stride is 0.
  bool shares_scratch = false;       ///< An operand lies in the upper half of the scratch memory.
  const RecordKeys* keys = nullptr;  ///< What the tuning database calls it.

  /// Null if it is of another kind.
  template <typename Kind>
  const Kind* as() const {
    return std::get_if<Kind>(&kind);
  }

  /// The operands that are written, the result first.
  InlineVector<Slot, kMostOperands> outputs() const;
  const Operand& result() const;
  int64_t m() const { return result().rows; }
  int64_t n() const { return result().cols; }
  int64_t batch() const { return operands[0].batch; }

  /// The arrays whose elements its formulas read, but for outputs.
  InlineVector<Slot, kMostOperands> formula_inputs() const;
  InlineVector<Formula, kMostOutputs + kMostPasses> formulas() const;

  /// Whether a launch takes a table of offsets, or of a scalar's values.
  bool uses_tables() const;

  bool operator==(const Problem&) const = default;
};

/// Calls `visit` with a reference to each formula of the problem, whether or not it is const.
template <typename AnyProblem, typename Visit>
void for_each_formula(AnyProblem& problem, const Visit& visit) {
  if (auto* product = std::get_if<MatMul>(&problem.kind)) visit(product->epilogue);
  if (auto* solve = std::get_if<Solve>(&problem.kind)) visit(solve->scale);
  if (auto* map = std::get_if<Map>(&problem.kind)) {
    for (auto& output : map->outputs) visit(output.formula);
  }
  if (auto* reduce = std::get_if<Reduce>(&problem.kind)) {
    visit(reduce->term);
    visit(reduce->epilogue);
  }
  if (auto* lines = std::get_if<LineFolds>(&problem.kind)) {
    for (auto& pass : lines->passes) visit(pass.term);
    for (auto& output : lines->outputs) visit(output.formula);
  }
}

/// A Problem that is a MatMul, with its operands by name.
struct Product : Problem {
  Product(const Problem& problem) : Problem(problem) {}

  const MatMul& matmul() const { return std::get<MatMul>(kind); }
  const Operand& a() const { return operands[matmul().a]; }
  const Operand& b() const { return operands[matmul().b]; }
  const Operand& c() const { return operands[matmul().c]; }
  int64_t k() const { return a().cols; }
};

/// The same for a Solve.
struct TriangularSystem : Problem {
  TriangularSystem(const Problem& problem) : Problem(problem) {}

  const Solve& solve() const { return std::get<Solve>(kind); }
  const Operand& a() const { return operands[solve().a]; }
  const Operand& x() const { return operands[solve().x]; }
};

/// One product of general dense inputs, of which c may keep only a triangle.
bool is_plain_product(const Problem& problem);
bool is_matvec(const Problem& problem);

/// Whether a product decodes `factor` as it reads it. That is also so for i8 beside a real type.
constexpr bool is_decoded(DType factor, DType other) {
  return is_quantized(factor) || (factor == DType::i8 && is_activation(other));
}

/// What an `asked` mode means for a product of these types.
constexpr MathMode mode_for(DType a, DType b, MathMode asked) {
  const bool is_quantized = is_decoded(a, b) || is_decoded(b, a);
  return (is_quantized ? asked == MathMode::tf32 : a == DType::f32) ? asked : MathMode::standard;
}

/// Its a is decoded, and perhaps its b, unless a plan has transposed it. Its c may lie either way.
bool is_quantized_product(const Problem& problem);

/// How many of a factor's rows or columns share a scale, if there are `scales` for `extent` of
/// them.
constexpr int64_t lines_per_scale(int64_t scales, int64_t extent) {
  return scales == 1 ? extent : (scales == extent ? 1 : kScaleBlock);
}

struct ProblemHash {
  size_t operator()(const Problem& problem) const;
};

/// The widest access, in bytes, that is aligned and stays inside the operand all along its
/// contiguous dimension. One element if it has no such dimension.
int64_t access_bytes(const Operand& operand);

/// Real floating-point operations, with a multiply-add counted as two.
double flops_of(const Problem& problem);

/// What must be read plus what must be written.
double bytes_of(const Problem& problem);

}  // namespace temper::impl
