#include "routines/example.hpp"

#include "core/arithmetic.hpp"
#include "core/error.hpp"
#include "routines/quantized.hpp"

namespace temper::impl {
namespace {

using Form = ArgumentSpec::Form;

/// Images are swept by a kernel of this many taps a side, padded so as to keep their size.
constexpr int64_t kKernelSide = 3;

int64_t checked_product(std::initializer_list<int64_t> extents) {
  int64_t product = 1;
  int64_t bound = 1;
  for (const int64_t extent : extents) {
    if (extent < 0) reject("a size is {}; sizes cannot be negative", extent);
    bound = exact_product(bound, std::max<int64_t>(extent, 1)).value_or(0);
    if (bound == 0) reject("the product of the sizes overflows 64 bits");
    product *= extent;
  }
  return product;
}

/// Where A is m x n, BLAS counts its rows and columns as they are stored.
void swap_if_transposed(const Routine& routine, Shape& shape) {
  if (routine.takes('a') && routine.signature[routine.a].extents == "mn" &&
      shape.trans_a != Transpose::none) {
    std::swap(shape.m, shape.n);
  }
}

int64_t extent_of(char letter, const Routine& routine, const Shape& shape) {
  switch (letter) {
    case 'm': return shape.m;
    case 'n': return shape.n;
    case 'k': return shape.k;
    case 'l': return std::min(shape.m, shape.n);
    case 'w': return routine.takes('k') ? shape.k : 1;
    case 'p':
    case 'q': return checked_product({shape.m, shape.n});
    case 'd': return checked_product({shape.k, kKernelSide, kKernelSide});
    default: return letter - '0';
  }
}

/// The argument that a Shape's trans_b is about.
Slot second_matrix(const Routine& routine) { return std::min(routine.slot_of('b'), routine.c); }

Transpose transpose_for(const Routine& routine, Slot slot, const Shape& shape) {
  if (has_blocks(shape.type) && slot == routine.a) return Transpose::transpose;
  if (routine.takes('b') && slot == second_matrix(routine)) return shape.trans_b;
  if (std::holds_alternative<LineFolds>(routine.kind)) return shape.trans_a;
  const bool is_rank_k = routine.signature[routine.c].form == Form::mirrored;
  if (!routine.takes('a') || (is_rank_k ? slot == routine.c : slot != routine.a))
    return Transpose::none;
  if (!is_rank_k || shape.trans_a == Transpose::none) return shape.trans_a;
  return routine.structure == Structure::hermitian ? Transpose::conjugate : Transpose::transpose;
}

Operand tight_operand(const Routine& routine, Slot slot, const Shape& shape) {
  const ArgumentSpec& spec = routine.signature[slot];
  if (spec.form == Form::scalar) return {.source = Source::host};
  const Transpose transpose = transpose_for(routine, slot, shape);
  Operand operand = {{.rows = extent_of(spec.extents[0], routine, shape),
                      .cols = extent_of(spec.extents[1], routine, shape),
                      .batch = routine.takes('*') ? shape.batch : 1,
                      .type = spec.is(ArgumentSpec::kReal) ? real_of(shape.type) : shape.type}};
  if (spec.is(ArgumentSpec::kIndex)) operand.type = DType::i32;
  if (slot == routine.c) operand.type = shape.out_type;
  // Weights meet activations of the result's type.
  if (spec.letter == 'b' && is_decoded(shape.type, shape.out_type) && !is_fp8(shape.type))
    operand.type = shape.out_type;
  if (transpose != Transpose::none) std::swap(operand.rows, operand.cols);
  require_whole_blocks(operand.type, operand.rows, spec.name);
  checked_product({operand.rows, has_blocks(operand.type) ? 2 : 1});
  operand.col_stride = as_bytes(operand).rows;

  const bool is_hermitian = routine.structure == Structure::hermitian && is_complex(shape.type);
  const bool is_special = spec.form > Form::general;
  if (is_special && routine.structure != Structure::general) {
    operand.structure = routine.structure;
    if (operand.is_mirrored() && !is_hermitian) operand.structure = Structure::symmetric;
    operand.above = 0;
  }
  int64_t height = operand.col_stride;
  if (is_special && routine.storage == Storage::packed) pack_by_columns(operand);
  if (is_special && routine.storage == Storage::banded) {
    checked_product({shape.k, 4 * kMaxAlignment});
    operand.below = shape.k;
    operand.above = std::min(operand.above, shape.k);
    operand.col_stride = operand.below + operand.above;
    operand.alignment = size_of(shape.type);
    height = operand.col_stride + 1;
  }
  checked_product(
      {height, operand.cols, operand.batch, size_of(shape.type), size_of(shape.out_type)});
  operand.batch_stride = spec.is(ArgumentSpec::kShared) ? 0 : height * operand.cols;
  operand.conjugated = (transpose == Transpose::conjugate && slot != routine.c) ||
                       (is_hermitian && spec.is(ArgumentSpec::kConjugatedIfHermitian));
  return transpose == Transpose::none ? operand : transposed(operand);
}

}  // namespace

Shape fitted(const Routine& routine, Shape shape) {
  for (const std::string_view pair : routine.at_most) {
    int64_t& size = pair[0] == 'n' ? shape.n : shape.k;
    size = std::min(size, extent_of(pair[1], routine, shape));
  }
  return shape;
}

Problem problem_of(const Routine& routine, const Shape& shape) {
  Shape turned = fitted(routine, shape);
  swap_if_transposed(routine, turned);
  InlineVector<Operand, kMostOperands> operands;
  for (size_t slot = 0; slot < routine.signature.size(); ++slot) {
    operands.push_back(tight_operand(routine, static_cast<Slot>(slot), turned));
  }
  Call call = {.arguments = arguments_like(operands, 1)};
  lower(routine, call, shape.mode,
        {{shape.m, kKernelSide, kKernelSide / 2}, {shape.n, kKernelSide, kKernelSide / 2}});
  return call.problem;
}

Problem problem_of(const Shape& shape) { return problem_of(routine<"gemm">(), shape); }

Shape shape_of(const Problem& problem) {
  const Routine& routine = routine_of(problem);
  const Operand& a = problem.operands[routine.a];
  Shape shape = {.batch = routine.takes('*') ? problem.batch() : 1,
                 .type = a.type,
                 .out_type = problem.result().type,
                 .mode = problem.mode};
  if (routine.takes('a')) shape.trans_a = transpose_of(a);
  if (routine.takes('b')) shape.trans_b = transpose_of(problem.operands[second_matrix(routine)]);
  const auto note = [&](char letter, int64_t size) {
    if (!routine.takes(letter)) return;
    (letter == 'm' ? shape.m : (letter == 'n' ? shape.n : shape.k)) = size;
  };
  for (size_t slot = 0; slot < routine.signature.size(); ++slot) {
    const auto& [name, form, extents, letter, flags] = routine.signature[slot];
    const Operand& operand = problem.operands[slot];
    note(extents[0], form == Form::vector ? operand.rows * operand.cols : operand.rows);
    note(extents[1], operand.cols);
  }
  if (const auto* patches = problem.as<Patches>()) {
    shape.m = patches->window.down.extent;
    shape.n = patches->window.across.extent;
  }
  if (routine.storage == Storage::banded) shape.k = std::max(a.below, a.above);
  swap_if_transposed(routine, shape);
  return shape;
}

Problem lowered_again(const Problem& problem, bool checks) {
  const Routine& routine = base_routine_of(problem);
  const auto* patches = problem.as<Patches>();
  const Window window = patches != nullptr ? patches->window : Window{};
  Call call = {.arguments =
                   arguments_like({problem.operands.begin(), routine.signature.size()}, 1)};
  // There is no table of offsets to go with imagined memory, so one matrix stands for all.
  if (problem.batch_by_offsets) {
    for (Argument& argument : call.arguments) {
      if (argument.source == Source::array) argument.batch = 1;
    }
  }
  Arguments checked = call.arguments;
  for (Argument& argument : checked) {
    if (argument.source == Source::host_per_matrix) argument.source = Source::host;
    if (problem.batch_by_offsets) argument.batch = 1;
  }
  if (checks) check_call(routine, checked, window);
  lower(routine, call, problem.mode, window);
  if (!problem.batch_by_offsets) return call.problem;
  call.problem.batch_by_offsets = true;
  for (Operand& operand : call.problem.operands) operand.batch = problem.batch();
  return call.problem;
}

}  // namespace temper::impl
