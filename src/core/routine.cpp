#include "core/routine.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"

namespace temper::impl {
namespace {

using Op = Operation;
constexpr Structure kGeneral = Structure::general;
constexpr Structure kSymmetric = Structure::symmetric;
constexpr Structure kHermitian = Structure::hermitian;
constexpr Structure kTriangular = Structure::triangular;
constexpr Storage kBanded = Storage::banded;
constexpr Storage kPacked = Storage::packed;

// Of two names for one thing, the first is the one that is written.
constexpr Routine kRoutines[] = {
    {"gemm", Op::gemm, "mnkab*"},
    {"symm", Op::symm, "mn", kSymmetric},
    {"hemm", Op::symm, "mn", kHermitian},
    {"gemmt", Op::gemmt, "nkab", kTriangular},
    {"syrk", Op::syrk, "nka", kSymmetric},
    {"herk", Op::syrk, "nka", kHermitian},
    {"syr2k", Op::syr2k, "nka", kSymmetric},
    {"her2k", Op::syr2k, "nka", kHermitian},
    {"trmm", Op::trmm, "mnab", kTriangular},
    {"trsm", Op::trsm, "mnab", kTriangular},

    {"gemv", Op::gemv, "mna"},
    {"gbmv", Op::gemv, "mnka", kGeneral, kBanded},
    {"symv", Op::symv, "n", kSymmetric},
    {"sbmv", Op::symv, "nk", kSymmetric, kBanded},
    {"spmv", Op::symv, "n", kSymmetric, kPacked},
    {"hemv", Op::symv, "n", kHermitian},
    {"hbmv", Op::symv, "nk", kHermitian, kBanded},
    {"hpmv", Op::symv, "n", kHermitian, kPacked},
    {"trmv", Op::trmv, "na", kTriangular},
    {"tbmv", Op::trmv, "nka", kTriangular, kBanded},
    {"tpmv", Op::trmv, "na", kTriangular, kPacked},
    {"trsv", Op::trsv, "na", kTriangular},
    {"tbsv", Op::trsv, "nka", kTriangular, kBanded},
    {"tpsv", Op::trsv, "na", kTriangular, kPacked},
    {"ger", Op::ger, "mn"},
    {"geru", Op::ger, "mn"},
    {"gerc", Op::ger, "mn", kHermitian},
    {"syr", Op::syr, "n", kSymmetric},
    {"spr", Op::syr, "n", kSymmetric, kPacked},
    {"her", Op::syr, "n", kHermitian},
    {"hpr", Op::syr, "n", kHermitian, kPacked},
    {"syr2", Op::syr2, "n", kSymmetric},
    {"spr2", Op::syr2, "n", kSymmetric, kPacked},
    {"her2", Op::syr2, "n", kHermitian},
    {"hpr2", Op::syr2, "n", kHermitian, kPacked},

    {"rotg", Op::rotg, ""},
    {"rotmg", Op::rotmg, ""},
    {"rot", Op::rot, "n"},
    {"rotm", Op::rotm, "n"},
    {"swap", Op::swap, "n"},
    {"scal", Op::scal, "n"},
    {"copy", Op::copy, "n"},
    {"axpy", Op::axpy, "n*"},
    {"dot", Op::dot, "n"},
    {"dotu", Op::dot, "n"},
    {"dsdot", Op::dot, "n"},
    {"dotc", Op::dot, "n", kHermitian},
    {"sdsdot", Op::sdsdot, "n"},
    {"nrm2", Op::nrm2, "n"},
    {"asum", Op::asum, "n"},
    {"sum", Op::sum, "n"},
    {"iamax", Op::iamax, "n"},
    {"iamin", Op::iamin, "n"},
    {"imax", Op::imax, "n"},
    {"imin", Op::imin, "n"},

    {"omatcopy", Op::omatcopy, "mna"},
    {"hadamard", Op::hadamard, "n"},
    {"im2col", Op::im2col, "mnk"},
    {"col2im", Op::col2im, "mnk"},
    {"convgemm", Op::convgemm, "mnk*"},
};

bool is_out_type(Operation operation, DType input, DType output) {
  const DType usual = usual_out_type(Routine{.operation = operation}, input);
  if (output == usual || finds_index(operation)) return output == usual;
  if (operation == Op::dot && input == DType::f32) return output == DType::f64;
  return (operation == Op::gemm || is_reduction(operation)) && output == accumulator_of(usual);
}

bool is_input_type(Operation operation, DType type) {
  if (is_integer(type)) return operation == Op::gemm && type == DType::i8;
  if (operation == Op::sdsdot) return type == DType::f32;
  if (operation == Op::rotm || operation == Op::rotmg) {
    return type == DType::f32 || type == DType::f64;
  }
  return operation != Op::rotg || type == accumulator_of(type);
}

}  // namespace

std::span<const Routine> all_routines() { return kRoutines; }

const Routine* routine_named(std::string_view name) {
  const Routine* found = std::ranges::find(kRoutines, name, &Routine::name);
  return found != std::end(kRoutines) ? found : nullptr;
}

const Routine& find_routine(std::string_view name) {
  if (const Routine* routine = routine_named(lowercase(name))) return *routine;
  std::string known;
  for (const Routine& routine : kRoutines) {
    known += fmt::format("{}{}", known.empty() ? "" : ", ", routine.name);
  }
  reject("'{}' is not a routine; use one of {}", printable(name), known);
}

const Routine& routine_of(const Problem& problem) {
  const Layout& matrix = problem.c.is_plain() ? problem.a : problem.c;
  const bool conjugates = (problem.operation == Op::dot || problem.operation == Op::ger) &&
                          problem.a.conjugated != problem.b.conjugated;
  const auto likeness = [&](const Routine& routine) {
    return std::tuple(routine.operation == problem.operation,
                      routine.structure == (conjugates ? kHermitian : matrix.structure),
                      routine.storage == matrix.storage());
  };
  return *std::ranges::max_element(kRoutines, {}, likeness);
}

void require_types(Operation operation, DType input, DType output) {
  const auto names_of = [](const auto& is_allowed) {
    std::string names;
    for (size_t i = 0; i < kDTypes.size(); ++i) {
      if (!is_allowed(static_cast<DType>(i))) continue;
      names += fmt::format("{}{}", names.empty() ? "" : " or ", kDTypes[i].name);
    }
    return names;
  };
  if (!is_input_type(operation, input)) {
    reject("the input is {}; it must be {}", name_of(input),
           names_of([&](DType type) { return is_input_type(operation, type); }));
  }
  if (!is_out_type(operation, input, output)) {
    reject("there is no result from {} to {}; the output must be {}", name_of(input),
           name_of(output),
           names_of([&](DType type) { return is_out_type(operation, input, type); }));
  }
}

DType usual_out_type(const Routine& routine, DType input) {
  if (finds_index(routine.operation)) return DType::i64;
  if (routine.operation == Op::nrm2 || routine.operation == Op::asum) return real_of(input);
  return routine.name == "dsdot" ? DType::f64 : usual_out_type(input);
}

}  // namespace temper::impl
