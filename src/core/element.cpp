#include "core/element.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace temper::impl {
namespace {

/// A 16-bit floating-point format. C++20 has no type for either of ours.
struct Format16 {
  int fraction_bits;
  int min_exponent;

  int infinity() const { return 0x7fff >> fraction_bits << fraction_bits; }

  uint16_t encode(double value) const {
    const int sign = std::signbit(value) ? 0x8000 : 0;
    if (std::isnan(value)) return static_cast<uint16_t>(sign | 0x7fff);
    if (std::isinf(value)) return static_cast<uint16_t>(sign | infinity());
    const int exponent = std::max(std::ilogb(value), min_exponent);
    // The significand's leading one, and any carry from rounding, add into the exponent field.
    const auto significand =
        static_cast<int>(std::nearbyint(std::ldexp(std::abs(value), fraction_bits - exponent)));
    const int magnitude = ((exponent - min_exponent) << fraction_bits) + significand;
    return static_cast<uint16_t>(sign | std::min(magnitude, infinity()));
  }

  double decode(uint16_t bits) const {
    const double sign = (bits & 0x8000) != 0 ? -1 : 1;
    const int magnitude = bits & 0x7fff;
    if (magnitude > infinity()) return std::numeric_limits<double>::quiet_NaN();
    if (magnitude == infinity()) return sign * std::numeric_limits<double>::infinity();
    const int steps = std::max((magnitude >> fraction_bits) - 1, 0);
    const int significand = magnitude - (steps << fraction_bits);
    return sign * std::ldexp(significand, steps + min_exponent - fraction_bits);
  }
};

constexpr Format16 kHalf = {.fraction_bits = 10, .min_exponent = -14};
constexpr Format16 kBrainFloat = {.fraction_bits = 7, .min_exponent = -126};

template <typename T>
void store(T value, std::byte* element) {
  std::memcpy(element, &value, sizeof value);
}

template <typename T>
T load(const std::byte* element) {
  T value;
  std::memcpy(static_cast<void*>(&value), element, sizeof value);
  return value;
}

}  // namespace

void store_element(DType type, Number value, std::byte* element) {
  switch (type) {
    case DType::f16: return store(kHalf.encode(value.real()), element);
    case DType::bf16: return store(kBrainFloat.encode(value.real()), element);
    case DType::f32: return store(static_cast<float>(value.real()), element);
    case DType::f64: return store(value.real(), element);
    case DType::c32: return store(std::complex<float>(value), element);
    case DType::c64: return store(value, element);
    case DType::i8: return store(static_cast<int8_t>(std::llrint(value.real())), element);
    case DType::i32: return store(static_cast<int32_t>(std::llrint(value.real())), element);
    case DType::i64: return store(static_cast<int64_t>(std::llrint(value.real())), element);
  }
}

Number load_element(DType type, const std::byte* element) {
  switch (type) {
    case DType::f16: return kHalf.decode(load<uint16_t>(element));
    case DType::bf16: return kBrainFloat.decode(load<uint16_t>(element));
    case DType::f32: return load<float>(element);
    case DType::f64: return load<double>(element);
    case DType::c32: return load<std::complex<float>>(element);
    case DType::c64: return load<Number>(element);
    case DType::i8: return load<int8_t>(element);
    case DType::i32: return load<int32_t>(element);
    case DType::i64: return static_cast<double>(load<int64_t>(element));
  }
  return {};
}

Number rounded_to(DType type, Number value) {
  std::array<std::byte, sizeof(Number)> element;
  store_element(type, value, element.data());
  return load_element(type, element.data());
}

}  // namespace temper::impl
