#pragma once

#include <clblast.h>
#include <clblast_half.h>

#include <complex>
#include <temper/temper.hpp>

// CLBlast's five element types.
namespace temper::clblast_face {

using Complex32 = std::complex<float>;
using Complex64 = std::complex<double>;

constexpr Type type_of(float /*tag*/) { return Type::f32; }
constexpr Type type_of(double /*tag*/) { return Type::f64; }
constexpr Type type_of(Complex32 /*tag*/) { return Type::c32; }
constexpr Type type_of(Complex64 /*tag*/) { return Type::c64; }
constexpr Type type_of(half /*tag*/) { return Type::f16; }

constexpr bool is_complex(Type type) { return type == Type::c32 || type == Type::c64; }

constexpr size_t size_of(Type type) {
  if (type == Type::f16) return 2;
  if (type == Type::f32) return 4;
  return type == Type::c64 ? 16 : 8;
}

inline Complex64 number(Complex64 value) { return value; }
inline Complex64 number(double value) { return value; }
inline Complex64 number(half value) { return HalfToFloat(value); }

}  // namespace temper::clblast_face

// These export a template for the types that their letters stand for.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a template.
#define EXPORT(...) template decltype(__VA_ARGS__) __VA_ARGS__
#define EXPORT_SD(routine) \
  EXPORT(routine<float>);  \
  EXPORT(routine<double>)
#define EXPORT_CZ(routine)    \
  EXPORT(routine<Complex32>); \
  EXPORT(routine<Complex64>)
#define EXPORT_SDH(routine) \
  EXPORT_SD(routine);       \
  EXPORT(routine<half>)
#define EXPORT_SDCZ(routine) \
  EXPORT_SD(routine);        \
  EXPORT_CZ(routine)
#define EXPORT_SDCZH(routine) \
  EXPORT_SDH(routine);        \
  EXPORT_CZ(routine)
// NOLINTEND(bugprone-macro-parentheses)
