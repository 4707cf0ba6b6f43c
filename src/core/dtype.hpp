#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace temper::impl {

enum class DType : uint8_t {
  f16,
  bf16,
  f32,
  f64,
  c32,
  c64,
  i8,
  i32,
  i64,
  e4m3,
  e5m2,
  q8_0,
  q4_0,
  q4_k,
  mxfp4
};

struct DTypeTraits {
  std::string_view name;
  int64_t bytes;
  DType accumulator;  ///< Sums, alpha and beta have this type.
  int precision;      ///< Significant bits; rounding errs by at most 2^-precision. 0 for integers.
  /// ggml's formats have blocks of several values. Their offsets and strides count bytes.
  int64_t block_values = 1, block_bytes = bytes;
};

inline constexpr std::array<DTypeTraits, 15> kDTypes = {{
    {"f16", 2, DType::f32, 11},
    {"bf16", 2, DType::f32, 8},
    {"f32", 4, DType::f32, 24},
    {"f64", 8, DType::f64, 53},
    {"c32", 8, DType::c32, 24},
    {"c64", 16, DType::c64, 53},
    {"i8", 1, DType::i32, 0},
    {"i32", 4, DType::i32, 0},
    {"i64", 8, DType::i64, 0},
    {"e4m3", 1, DType::f32, 4},
    {"e5m2", 1, DType::f32, 3},
    {"q8_0", 1, DType::f32, 24, 32, 34},
    {"q4_0", 1, DType::f32, 24, 32, 18},
    {"q4_k", 1, DType::f32, 24, 256, 144},
    {"mxfp4", 1, DType::f32, 24, 32, 17},
}};

constexpr const DTypeTraits& traits(DType type) { return kDTypes[static_cast<size_t>(type)]; }
constexpr std::string_view name_of(DType type) { return traits(type).name; }
constexpr int64_t size_of(DType type) { return traits(type).bytes; }
constexpr DType accumulator_of(DType type) { return traits(type).accumulator; }
constexpr bool is_complex(DType type) { return type == DType::c32 || type == DType::c64; }
/// f16 or bf16, to which only a final result may be rounded.
constexpr bool is_narrow(DType type) { return type == DType::f16 || type == DType::bf16; }
constexpr bool is_fp8(DType type) { return type == DType::e4m3 || type == DType::e5m2; }
constexpr bool has_blocks(DType type) { return traits(type).block_values > 1; }
/// Products decode such a factor as they read it.
constexpr bool is_quantized(DType type) { return is_fp8(type) || has_blocks(type); }
/// f16, bf16 or f32: what a quantised factor may meet, and what their product may be.
constexpr bool is_activation(DType type) { return is_narrow(type) || type == DType::f32; }
constexpr bool is_integer(DType type) { return traits(type).precision == 0; }
constexpr bool needs_fp64(DType type) { return type == DType::f64 || type == DType::c64; }

/// The type of an element's real part.
constexpr DType real_of(DType type) {
  if (type == DType::c64) return DType::f64;
  return type == DType::c32 ? DType::f32 : type;
}

/// The type of a product where the caller names none.
constexpr DType usual_out_type(DType type) {
  if (is_quantized(type)) return DType::bf16;
  return type == DType::i8 ? DType::i32 : type;
}

/// Ignores case and surrounding spaces. Rejects an unknown name, listing the known ones.
DType parse_dtype(std::string_view name);

/// How an f32 product may be computed.
enum class MathMode : uint8_t {
  standard,  ///< In the type's own precision. Spelled "default".
  tf32,      ///< Inputs may be rounded to 11 significant bits.
  split,     ///< May be built from several products of lower precision.
};

std::string_view name_of(MathMode mode);
MathMode parse_math_mode(std::string_view name);

}  // namespace temper::impl
