#include "routines.hpp"

#include <nanobind/stl/array.h>

#include <temper/lapack.hpp>
#include <unordered_map>

#include "call.hpp"
#include "number.hpp"

namespace temper::python {
namespace {

enum class Kind { array, scalar, window, option, sum, magnitude, index, info };

struct Parameter {
  std::string_view name;
  Kind kind = Kind::array;  ///< The last four are results, which are allocated if left out.
  Role role = Role::number;
  Access access = Access::read;
};

/// An argument on its way to a routine, which takes it as whichever of these it needs.
struct Argument {
  const Operand* operand = nullptr;
  View view;
  std::complex<double> value;
  Window window;
  int option = 0;

  operator const View&() const { return view; }
  operator const Window&() const { return window; }
  operator Trans() const { return static_cast<Trans>(option); }
  operator Side() const { return static_cast<Side>(option); }
  operator Scalar() const { return operand != nullptr ? Scalar::on_device(view) : Scalar(value); }
};

using Arguments = std::array<Argument, 5>;

struct Routine {
  void (*call)(Queue&, const Arguments&, const Options&);
  std::vector<Parameter> parameters;
};

template <auto kFunction, typename... Parameters>
Routine routine(Parameters... parameters) {
  const auto call = [](Queue& queue, const Arguments& arguments, const Options& options) {
    [&]<size_t... kIndices>(std::index_sequence<kIndices...>) {
      kFunction(queue, arguments[kIndices]..., options);
    }
    (std::index_sequence_for<Parameters...>());
  };
  return {call, {parameters...}};
}

Parameter scalar(std::string_view name) { return {name, Kind::scalar}; }

template <Role kRole>
Parameter array(std::string_view name, Access access = Access::read) {
  return {name, Kind::array, kRole, access};
}

std::unordered_map<std::string_view, Routine> all_routines() {
  using enum Access;
  using enum Role;
  const Parameter alpha = scalar("alpha");
  const Parameter beta = scalar("beta");
  const Parameter window = {"window", Kind::window};
  const Parameter total = {"result", Kind::sum, number, overwrite};
  const Parameter magnitude = {"result", Kind::magnitude, number, overwrite};
  const Parameter index = {"index", Kind::index, number, overwrite};
  const Parameter x = array<vector>("x");
  const Parameter y = array<vector>("y");
  const Parameter a = array<matrix>("a");
  const Parameter b = array<matrix>("b");
  const Parameter new_x = array<vector>("x", update);
  const Parameter new_y = array<vector>("y", update);
  const Parameter new_a = array<matrix>("a", update);
  const Parameter new_b = array<matrix>("b", update);
  const Parameter new_c = array<matrix>("c", update);
  const Parameter option = {"option", Kind::option};
  const Parameter info = {"info", Kind::info, number, overwrite};
  const Parameter sides = array<vector_or_matrix>("b", update);
  const Parameter tau = array<vector>("tau");
  const Parameter new_pivots = array<vector>("pivots", overwrite);
  return {
      {"rotg", routine<rotg>(array<number>("a", update), array<number>("b", update),
                             array<number>("c", update), array<number>("s", update))},
      {"rotmg", routine<rotmg>(array<number>("d1", update), array<number>("d2", update),
                               array<number>("x1", update), array<number>("y1"),
                               array<vector>("parameters", update))},
      {"rot", routine<rot>(new_x, new_y, scalar("c"), scalar("s"))},
      {"rotm", routine<rotm>(new_x, new_y, array<vector>("parameters"))},
      {"swap", routine<swap>(new_x, new_y)},
      {"scal", routine<scal>(alpha, new_x)},
      {"copy", routine<copy>(x, array<vector>("y", overwrite))},
      {"axpy", routine<axpy>(alpha, x, new_y)},
      {"dot", routine<dot>(x, y, total)},
      {"sdsdot", routine<sdsdot>(scalar("addend"), x, y, total)},
      {"nrm2", routine<nrm2>(x, magnitude)},
      {"asum", routine<asum>(x, magnitude)},
      {"sum", routine<sum>(x, total)},
      {"iamax", routine<iamax>(x, index)},
      {"iamin", routine<iamin>(x, index)},
      {"imax", routine<imax>(x, index)},
      {"imin", routine<imin>(x, index)},

      {"gemv", routine<gemv>(alpha, a, x, beta, new_y)},
      {"symv", routine<symv>(alpha, a, x, beta, new_y)},
      {"trmv", routine<trmv>(a, new_x)},
      {"trsv", routine<trsv>(a, new_x)},
      {"ger", routine<ger>(alpha, x, y, new_a)},
      {"syr", routine<syr>(alpha, x, new_a)},
      {"syr2", routine<syr2>(alpha, x, y, new_a)},

      {"gemm", routine<gemm>(alpha, a, b, beta, new_c)},
      {"gemmt", routine<gemmt>(alpha, a, b, beta, new_c)},
      {"symm", routine<symm>(alpha, a, b, beta, new_c)},
      {"syrk", routine<syrk>(alpha, a, beta, new_c)},
      {"syr2k", routine<syr2k>(alpha, a, b, beta, new_c)},
      {"trmm", routine<trmm>(alpha, a, new_b)},
      {"trsm", routine<trsm>(alpha, a, new_b)},

      {"omatcopy", routine<omatcopy>(alpha, a, array<matrix>("b", overwrite))},
      {"hadamard",
       routine<hadamard>(alpha, array<vector_or_matrix>("x"), array<vector_or_matrix>("y"), beta,
                         array<vector_or_matrix>("z", update))},
      {"im2col", routine<im2col>(window, array<matrix>("image"), array<matrix>("patches", update))},
      {"col2im", routine<col2im>(window, array<matrix>("patches"), array<matrix>("image", update))},
      {"convgemm", routine<convgemm>(window, array<matrix>("images"), array<matrix>("kernels"),
                                     array<matrix>("result", update))},

      {"getrf", routine<getrf>(new_a, new_pivots, info)},
      {"getrs", routine<getrs>(option, a, array<vector>("pivots"), sides)},
      {"gesv", routine<gesv>(new_a, new_pivots, sides, info)},
      {"potrf", routine<potrf>(new_a, info)},
      {"potrs", routine<potrs>(a, sides)},
      {"posv", routine<posv>(new_a, sides, info)},
      {"geqrf", routine<geqrf>(new_a, array<vector>("tau", overwrite))},
      {"orgqr", routine<orgqr>(new_a, tau)},
      {"ormqr", routine<ormqr>(option, option, a, tau, array<vector_or_matrix>("c", update))},
  };
}

Window window_of(nb::handle window) {
  if (!nb::hasattr(window, "dilation")) {
    reject_type("window is a {}; it must be a temper.Window", class_name_of(window));
  }
  const auto pair = [&](const char* name) {
    return member_of<std::array<int64_t, 2>>(window, name, "a pair of integers");
  };
  return {pair("image"),  pair("kernel"),   pair("padding"),
          pair("stride"), pair("dilation"), member_of<bool>(window, "flipped", "a bool")};
}

bool is_array(nb::handle given) {
  return nb::isinstance<FormedArray>(given) || library_of(given) != nullptr;
}

std::complex<double> number_of(nb::handle given, std::string_view name) {
  const std::complex<double> number = complex_of(given);
  if (PyErr_Occurred() == nullptr) return number;
  const nb::python_error cause;
  if (cause.matches(PyExc_OverflowError)) reject_value("{} is too large for a float", name);
  reject_type("{} is a {}; it must be a number, or an array", name, class_name_of(given));
}

Type type_of_result(Kind kind, Type input) {
  if (kind == Kind::index) return Type::i64;
  if (kind == Kind::magnitude && input == Type::c32) return Type::f32;
  if (kind == Kind::magnitude && input == Type::c64) return Type::f64;
  return input;
}

nb::object run(const Routine& routine, const nb::tuple& given, ArrayCall& call) {
  const std::vector<Parameter>& parameters = routine.parameters;
  Arguments arguments = {};
  for (size_t i = 0; i < parameters.size(); ++i) {
    const auto& [name, kind, role, access] = parameters[i];
    const nb::handle value = given[i];
    if (kind == Kind::window) {
      arguments[i].window = window_of(value);
    } else if (kind == Kind::option) {
      arguments[i].option = nb::cast<int>(value);
    } else if (kind == Kind::info && value.is_none()) {
      Shape batch = arguments[0].operand->array.shape();
      batch.resize(std::max<size_t>(batch.size(), 2) - 2);
      arguments[i].operand = &call.add_new(name, batch, Type::i32);
    } else if (kind == Kind::scalar && !is_array(value)) {
      arguments[i].value = number_of(value, name);
    } else if (kind >= Kind::sum && value.is_none()) {
      const Type input = arguments[i - 1].operand->array.type;
      arguments[i].operand = &call.add_new(name, {}, type_of_result(kind, input));
    } else {
      arguments[i].operand = &call.add(name, value, access);
    }
  }

  call.run([&](Queue& queue, const Options& options) {
    for (size_t i = 0; i < parameters.size(); ++i) {
      Argument& argument = arguments[i];
      if (argument.operand == nullptr) continue;
      argument.view = argument.operand->view_as(parameters[i].role);
    }
    routine.call(queue, arguments, options);
  });

  const size_t last = parameters.size() - 1;
  if (parameters[last].kind < Kind::sum) return nb::none();
  return call.present(*arguments[last].operand, given[last]);
}

}  // namespace

nb::object run_routine(std::string_view name, const nb::tuple& arguments, nb::handle math_mode,
                       nb::handle device) {
  static const auto& routines = *new auto(all_routines());
  const Routine& routine = routines.at(name);
  return as_routine(name, [&] {
    if (arguments.size() != routine.parameters.size()) {
      reject_type("it takes {} arguments", routine.parameters.size());
    }
    ArrayCall call(math_mode, device);
    return run(routine, arguments, call);
  });
}

}  // namespace temper::python
