#include "routines/composites.hpp"
#include "routines/routine.hpp"

namespace temper::impl {
namespace {

using enum ArgumentSpec::Flag;
using enum Structure;
using enum Storage;
using Form = ArgumentSpec::Form;

ArgumentSpec number(std::string_view name, unsigned flags = 0) {
  return {name, Form::scalar, "11", ' ', flags};
}
ArgumentSpec vector(std::string_view name, std::string_view extents, char letter,
                    unsigned flags = 0) {
  return {name, Form::vector, extents, letter, flags | (letter == 'c' ? kWritten : 0)};
}
ArgumentSpec matrix(std::string_view name, std::string_view extents, char letter,
                    Form form = Form::general, unsigned flags = 0) {
  return {name, form, extents, letter, flags | (letter == 'c' ? kWritten : 0)};
}

/// c = alpha * a * b + beta * c, where alpha comes first and beta just before c.
MatMul product(Slot a, Slot b, Slot c, bool by_vector = false, bool adds_mirror_image = false) {
  return {a,         b,
          c,         scaled(scalar(0), the_sum()) + scaled(scalar(c - 1), element(c)),
          by_vector, adds_mirror_image};
}

Map assign(Slot output, Formula formula) { return {{{output, formula}}}; }

/// Takes (x, y), the first two arguments, to (h11 * x + h12 * y, h21 * x + h22 * y).
Map rotation(Formula h11, Formula h21, Formula h12, Formula h22) {
  return {{{1, h21 * element(0) + h22 * element(1)}, {0, h11 * element(0) + h12 * element(1)}}};
}

/// The flag says which elements of the matrix are given; with -2 it is the identity.
Map modified_rotation() {
  const Formula flag = scalar(2), one = constant(1), is_positive = maximum(flag, constant(0));
  Map map = rotation(select(flag, scalar(2, 1), one), select(is_positive, -one, scalar(2, 2)),
                     select(is_positive, one, scalar(2, 3)), select(flag, scalar(2, 4), one));
  for (auto& [slot, formula] : map.outputs)
    formula = select(flag + constant(2), formula, element(slot));
  return map;
}

/// A += alpha * x * y' + factor * y * x', with x' and y' in the slots after the signature's.
Map rank_two(Formula factor) {
  return assign(3, scaled(scalar(0), element(1) * element(5)) +
                       scaled(factor, element(2) * element(4)) + element(3));
}

Definition reduction(std::string_view name, Formula term, Fold fold, unsigned flags) {
  const bool finds_index = fold == Fold::index_of_maximum;
  return {.variants = {{name, "n"}},
          .level = 1,
          .signature = {vector("x", "n1", 'a'),
                        vector(finds_index ? "index" : "result", "11", 'c', flags)},
          .kind = Reduce{term, fold, 1, the_sum()},
          .widens = !finds_index};
}

/// Of each column of the first argument, into the second.
LineFolds softmax() {
  const Formula shifted(Function::subtract, false, {element(0), folded(0)});
  const Formula power(Function::exp, false, {shifted});
  return {{{element(0), LineFolds::Fold::maximum}, {power, LineFolds::Fold::sum}},
          {{1, Formula(Function::divide, false, {power, folded(1)})}}};
}

void prepare_softmax(Call& call) {
  std::get<LineFolds>(call.problem.kind).length = call.arguments[0].rows;
}

/// For a symmetric or Hermitian result. Appends the mirror image of each input, after turning the
/// call so that the result lies by columns: the transpose of x * y' is conj(y) * conj(x)'.
template <Slot first, Slot last, Slot result>
void add_mirror_images(Call& call) {
  Arguments& arguments = call.arguments;
  const Structure structure = arguments[result].structure;
  if (!is_by_columns(arguments[result]) && arguments[result].rows > 1) {
    arguments[result] = transposed(arguments[result]);
    std::swap(arguments[first], arguments[last]);
    for (Slot slot = first; slot <= last; ++slot)
      arguments[slot].conjugated ^= structure == hermitian;
  }
  for (Slot slot = first; slot <= last; ++slot) {
    arguments.push_back(mirrored(arguments[slot], structure)).mirror_of = slot;
  }
}

void prepare_syr2(Call& call) {
  static const Map hermitian_update = rank_two(conjugate(scalar(0)));
  if (call.arguments[3].structure == hermitian) call.problem.kind = hermitian_update;
  add_mirror_images<1, 2, 3>(call);
}

/// y becomes a row.
void prepare_ger(Call& call) {
  Arguments& arguments = call.arguments;
  if (arguments[2].cols != 1) arguments[2] = transposed(arguments[2]);
  if (!is_by_columns(arguments[3]) && !arguments[3].empty()) {
    std::swap(arguments[1], arguments[2]);
    arguments[3] = transposed(arguments[3]);
  }
  arguments[2] = transposed(arguments[2]);
}

/// A symmetric matrix on the right comes to the left.
void prepare_symm(Call& call) {
  if (!call.arguments[2].is_mirrored()) return;
  std::swap(call.arguments[1], call.arguments[2]);
  for (Argument& argument : call.arguments) argument = transposed(argument);
}

/// Unlike gemm, the reference gemv leaves y unscaled when the sums are empty.
void prepare_gemv(Call& call) {
  if (call.arguments[1].cols == 0) call.arguments[3] = 1.0;
}

}  // namespace

// clang-format off
std::vector<Definition> routine_table() {
  const ArgumentSpec alpha = number("alpha"), beta = number("beta");
  const ArgumentSpec x = vector("x", "n1", 'a'), y = vector("y", "n1", 'c');
  const ArgumentSpec result = vector("result", "11", 'c');
  const auto triangle = [](std::string_view extents) { return matrix("A", extents, 'a', Form::triangular); };
  constexpr unsigned kRealTypes = bit_of(DType::f32) | bit_of(DType::f64);
  using enum Patches::Motion;
  return {
    {.variants = {{"gemm", "mnkab*"}}, .level = 3,
     .signature = {alpha, matrix("A", "mk", 'a'), matrix("B", "kn", 'b'), beta, matrix("C", "mn", 'c')},
     .kind = product(1, 2, 4), .input_types = ~(bit_of(DType::i32) | bit_of(DType::i64)), .widens = true},
    {.variants = {{"symm", "mn", symmetric}, {"hemm", "mn", hermitian}}, .level = 3,
     .signature = {alpha, matrix("A", "mm", 'a', Form::mirrored), matrix("B", "mn", 'b'), beta, matrix("C", "mn", 'c')},
     .kind = product(1, 2, 4), .prepare = prepare_symm, .steps = symm_steps},
    {.variants = {{"gemmt", "nkab", triangular}}, .level = 3,
     .signature = {alpha, matrix("A", "nk", 'a'), matrix("B", "kn", 'b'), beta, matrix("C", "nn", 'c', Form::triangular)},
     .kind = product(1, 2, 4)},
    {.variants = {{"syrk", "nka", symmetric}, {"herk", "nka", hermitian}}, .level = 3,
     .signature = {number("alpha", kRealIfHermitian), matrix("A", "nk", 'a'), number("beta", kRealIfHermitian),
                   matrix("C", "nn", 'c', Form::mirrored)},
     .kind = product(1, 4, 3), .prepare = add_mirror_images<1, 1, 3>},
    {.variants = {{"syr2k", "nka", symmetric}, {"her2k", "nka", hermitian}}, .level = 3,
     .signature = {alpha, matrix("A", "nk", 'a'), matrix("B", "nk", 'b'), number("beta", kRealIfHermitian),
                   matrix("C", "nn", 'c', Form::mirrored)},
     .kind = product(1, 6, 4, /*by_vector=*/false, /*adds_mirror_image=*/true),
     .prepare = add_mirror_images<1, 2, 4>, .steps = syr2k_steps},
    {.variants = {{"trmm", "mnab", triangular}}, .level = 3,
     .signature = {alpha, triangle("mm"), matrix("B", "mn", 'c')},
     .kind = Solve{1, 2, /*inverts=*/false, scalar(0)}, .steps = triangle_steps},
    {.variants = {{"trsm", "mnab", triangular}}, .level = 3,
     .signature = {alpha, triangle("mm"), matrix("B", "mn", 'c')},
     .kind = Solve{1, 2, /*inverts=*/true, scalar(0)}, .steps = triangle_steps},

    {.variants = {{"gemv", "mna*"}, {"gbmv", "mnka*", general, banded}}, .level = 2,
     .signature = {alpha, matrix("A", "mn", 'a', Form::general_or_banded), vector("x", "n1", 'b'), beta, vector("y", "m1", 'c')},
     .kind = product(1, 2, 4, /*by_vector=*/true), .prepare = prepare_gemv},
    {.variants = {{"symv", "n", symmetric}, {"sbmv", "nk", symmetric, banded}, {"spmv", "n", symmetric, packed},
                  {"hemv", "n", hermitian}, {"hbmv", "nk", hermitian, banded}, {"hpmv", "n", hermitian, packed}}, .level = 2,
     .signature = {alpha, matrix("A", "nn", 'a', Form::mirrored), vector("x", "n1", 'b'), beta, y},
     .kind = product(1, 2, 4, /*by_vector=*/true)},
    {.variants = {{"trmv", "na", triangular}, {"tbmv", "nka", triangular, banded}, {"tpmv", "na", triangular, packed}}, .level = 2,
     .signature = {triangle("nn"), vector("x", "n1", 'c')},
     .kind = MatMul{0, 1, 1, the_sum(), /*by_vector=*/true}, .steps = trmv_steps, .needs_steps = trmv_needs_steps},
    {.variants = {{"trsv", "na", triangular}, {"tbsv", "nka", triangular, banded}, {"tpsv", "na", triangular, packed}}, .level = 2,
     .signature = {triangle("nn"), vector("x", "n1", 'c')},
     .kind = Solve{0, 1, /*inverts=*/true}, .steps = triangle_steps, .needs_steps = has_narrow_result},
    {.variants = {{"ger", "mn"}, {"geru", "mn"}, {"gerc", "mn", hermitian}}, .level = 2,
     .signature = {alpha, vector("x", "m1", 'a'), vector("y", "n1", 'b', kConjugatedIfHermitian), matrix("A", "mn", 'c')},
     .kind = assign(3, scaled(scalar(0), element(1) * element(2)) + element(3)), .prepare = prepare_ger},
    {.variants = {{"syr", "n", symmetric}, {"spr", "n", symmetric, packed},
                  {"her", "n", hermitian}, {"hpr", "n", hermitian, packed}}, .level = 2,
     .signature = {number("alpha", kRealIfHermitian), x, matrix("A", "nn", 'c', Form::mirrored)},
     .kind = assign(2, scaled(scalar(0), element(1) * element(3)) + element(2)), .prepare = add_mirror_images<1, 1, 2>},
    {.variants = {{"syr2", "n", symmetric}, {"spr2", "n", symmetric, packed},
                  {"her2", "n", hermitian}, {"hpr2", "n", hermitian, packed}}, .level = 2,
     .signature = {alpha, x, vector("y", "n1", 'b'), matrix("A", "nn", 'c', Form::mirrored)},
     .kind = rank_two(scalar(0)), .prepare = prepare_syr2},

    {.variants = {{"rotg", ""}}, .level = 1,
     .signature = {vector("a", "11", 'a', kWritten), vector("b", "11", 'c'), vector("c", "11", ' ', kWritten | kReal),
                   vector("s", "11", ' ', kWritten)},
     .kind = Givens{/*is_modified=*/false}, .input_types = kRealTypes | bit_of(DType::c32) | bit_of(DType::c64)},
    {.variants = {{"rotmg", ""}}, .level = 1,
     .signature = {vector("d1", "11", 'a', kWritten), vector("d2", "11", 'c'), vector("x1", "11", ' ', kWritten),
                   vector("y1", "11", ' '), vector("parameters", "51", 'b', kWritten)},
     .kind = Givens{/*is_modified=*/true}, .input_types = kRealTypes},
    {.variants = {{"rot", "n"}}, .level = 1,
     .signature = {vector("x", "n1", 'a', kWritten), y, number("c", kReal), number("s")},
     .kind = rotation(scalar(2), -conjugate(scalar(3)), scalar(3), scalar(2))},
    {.variants = {{"rotm", "n"}}, .level = 1,
     .signature = {vector("x", "n1", 'a', kWritten), y, vector("parameters", "51", 'b')},
     .kind = modified_rotation(), .input_types = kRealTypes},
    {.variants = {{"swap", "n"}}, .level = 1, .signature = {vector("x", "n1", 'a', kWritten), y},
     .kind = Map{{{1, element(0)}, {0, element(1)}}}},
    {.variants = {{"scal", "n"}}, .level = 1, .signature = {alpha, vector("x", "n1", 'c')},
     .kind = assign(1, scalar(0) * element(1))},
    {.variants = {{"copy", "n"}}, .level = 1, .signature = {x, y}, .kind = assign(1, element(0))},
    {.variants = {{"axpy", "n*"}}, .level = 1, .signature = {alpha, x, y},
     .kind = assign(2, scaled(scalar(0), element(1)) + element(2))},
    {.variants = {{"dot", "n"}, {"dotu", "n"}, {"dsdot", "n", general, dense, DType::f64}, {"dotc", "n", hermitian}}, .level = 1,
     .signature = {vector("x", "n1", 'a', kConjugatedIfHermitian), vector("y", "n1", 'b'), result},
     .kind = Reduce{element(0) * element(1), Fold::sum, 2, the_sum()}, .widens = true},
    {.variants = {{"sdsdot", "n"}}, .level = 1, .signature = {number("addend"), x, vector("y", "n1", 'b'), result},
     .kind = Reduce{element(1) * element(2), Fold::sum, 3, scalar(0) + the_sum()}, .input_types = bit_of(DType::f32),
     .prepare = [](Call& call) { call.problem.value_type = DType::f64; }},
    reduction("nrm2", element(0), Fold::norm, kReal),
    reduction("asum", magnitude(element(0)), Fold::sum, kReal),
    reduction("sum", element(0), Fold::sum, 0),
    reduction("iamax", magnitude(element(0)), Fold::index_of_maximum, kIndex),
    reduction("iamin", -magnitude(element(0)), Fold::index_of_maximum, kIndex),
    reduction("imax", real_part(element(0)), Fold::index_of_maximum, kIndex),
    reduction("imin", -real_part(element(0)), Fold::index_of_maximum, kIndex),

    {.variants = {{"omatcopy", "mna"}}, .level = 2, .signature = {alpha, matrix("A", "mn", 'a'), matrix("B", "mn", 'c')},
     .kind = assign(2, scaled(scalar(0), element(1)))},
    {.variants = {{"hadamard", "n"}}, .level = 1,
     .signature = {alpha, matrix("x", "nw", 'a'), matrix("y", "nw", 'b'), beta, matrix("z", "nw", 'c')},
     .kind = assign(4, scaled(scalar(0), element(1) * element(2)) + scaled(scalar(3), element(4)))},
    // Programs reach it as an expression. As a routine, it is what tunes all folds of lines.
    {.variants = {{"softmax", "mna"}}, .level = 2, .signature = {matrix("A", "mn", 'a'), matrix("B", "mn", 'c')},
     .kind = softmax(), .input_types = kRealTypes | bit_of(DType::f16) | bit_of(DType::bf16), .prepare = prepare_softmax},
    {.variants = {{"im2col", "mnk"}}, .level = 2, .signature = {matrix("image", "pk", 'a'), matrix("patches", "qd", 'c')},
     .kind = Patches{gather, 0, 1, kNoSlot}},
    {.variants = {{"col2im", "mnk"}}, .level = 2, .signature = {matrix("patches", "qd", 'a'), matrix("image", "pk", 'c')},
     .kind = Patches{scatter, 0, 1, kNoSlot}},
    {.variants = {{"convgemm", "mnk*"}}, .level = 3,
     .signature = {matrix("images", "pk", 'a'), matrix("kernels", "dw", 'b', Form::general, kShared), matrix("result", "qw", 'c')},
     .kind = Patches{multiply, 0, 2, 1}, .steps = convgemm_steps},
  };
}
// clang-format on

}  // namespace temper::impl
