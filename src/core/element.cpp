#include "core/element.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <stdexcept>

namespace temper::impl {
namespace {

/// A floating-point format for which C++20 has no type.
struct SmallFloat {
  int fraction_bits;
  int min_exponent;
  int sign_bit = 0x8000;
  bool has_infinity = true;  ///< Or else only the highest bits are NaN, and what overflows is that.

  int not_a_number() const { return sign_bit - 1; }
  int infinity() const {
    return has_infinity ? not_a_number() >> fraction_bits << fraction_bits : not_a_number();
  }

  uint16_t encode(double value) const {
    const int sign = std::signbit(value) ? sign_bit : 0;
    if (std::isnan(value)) return static_cast<uint16_t>(sign | not_a_number());
    if (std::isinf(value)) return static_cast<uint16_t>(sign | infinity());
    const int exponent = std::max(std::ilogb(value), min_exponent);
    // The significand's leading one, and any carry from rounding, add into the exponent field.
    const auto significand =
        static_cast<int>(std::nearbyint(std::ldexp(std::abs(value), fraction_bits - exponent)));
    const int magnitude = ((exponent - min_exponent) << fraction_bits) + significand;
    return static_cast<uint16_t>(sign | std::min(magnitude, infinity()));
  }

  double decode(uint16_t bits) const {
    const double sign = (bits & sign_bit) != 0 ? -1 : 1;
    const int magnitude = bits & not_a_number();
    if (magnitude > infinity() || magnitude == not_a_number())
      return std::numeric_limits<double>::quiet_NaN();
    if (magnitude == infinity()) return sign * std::numeric_limits<double>::infinity();
    const int steps = std::max((magnitude >> fraction_bits) - 1, 0);
    const int significand = magnitude - (steps << fraction_bits);
    return sign * std::ldexp(significand, steps + min_exponent - fraction_bits);
  }
};

constexpr SmallFloat kHalf = {.fraction_bits = 10, .min_exponent = -14};
constexpr SmallFloat kBrainFloat = {.fraction_bits = 7, .min_exponent = -126};
constexpr SmallFloat kE4m3 = {
    .fraction_bits = 3, .min_exponent = -6, .sign_bit = 0x80, .has_infinity = false};
constexpr SmallFloat kE5m2 = {.fraction_bits = 2, .min_exponent = -14, .sign_bit = 0x80};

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
    case DType::e4m3: return store(static_cast<uint8_t>(kE4m3.encode(value.real())), element);
    case DType::e5m2: return store(static_cast<uint8_t>(kE5m2.encode(value.real())), element);
    default: throw std::logic_error("a block's values cannot be stored one by one");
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
    case DType::e4m3: return kE4m3.decode(load<uint8_t>(element));
    case DType::e5m2: return kE5m2.decode(load<uint8_t>(element));
    default: throw std::logic_error("a block's values cannot be loaded one by one");
  }
}

Number rounded_to(DType type, Number value) {
  std::array<std::byte, sizeof(Number)> element;
  store_element(type, value, element.data());
  return load_element(type, element.data());
}

}  // namespace temper::impl
