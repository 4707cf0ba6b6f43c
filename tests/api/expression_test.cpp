#include <cmath>
#include <numeric>
#include <temper/expression.hpp>

#include "api/fixture.hpp"

extern "C" temper_status clip_in_c(temper_queue* queue, temper_buffer* x, int64_t n, double low);

namespace temper::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::FloatNear;
using ::testing::HasSubstr;
using ::testing::Pointwise;

class Expressions : public ::testing::Test {
 protected:
  std::vector<float> values_of(const Buffer& buffer) { return contents(queue, buffer); }

  /// Evaluates a + b into c, after `spoil` has changed the data.
  void evaluate_spoiled(const std::function<void(temper_expression&, temper_node*)>& spoil) {
    Assignments assignments = {{square(c), square(a) + square(b)}};
    temper_expression expression = assignments.handle();
    std::vector<temper_node> nodes(expression.nodes, expression.nodes + expression.node_count);
    expression.nodes = nodes.data();
    spoil(expression, nodes.data());
    detail::call(temper_evaluate, {}, queue.handle(), &expression);
  }

  Queue& queue = shared_queue();
  Buffer a{queue, kA};
  Buffer b{queue, kB};
  Buffer c{queue, kC};
};

TEST_F(Expressions, AreDataInC) {
  ASSERT_EQ(clip_in_c(queue.handle(), a.handle(), 4, 2.5), TEMPER_SUCCESS) << temper_last_error();
  EXPECT_THAT(values_of(a), ElementsAre(2.5, 2.5, 3, 4));
}

TEST_F(Expressions, AProductWithBiasAndReluIsOneKernel) {
  const Expression layer = maximum(matmul(square(a), square(b)) - 4 * column_of(square(b), 1), 0);
  assign(queue, square(c), layer);
  EXPECT_THAT(values_of(c), ElementsAre(0, 2, 3, 14));
  const std::string lines = explain(queue, {{square(c), layer}});
  EXPECT_EQ(std::ranges::count(lines, '\n'), 1);
  EXPECT_THAT(lines, HasSubstr("| gemm"));
}

TEST_F(Expressions, ARowsFoldGivesAColumn) {
  const Expression shares = exp(square(a) - max(square(a), Along::rows));
  assign(queue, square(c), shares / sum(shares, Along::rows));
  const float low = 1 / (1 + std::exp(2.0F));
  EXPECT_THAT(values_of(c), Pointwise(FloatNear(1e-6F), {low, low, 1 - low, 1 - low}));
}

TEST_F(Expressions, OutputsComeOfWhatTheInputsHeldBefore) {
  assign(queue, {{square(a), transposed(square(b))},
                 {square(b), where(square(a) > 2, square(a), -square(b))}});
  EXPECT_THAT(values_of(a), ElementsAre(5, 7, 6, 8));
  EXPECT_THAT(values_of(b), ElementsAre(-5, -6, 3, 4));
}

TEST_F(Expressions, BlocksRowsAndDiagonalsAreViews) {
  const Buffer buffer(queue, std::vector<float>(12));
  const View matrix = row_major(buffer, 3, 4);
  assign(queue, block_of(matrix, 1, 2, 2, 2), square(a));
  assign(queue, row_of(matrix, 0), 9);
  assign(queue, diagonal_of(matrix, -1), 7);
  EXPECT_THAT(values_of(buffer), ElementsAre(9, 9, 9, 9, 7, 0, 1, 3, 0, 7, 2, 4));
  EXPECT_EQ(diagonal_of(matrix, 2).rows, 2);
  EXPECT_TRUE(throws(TEMPER_INVALID_ARGUMENT, "within the 3x4", [&] { row_of(matrix, 3); }));
  EXPECT_TRUE(throws(TEMPER_INVALID_ARGUMENT, "within the 3x4", [&] { diagonal_of(matrix, 5); }));
}

TEST_F(Expressions, StridedCopiesLeaveTheGapsOnBothSides) {
  std::array<float, 6> host{};
  std::iota(host.begin(), host.end(), 10.0F);
  write(queue, row_of(square(c), 1), HostMatrix<const float>{&host[5], 1, -3});
  EXPECT_THAT(values_of(c), ElementsAre(-1, 15, -1, 12));
  read(queue, square(a), HostMatrix<float>{host.data(), 3, 1});
  EXPECT_THAT(host, ElementsAre(1, 3, 12, 2, 4, 15));
  double wide = 0;
  EXPECT_TRUE(throws(TEMPER_INVALID_ARGUMENT, "element type", [&] {
    read(queue, element_of(a), HostMatrix<double>{&wide, 1, 1});
  }));
}

TEST_F(Expressions, AMistakeIsNamedAndChangesNothing) {
  const auto refuses = [&](std::string_view words, const Assignments& assignments) {
    return throws(TEMPER_INVALID_ARGUMENT, words, [&] { assign(queue, assignments); });
  };
  EXPECT_TRUE(refuses("in exp(input0) + input1", {{square(c), exp(square(a)) + vector_of(b, 3)}}));
  EXPECT_TRUE(refuses("outside its memory", {{square(c), column_major(a, 2, 2, 3)}}));
  EXPECT_TRUE(refuses("outputs 0 and 1 overlap", {{square(c), 1}, {element_of(c, 3), 2}}));
  EXPECT_TRUE(refuses("its elements overlap", {{strided(c, 2, 2, 1, 1), 1}}));
  EXPECT_EQ(values_of(c), kC);
}

TEST_F(Expressions, MalformedDataIsRefused) {
  const auto refuses = [&](std::string_view words, const auto& spoil) {
    return throws(TEMPER_INVALID_ARGUMENT, words, [&] { evaluate_spoiled(spoil); });
  };
  EXPECT_TRUE(refuses("argument 2", [](auto&, auto* nodes) { nodes[2].arguments[1] = 2; }));
  EXPECT_TRUE(refuses("argument -1", [](auto&, auto* nodes) { nodes[0].arguments[0] = -1; }));
  EXPECT_TRUE(refuses("9 integers", [](auto&, auto* nodes) { nodes[1].integer_count = 9; }));
  EXPECT_TRUE(refuses("result 0 is node 2", [](auto& all, auto*) { all.node_count = 2; }));
  EXPECT_TRUE(refuses("9 axes", [](auto& all, auto*) { all.outputs[0].rank = 9; }));
  EXPECT_TRUE(refuses("is null", [](auto& all, auto*) { all.inputs = nullptr; }));
  EXPECT_TRUE(throws(TEMPER_UNSUPPORTED, "4096 nodes", [&] {
    evaluate_spoiled([](auto& all, auto*) { all.node_count = SIZE_MAX; });
  }));
  EXPECT_EQ(values_of(c), kC);
}

}  // namespace
}  // namespace temper::testing
