#include "verify/function_bounds.hpp"

#include "verify/sums.hpp"

namespace temper::impl {
namespace {

using Result = FunctionTraits::Result;

/// Those that change by no more than their arguments do, or as a product does.
bool is_tame(Function function) {
  using enum Function;
  return traits(function).result == Result::rounded || function <= imag || function == minimum ||
         function == maximum || function > where;
}

bool breaks_at_zero(Function function, int argument) {
  using enum Function;
  if (function == divide || function == pow) return argument == (function == divide ? 1 : 0);
  return function == log || function == sqrt || function == rsqrt || function == atan2;
}

/// How far the function moves as each part of each argument moves by its error.
double sensitivity(Formula node, const std::array<Bounded, 3>& arguments, Number value,
                   double slack) {
  const FunctionArguments centre = {arguments[0].value, arguments[1].value, arguments[2].value};
  double total = 0;
  for (int i = 0; i < traits(node->function).arity; ++i) {
    const double reach = arguments[i].error + slack * size_of(centre[i]);
    for (int part = 0; part < (node->on_complex ? 2 : 1) && reach > 0; ++part) {
      double most = 0;
      for (const double step : {-reach, reach}) {
        FunctionArguments moved = centre;
        moved[i] += part == 0 ? Number(step) : Number(0, step);
        const double change = size_of(value_of(node->function, node->on_complex, moved) - value);
        most = std::isnan(change) ? kUnknownError : std::max(most, change);
      }
      total += most;
    }
  }
  return total;
}

}  // namespace

Bounded bounded_function(Formula node, const std::array<Bounded, 3>& arguments, DType value_type) {
  const auto& [x, y, z] = arguments;
  const Function function = node->function;
  const Result result = traits(function).result;
  if (function == Function::where)
    return x.error > 0 ? Bounded{0, kUnknownError} : (x.value != 0.0 ? y : z);
  const Number value = value_of(function, node->on_complex, {x.value, y.value, z.value});
  if (!x.is_known() || !y.is_known()) return {0, kUnknownError};
  if (result == Result::truth) {
    const bool compares = function >= Function::less && function <= Function::not_equal;
    const auto is_doubtful = [](Number gap, double error) {
      return error > 0 && size_of(gap) <= 2 * error;
    };
    const bool may_flip = compares ? is_doubtful(x.value - y.value, x.error + y.error)
                                   : is_doubtful(x.value, x.error) || is_doubtful(y.value, y.error);
    return {value, may_flip ? kUnknownError : 0};
  }

  // Over a wide interval, a function may do more than its ends show.
  const auto is_wide = [&](int i) {
    const bool is_linear = function == Function::divide && i == 0;
    const double scale = breaks_at_zero(function, i) ? size_of(arguments[i].value) : 1;
    return !is_linear && arguments[i].error > 0.01 * scale;
  };
  const double size = size_of(value), roundoff = unit_roundoff(value_type);
  const double largest = is_integer(value_type) ? 0x1p52 : (needs_fp64(value_type) ? 1e300 : 1e37);
  if (!(size < largest) || (!is_tame(function) && (is_wide(0) || is_wide(1))))
    return {0, kUnknownError};

  // OpenCL lets some functions miss by 16 units in the last place, and flush what is subnormal.
  const bool is_approximate = result == Result::approximate;
  const bool has_floor = node->on_complex || function == Function::gelu;
  double error =
      1.1 * sensitivity(node, arguments, value, is_approximate && has_floor ? 8 * roundoff : 0) +
      x.error * y.error;
  if (result == Result::rounded) error += 4 * roundoff * (size + error);
  if (is_approximate) error += roundoff * (64 * size + (has_floor ? 16 : 0));
  if (function >= Function::silu && function <= Function::gelu_tanh)
    error += 16 * roundoff * size_of(x.value);
  if (result >= Result::rounded && roundoff > 0) error += 1 / largest;
  return {value, error};
}

}  // namespace temper::impl
