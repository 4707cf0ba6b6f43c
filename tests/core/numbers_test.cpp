#include <gtest/gtest.h>

#include <vector>

#include "core/arithmetic.hpp"
#include "core/text.hpp"

namespace temper::impl {
namespace {

TEST(Numbers, ExactSumsAndProductsOverflowWhereTheCompilersDo) {
  std::vector<int64_t> values = {INT64_MIN};
  for (const int64_t size : {int64_t{1}, int64_t{3}, int64_t{1} << 31, int64_t{1} << 32,
                             int64_t{3'037'000'500}, int64_t{1} << 62, INT64_MAX}) {
    values.insert(values.end(), {size, size - 1, -size, 1 - size});
  }
  for (const int64_t a : values) {
    for (const int64_t b : values) {
      int64_t sum = 0, product = 0;
      const bool sum_fits = !__builtin_add_overflow(a, b, &sum);
      const bool product_fits = !__builtin_mul_overflow(a, b, &product);
      EXPECT_EQ(exact_sum(a, b), sum_fits ? std::optional(sum) : std::nullopt) << a << " " << b;
      EXPECT_EQ(exact_product(a, b), product_fits ? std::optional(product) : std::nullopt)
          << a << " " << b;
    }
  }
}

TEST(Numbers, ARealIsAllOfItsTextAndFinite) {
  EXPECT_EQ(parse_number<double>("-1.25e-3"), -1.25e-3);
  EXPECT_EQ(parse_number<double>(".5"), 0.5);
  EXPECT_EQ(parse_number<double>("010"), 10);
  for (const char* text :
       {"", " 1", "1 ", "+1", "1,5", "1e", "1-2", "0x10", "nan", "inf", "1e999"}) {
    EXPECT_EQ(parse_number<double>(text), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace temper::impl
