#include "routines/lapack/steps.hpp"

namespace temper::impl {
namespace {

using enum ArgumentSpec::Flag;
using enum Factorization::Job;
using enum Factorization::Method;
using Form = ArgumentSpec::Form;

ArgumentSpec written(ArgumentSpec spec, char letter) {
  spec.letter = letter;
  spec.flags |= kWritten;
  return spec;
}

/// The kind gets its slots from the arguments' names. Those that have no steps are kernels.
Definition row(std::vector<Variant> variants, std::vector<ArgumentSpec> signature,
               Factorization kind, std::vector<std::string_view> at_most = {}) {
  for (size_t i = 0; i < signature.size(); ++i) {
    const std::string_view name = signature[i].name;
    Slot& slot = name == "A"          ? kind.a
                 : name == "pivots"   ? kind.pivots
                 : name == "tau"      ? kind.tau
                 : name == "info"     ? kind.info
                 : name == "inverses" ? kind.inverses
                                      : kind.b;
    slot = static_cast<Slot>(i);
  }
  constexpr std::array kSteps = {lu_steps, cholesky_steps, qr_steps};
  const bool has_steps = kind.job >= factor;
  return {.variants = std::move(variants),
          .level = has_steps ? 3 : 2,
          .signature = std::move(signature),
          .kind = kind,
          .input_types =
              bit_of(DType::f32) | bit_of(DType::f64) | bit_of(DType::c32) | bit_of(DType::c64),
          .at_most = std::move(at_most),
          .steps = has_steps ? kSteps[static_cast<size_t>(kind.method)] : nullptr};
}

}  // namespace

// clang-format off
std::vector<Definition> lapack_table() {
  const auto a = [](std::string_view extents, Form form = Form::general) { return ArgumentSpec{"A", form, extents, 'a'}; };
  const auto result = [](std::string_view name, std::string_view extents) { return written({name, Form::general, extents}, 'c'); };
  const auto pivots = [](std::string_view extents) { return ArgumentSpec{"pivots", Form::vector, extents, ' ', kIndex}; };
  const auto tau = [](std::string_view extents) { return ArgumentSpec{"tau", Form::vector, extents}; };
  const ArgumentSpec info = {"info", Form::vector, "11", ' ', kIndex | kWritten};
  const ArgumentSpec sides = result("B", "nk"), definite = a("nn", Form::mirrored);
  const std::vector lu_arguments = {result("A", "mn"), written(pivots("l1"), ' '), info};
  const std::vector qr_arguments = {result("A", "mn"), written(tau("l1"), ' ')};
  const std::vector q_arguments = {a("mk"), tau("k1"), result("C", "mn")};
  constexpr Structure kHermitian = Structure::hermitian;
  return {
    row({{"getrf", "mn*"}}, lu_arguments, {lu, factor}),
    row({{"getrs", "nk*"}}, {a("nn"), pivots("n1"), sides}, {lu, solve}),
    row({{"getrs_h", "nk*"}}, {a("nn"), pivots("n1"), sides}, {.method = lu, .job = solve, .adjoint = true}),
    row({{"gesv", "nk*"}}, {written(a("nn"), 'a'), written(pivots("n1"), ' '), sides, info}, {lu, factor_and_solve}),
    row({{"potrf", "n*", kHermitian}}, {written(definite, 'c'), info}, {cholesky, factor}),
    row({{"potrs", "nk*", kHermitian}}, {definite, sides}, {cholesky, solve}),
    row({{"posv", "nk*", kHermitian}}, {written(definite, 'a'), sides, info}, {cholesky, factor_and_solve}),
    row({{"geqrf", "mn*"}}, qr_arguments, {qr, factor}),
    row({{"orgqr", "mnk*"}, {"ungqr", "mnk*"}}, {result("A", "mn"), tau("k1")}, {qr, form_q}, {"nm", "kn"}),
    row({{"ormqr", "mnk*"}, {"unmqr", "mnk*"}}, q_arguments, {qr, apply_q}, {"km"}),
    row({{"ormqr_h", "mnk*"}}, q_arguments, {.method = qr, .job = apply_q, .adjoint = true}, {"km"}),

    // Programs reach these only as steps. As routines, they are what is tuned.
    row({{"getf2", "mn*"}}, lu_arguments, {lu, factor_panel}),
    row({{"potf2", "mn*"}}, {result("A", "mn"), info}, {cholesky, factor_panel}, {"nm"}),
    row({{"geqr2", "mn*"}}, qr_arguments, {qr, factor_panel}),
    row({{"laswp", "mnk*"}}, {pivots("k1"), result("B", "mn")}, {lu, interchange}, {"km"}),
    row({{"unpack_v", "mn*"}}, {a("mn"), tau("n1"), result("V", "mn"), {"inverses", Form::vector, "n1", ' ', kWritten}},
        {qr, unpack}, {"nm"}),
  };
}
// clang-format on

}  // namespace temper::impl
