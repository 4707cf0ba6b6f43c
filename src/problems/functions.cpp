#include "problems/functions.hpp"

#include <cmath>
#include <numbers>

namespace temper::impl {
namespace {

using enum FunctionTraits::Result;

double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

double gelu_tanh(double x) {
  return x * sigmoid(2 * std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x));
}

#define ON(Type, value)                                                                   \
  []([[maybe_unused]] Type x, [[maybe_unused]] Type y, [[maybe_unused]] Type z) -> Type { \
    return value;                                                                         \
  }
#define REAL(value) ON(double, value), nullptr
#define ANY(value) ON(double, value), ON(Number, value)

// clang-format off
constexpr auto kFunctions = std::to_array<FunctionTraits>({
    {"negative",      1, exact,       ANY(-x)},
    {"abs",           1, rounded,     ANY(std::abs(x))},
    {"conj",          1, exact,       ON(double, x), ON(Number, std::conj(x))},
    {"real",          1, exact,       ANY(std::real(x))},
    {"imag",          1, exact,       ANY(std::imag(x))},
    {"floor",         1, exact,       REAL(std::floor(x))},
    {"ceil",          1, exact,       REAL(std::ceil(x))},
    {"exp",           1, approximate, ANY(std::exp(x))},
    {"expm1",         1, approximate, REAL(std::expm1(x))},
    {"log",           1, approximate, ANY(std::log(x))},
    {"log1p",         1, approximate, REAL(std::log1p(x))},
    {"sqrt",          1, approximate, ANY(std::sqrt(x))},
    {"rsqrt",         1, approximate, ANY(1.0 / std::sqrt(x))},
    {"sin",           1, approximate, ANY(std::sin(x))},
    {"cos",           1, approximate, ANY(std::cos(x))},
    {"tan",           1, approximate, ANY(std::tan(x))},
    {"asin",          1, approximate, REAL(std::asin(x))},
    {"acos",          1, approximate, REAL(std::acos(x))},
    {"atan",          1, approximate, REAL(std::atan(x))},
    {"sinh",          1, approximate, ANY(std::sinh(x))},
    {"cosh",          1, approximate, ANY(std::cosh(x))},
    {"tanh",          1, approximate, ANY(std::tanh(x))},
    {"erf",           1, approximate, REAL(std::erf(x))},
    {"sigmoid",       1, approximate, REAL(sigmoid(x))},
    {"silu",          1, approximate, REAL(x * sigmoid(x))},
    {"gelu",          1, approximate, REAL(x * std::erfc(-x / std::numbers::sqrt2) / 2)},
    {"gelu_tanh",     1, approximate, REAL(gelu_tanh(x))},
    {"is_nan",        1, truth,       ANY(std::isnan(std::real(x)) || std::isnan(std::imag(x)))},
    {"logical_not",   1, truth,       REAL(x == 0.0)},
    {"add",           2, rounded,     ANY(x + y)},
    {"subtract",      2, rounded,     ANY(x - y)},
    {"multiply",      2, rounded,     ANY(x * y)},
    {"divide",        2, approximate, ANY(x / y)},
    {"pow",           2, approximate, ANY(y == 0.0 ? 1.0 : std::pow(x, y))},
    {"atan2",         2, approximate, REAL(std::atan2(x, y))},
    {"minimum",       2, exact,       REAL(x < y || std::isnan(x) ? x : y)},
    {"maximum",       2, exact,       REAL(x > y || std::isnan(x) ? x : y)},
    {"less",          2, truth,       REAL(x < y)},
    {"less_equal",    2, truth,       REAL(x <= y)},
    {"equal",         2, truth,       ANY(x == y)},
    {"not_equal",     2, truth,       ANY(x != y)},
    {"logical_and",   2, truth,       REAL(x != 0.0 && y != 0.0)},
    {"logical_or",    2, truth,       REAL(x != 0.0 || y != 0.0)},
    {"where",         3, exact,       ANY(x != 0.0 ? y : z)},
    {"from_parts",    2, exact,       nullptr, ON(Number, Number(x.real(), y.real()))},
    {"round_to_f16",  1, exact,       REAL(rounded_to(DType::f16, x).real())},
    {"round_to_bf16", 1, exact,       REAL(rounded_to(DType::bf16, x).real())},
    {"round_to_e4m3", 1, exact,       REAL(rounded_to(DType::e4m3, x).real())},
    {"round_to_e5m2", 1, exact,       REAL(rounded_to(DType::e5m2, x).real())},
    {"round_to_f32",  1, exact,       ON(double, static_cast<float>(x)), ON(Number, rounded_to(DType::c32, x))},
});
// clang-format on
static_assert(kFunctions.size() == static_cast<size_t>(Function::round_to_f32) + 1);

}  // namespace

const FunctionTraits& traits(Function function) {
  return kFunctions[static_cast<size_t>(function)];
}

Number value_of(Function function, bool on_complex, const FunctionArguments& arguments) {
  const auto& [x, y, z] = arguments;
  return on_complex ? traits(function).on_complex(x, y, z)
                    : traits(function).on_reals(x.real(), y.real(), z.real());
}

}  // namespace temper::impl
