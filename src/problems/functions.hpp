#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "core/element.hpp"

// The element-wise functions of fused expressions.
namespace temper::impl {

/// Up to `where`, in the order of temper_operation.
// clang-format off
enum class Function : uint8_t {
  negative, abs, conj, real, imag, floor, ceil, exp, expm1, log, log1p, sqrt, rsqrt,
  sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, erf, sigmoid, silu, gelu, gelu_tanh,
  is_nan, logical_not,
  add, subtract, multiply, divide, pow, atan2, minimum, maximum,
  less, less_equal, equal, not_equal, logical_and, logical_or,
  where,
  from_parts, round_to_f16, round_to_bf16, round_to_e4m3, round_to_e5m2, round_to_f32,
};
// clang-format on

using FunctionArguments = std::array<Number, 3>;

struct FunctionTraits {
  /// What its result is, which also says how far it may err.
  enum class Result : uint8_t {
    truth,        ///< 1 or 0.
    exact,        ///< Of the arguments' type, which may be an integer.
    rounded,      ///< The same, but rounded once.
    approximate,  ///< Always of a floating-point type, and within some units in its last place.
  };

  /// Kernels have it as real_NAME and complex_NAME, in kernels/common/functions.h.
  std::string_view name;
  int arity;
  Result result;
  double (*on_reals)(double, double, double);
  Number (*on_complex)(Number, Number, Number);  ///< Null if it takes no complex numbers.
};

const FunctionTraits& traits(Function function);

/// On the host. Unless `on_complex`, it sees only the real parts.
Number value_of(Function function, bool on_complex, const FunctionArguments& arguments);

}  // namespace temper::impl
