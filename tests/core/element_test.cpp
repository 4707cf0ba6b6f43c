#include "core/element.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>

namespace temper::impl {
namespace {

uint16_t bits_of(DType type, double value) {
  uint16_t bits = 0;
  store_element(type, value, reinterpret_cast<std::byte*>(&bits));
  return bits;
}

double value_of(DType type, uint16_t bits) {
  return load_element(type, reinterpret_cast<const std::byte*>(&bits)).real();
}

TEST(Element, HalfMatchesTheStandardsLandmarks) {
  EXPECT_EQ(bits_of(DType::f16, 0), 0);
  EXPECT_EQ(bits_of(DType::f16, 1), 0x3c00);
  EXPECT_EQ(bits_of(DType::f16, -2), 0xc000);
  EXPECT_EQ(bits_of(DType::f16, 65504), 0x7bff);
  EXPECT_EQ(bits_of(DType::f16, 65520), 0x7c00);
  EXPECT_EQ(bits_of(DType::f16, 1e300), 0x7c00);
  EXPECT_EQ(bits_of(DType::f16, std::ldexp(1, -24)), 1);
}

TEST(Element, TiesRoundToEven) {
  EXPECT_EQ(rounded_to(DType::f16, 2049).real(), 2048);
  EXPECT_EQ(rounded_to(DType::f16, 2051).real(), 2052);
  EXPECT_EQ(rounded_to(DType::bf16, 257).real(), 256);
  EXPECT_EQ(rounded_to(DType::bf16, 259).real(), 260);
}

TEST(Element, EverySixteenBitPatternSurvivesARoundTrip) {
  for (uint32_t pattern = 0; pattern <= 0xffff; ++pattern) {
    const auto bits = static_cast<uint16_t>(pattern);
    const double as_float = std::bit_cast<float>(pattern << 16);
    ASSERT_EQ(std::isnan(value_of(DType::bf16, bits)), std::isnan(as_float));
    if (!std::isnan(as_float)) {
      ASSERT_EQ(value_of(DType::bf16, bits), as_float);
    }
    for (const DType type : {DType::f16, DType::bf16}) {
      if (std::isnan(value_of(type, bits))) continue;
      ASSERT_EQ(bits_of(type, value_of(type, bits)), bits);
    }
  }
}

}  // namespace
}  // namespace temper::impl
