#include "routines/example.hpp"

#include "support/checks.hpp"

namespace temper::testing {
namespace {

using namespace impl;

TEST(Problems, RejectNegativeSizesAndOnesThatOverflow) {
  EXPECT_TRUE(rejects("negative", [] { problem_of({.m = 1, .n = -1, .k = 1}); }));
  EXPECT_TRUE(rejects("overflows", [] { problem_of({.m = INT32_MAX, .n = 1, .k = INT32_MAX}); }));
}

TEST(Problems, AccessesAreAsWideAsStartLengthAndStrideAllAllow) {
  const auto access = [](int64_t rows, int64_t row_stride, int64_t col_stride, int64_t alignment) {
    const Operand operand = {{rows, 8, row_stride, col_stride}, alignment};
    EXPECT_EQ(access_bytes(transposed(operand)), access_bytes(operand));
    return access_bytes(operand);
  };
  EXPECT_EQ(access(8, 1, 8, 16), 16);
  EXPECT_EQ(access(8, 1, -8, 16), 16);
  EXPECT_EQ(access(8, 1, 8, 8), 8);
  EXPECT_EQ(access(6, 1, 8, 16), 8);
  EXPECT_EQ(access(8, 1, 9, 16), 4);
  EXPECT_EQ(access(8, -1, 8, 16), 4);
  EXPECT_EQ(access(8, 2, 16, 16), 4);
}

TEST(Problems, NamesAreReadAsPeopleTypeThem) {
  EXPECT_EQ(parse_dtype(" BF16\r"), DType::bf16);
  EXPECT_EQ(parse_transpose("t "), Transpose::transpose);
  EXPECT_TRUE(rejects("f32", [] { parse_dtype("float"); }));
  EXPECT_TRUE(rejects("use N, T or C", [] { parse_transpose("H"); }));
}

}  // namespace
}  // namespace temper::testing
