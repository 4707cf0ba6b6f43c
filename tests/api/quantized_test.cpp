#include <temper/expression.hpp>

#include "api/fixture.hpp"

namespace temper::testing {
namespace {

using ::testing::ElementsAre;

constexpr int64_t kHeader = 6;

/// After a header, two rows of q4_0, whose scales are 0.5 and 2. Their first 16 values are 1 and -8
/// times that, and the others 2 and 7.
std::vector<int8_t> file_of_blocks() {
  std::vector<int8_t> bytes(kHeader);
  for (const auto& [scale, codes] : {std::pair{0x38, 0xa9}, {0x40, 0xf0}}) {
    bytes.insert(bytes.end(), {0, static_cast<int8_t>(scale)});
    bytes.insert(bytes.end(), 16, static_cast<int8_t>(codes));
  }
  return bytes;
}

class Quantized : public ::testing::Test {
 protected:
  Queue& queue = shared_queue();
  Buffer file{queue, file_of_blocks()}, ones{queue, std::vector<float>(32, 1)};
  Buffer y{queue, std::vector<float>{1, 1}};
  View weights = quantized(file, Type::q4_0, 2, 32, kHeader), x = vector_of(ones, 32);
};

TEST_F(Quantized, BlocksAreReadWhereTheyLieInAFile) {
  gemm(queue, 1, weights, x, 1, vector_of(y, 2));
  EXPECT_THAT(contents(queue, y), ElementsAre(25, -31));
  gemm(queue, 2, transposed(x), transposed(weights), 0, transposed(vector_of(y, 2)));
  EXPECT_THAT(contents(queue, y), ElementsAre(48, -64));
}

TEST_F(Quantized, ExpressionsTakeBlocksAndScales) {
  assign(queue, vector_of(y, 2), maximum(matmul(weights, x), 0));
  EXPECT_THAT(contents(queue, y), ElementsAre(24, 0));
  const Buffer codes(queue, std::vector<int8_t>(64, 3)), scales(queue, std::vector<float>{1, -2});
  assign(queue, vector_of(y, 2), matmul(scaled(row_major(codes, 2, 32), vector_of(scales, 2)), x));
  EXPECT_THAT(contents(queue, y), ElementsAre(96, -192));
}

TEST_F(Quantized, BlocksThatCannotBeReadAreRefused) {
  const auto is_refused = [&](const View& a, std::string_view words) {
    return throws(TEMPER_INVALID_ARGUMENT, words,
                  [&] { gemm(queue, 1, a, x, 0, vector_of(y, 2)); }) &&
           throws(TEMPER_INVALID_ARGUMENT, "",
                  [&] { assign(queue, vector_of(y, 2), matmul(a, x)); });
  };
  View ragged = weights;
  ragged.cols = 31;
  EXPECT_TRUE(is_refused(ragged, "no whole number"));
  EXPECT_TRUE(is_refused(quantized(file, Type::q4_0, 2, 32, kHeader + 2), "needs 44 bytes"));
  EXPECT_TRUE(is_refused(quantized(file, Type::q4_0, 2, 32, kHeader - 1), "even byte"));
  EXPECT_TRUE(is_refused(transposed(weights), "along k"));
  EXPECT_TRUE(throws(TEMPER_INVALID_ARGUMENT, "no whole number",
                     [&] { quantized(file, Type::q4_k, 2, 32); }));
  EXPECT_TRUE(throws(TEMPER_INVALID_ARGUMENT, "q4_0",
                     [&] { gemv(queue, 1, weights, x, 0, vector_of(y, 2)); }));
  EXPECT_THAT(contents(queue, y), ElementsAre(1, 1));
}

}  // namespace
}  // namespace temper::testing
