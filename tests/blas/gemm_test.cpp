#include "routines/run.hpp"

#include <cmath>

#include "dispatch/choose.hpp"
#include "support/checks.hpp"
#include "support/product.hpp"
#include "support/setup.hpp"
#include "verify/trial.hpp"

namespace temper::testing {
namespace {

using namespace impl;

class Gemm : public ::testing::Test {
 protected:
  /// For sizes at which a product on the host would take too long.
  bool computes_large(const Shape& shape, int calls = 1) {
    Trial trial(queue, problem_of(shape));
    const auto repeat = [&] {
      for (int call = 0; call < calls; ++call) {
        run(queue, {trial.problem(), trial.arguments()});
      }
    };
    return trial.check(repeat).correct;
  }

  Queue queue = new_queue();
};

using Types = std::pair<DType, DType>;

class GemmOfType : public Gemm, public ::testing::WithParamInterface<Types> {
 protected:
  void SetUp() override {
    if (needs_fp64(usual.type) && !queue.target().device.limits.fp64) GTEST_SKIP() << "no fp64";
  }

  ProductCase usual = {.type = GetParam().first, .out_type = GetParam().second};
};

INSTANTIATE_TEST_SUITE_P(, GemmOfType, ::testing::ValuesIn(product_types({})),
                         [](const auto& types) {
                           return fmt::format("{}_to_{}", name_of(types.param.first),
                                              name_of(types.param.second));
                         });

TEST_P(GemmOfType, MatchesTheReference) { EXPECT_TRUE(computes(queue, usual)); }

TEST_P(GemmOfType, BetaZeroIgnoresNanInC) {
  usual.beta = 0;
  EXPECT_TRUE(computes(queue, usual));
}

TEST_P(GemmOfType, AlphaZeroIgnoresNanInTheInputs) {
  usual.alpha = 0;
  for (const double beta : {1, 0, 2}) {
    usual.beta = beta;
    EXPECT_TRUE(computes(queue, usual));
  }
}

TEST_P(GemmOfType, EmptySumOnlyScalesC) {
  usual.k = 0;
  usual.beta = 2;
  EXPECT_TRUE(computes(queue, usual));
  if (is_integer(usual.type)) return;
  usual.alpha = INFINITY;
  EXPECT_TRUE(computes(queue, usual));
}

TEST_P(GemmOfType, EmptyOutputChangesNothing) {
  for (int64_t ProductCase::*extent : {&ProductCase::m, &ProductCase::n, &ProductCase::batch}) {
    ProductCase empty = usual;
    empty.*extent = 0;
    const TestProduct product(queue, empty);
    product.run();
    EXPECT_TRUE(product.is_untouched());
  }
}

TEST_P(GemmOfType, NanAndInfinityReachOnlyTheirOwnRowAndColumn) {
  if (is_integer(usual.type)) GTEST_SKIP() << "integers have neither";
  TestProduct product(queue, usual);
  product.a.set(usual.m - 1, usual.k - 1, 0, NAN);
  product.b.set(0, usual.n - 1, 0, INFINITY);
  product.a.upload();
  product.b.upload();
  product.run();
  const std::vector<std::byte> result = product.c.download();
  for (int64_t col = 0; col < usual.n; ++col) {
    for (int64_t row = 0; row < usual.m; ++row) {
      const Number value =
          load_element(usual.out_type, &result[product.c.byte_offset(row, col, 0)]);
      ASSERT_EQ(std::isfinite(std::abs(value)), row < usual.m - 1 && col < usual.n - 1)
          << row << ", " << col;
    }
  }
}

TEST_F(Gemm, TakesEveryTransposeAndRowMajorOutput) {
  for (int bits = 0; bits < 8; ++bits) {
    EXPECT_TRUE(computes(queue, {.a = {.by_rows = (bits & 1) != 0},
                                 .b = {.by_rows = (bits & 2) != 0},
                                 .c = {.by_rows = (bits & 4) != 0}}));
  }
}

TEST_F(Gemm, ConjugatesEitherInputWithOrWithoutTransposing) {
  // On a CPU, each of the four forms once for each input.
  for (int bits = 0; bits < 16; bits += on_cpu() ? 3 : 1) {
    EXPECT_TRUE(
        computes(queue, {.type = DType::c32,
                         .a = {.by_rows = (bits & 1) != 0, .conjugated = (bits & 2) != 0},
                         .b = {.by_rows = (bits & 4) != 0, .conjugated = (bits & 8) != 0}}));
  }
  EXPECT_TRUE(computes(queue, {.type = DType::c32, .a = {.conjugated = true}, .c = {true}}));
}

TEST_F(Gemm, ConjugatingRealMatricesChangesNothing) {
  const Placement conjugated = {.conjugated = true};
  EXPECT_TRUE(computes(queue, {.a = conjugated, .b = conjugated, .c = conjugated}));
}

TEST_F(Gemm, ReadsAnyOffsetAndLeadingDimensionInPlace) {
  for (const int64_t shift : {1, 2, 4}) {
    const Placement placed = {.offset = shift, .padding = 3 * shift};
    EXPECT_TRUE(
        computes(queue, {.m = 64, .n = 48, .k = 32, .a = placed, .b = placed, .c = placed}));
  }
}

TEST_F(Gemm, TakesNegativeAndSpacedStrides) {
  for (const Placement& placed :
       {Placement{.lines_backwards = true}, Placement{.step = -1}, Placement{.step = 3},
        Placement{.by_rows = true, .step = -2, .lines_backwards = true}}) {
    EXPECT_TRUE(computes(queue, {.a = placed, .b = placed, .c = placed}));
  }
}

TEST_F(Gemm, TakesVectorsAndSingleElements) {
  for (int bits = 1; bits < 8; ++bits) {
    const auto extent = [&](int bit) { return (bits & bit) != 0 ? 1 : 67; };
    const Placement padded = {.padding = 2};
    EXPECT_TRUE(computes(
        queue, {.m = extent(1), .n = extent(2), .k = extent(4), .a = padded, .c = padded}));
  }
}

TEST_F(Gemm, AnInputMayRepeatOneColumn) {
  const ProductCase shape;
  TestProduct product(queue, shape);
  for (int64_t col = 1; col < shape.k; ++col) {
    for (int64_t row = 0; row < shape.m; ++row) product.a.set(row, col, 0, product.a.at(row, 0, 0));
  }
  product.a.upload();
  GemmArguments call = product.call();
  call.a.col_stride = 0;
  product.run(call);
  EXPECT_TRUE(product.is_right());
}

TEST_F(Gemm, EveryMathModeStaysWithinItsBound) {
  for (const MathMode mode : {MathMode::standard, MathMode::tf32, MathMode::split}) {
    EXPECT_TRUE(computes(queue, {.m = 64, .n = 48, .k = 32, .mode = mode}));
  }
}

TEST_F(Gemm, SixteenBitTypesSumInF32) {
  // Summed in 16 bits, these would stall long before the end.
  constexpr int64_t kDepth = 100'001;
  for (const DType type : {DType::f16, DType::bf16}) {
    TestProduct product(queue, {.m = 3, .n = 3, .k = kDepth, .type = type, .alpha = 1, .beta = 0});
    for (int64_t i = 0; i < 3 * kDepth; ++i) {
      product.a.set(i % 3, i / 3, 0, 0x1p-14);
      product.b.set(i / 3, i % 3, 0, 1);
    }
    product.a.upload();
    product.b.upload();
    product.run();
    EXPECT_EQ(load_element(type, product.c.download().data()), rounded_to(type, kDepth * 0x1p-14));
  }
}

TEST_F(Gemm, ResultsRepeatBitForBit) {
  const TestProduct product(queue, {.m = 13, .n = 7, .k = 20'001, .beta = 0});
  product.run();
  const std::vector<std::byte> first = product.c.download();
  for (int again = 0; again < 5; ++again) {
    product.run();
    EXPECT_EQ(product.c.download(), first);
  }
}

TEST_F(Gemm, TakesEveryKindOfBatch) {
  using enum Batching;
  for (const auto& kinds : std::vector<std::array<Batching, 3>>{{strided, strided, strided},
                                                                {backwards, strided, backwards},
                                                                {shared, strided, strided},
                                                                {shared, shared, strided},
                                                                {offsets, offsets, offsets},
                                                                {offsets, shared, backwards},
                                                                {strided, backwards, offsets}}) {
    for (const int64_t batch : {1, 7}) {
      EXPECT_TRUE(computes(queue, {.batch = batch,
                                   .a = {.offset = 5, .padding = 2, .batching = kinds[0]},
                                   .b = {.batching = kinds[1]},
                                   .c = {.offset = 1, .padding = 4, .batching = kinds[2]}}));
    }
  }
}

TEST_F(Gemm, TakesScalarsForEachMatrixAndOnTheDevice) {
  using enum ScalarForm;
  for (const ScalarForm alpha : {value, per_matrix, on_device, on_device_per_matrix}) {
    for (const ScalarForm beta : {value, per_matrix, on_device, on_device_per_matrix}) {
      EXPECT_TRUE(computes(queue, {.batch = 7, .alpha_form = alpha, .beta_form = beta}));
    }
  }
  for (const DType type : {DType::f16, DType::c32}) {
    EXPECT_TRUE(computes(
        queue,
        {.batch = 7, .type = type, .alpha_form = per_matrix, .beta_form = on_device_per_matrix}));
  }
}

TEST_F(Gemm, ABatchMayOutgrowTheQueuesTables) {
  constexpr int64_t kPerTable = Queue::kMatricesPerTable;
  for (const int64_t batch : {kPerTable, 2 * kPerTable + 1}) {
    EXPECT_TRUE(computes(queue, {.m = 3,
                                 .n = 3,
                                 .k = 3,
                                 .batch = batch,
                                 .a = {.batching = Batching::offsets},
                                 .alpha_form = ScalarForm::per_matrix,
                                 .beta_form = ScalarForm::on_device_per_matrix}));
  }
  EXPECT_TRUE(computes(queue, {.m = 3,
                               .n = 3,
                               .k = 3,
                               .batch = 70'001,
                               .b = {.batching = Batching::backwards},
                               .alpha_form = ScalarForm::on_device_per_matrix,
                               .beta_form = ScalarForm::per_matrix}));
}

TEST_F(Gemm, CallsInFlightKeepTheirOwnTables) {
  std::vector<std::unique_ptr<TestProduct>> products;
  for (int64_t batch = 7; batch < 15; ++batch) {
    products.push_back(
        std::make_unique<TestProduct>(queue, ProductCase{.batch = batch,
                                                         .c = {.batching = Batching::offsets},
                                                         .alpha = static_cast<double>(batch),
                                                         .alpha_form = ScalarForm::per_matrix,
                                                         .beta_form = ScalarForm::per_matrix}));
  }
  for (const auto& product : products) product->run();
  for (const auto& product : products) EXPECT_TRUE(product->is_right());
}

TEST_F(Gemm, IsRightOnBothSidesOfLargeTileBoundaries) {
  for (const int64_t order : {1151, 1152, 1156}) {
    EXPECT_TRUE(computes_large({.m = order, .n = order, .k = order})) << order;
  }
  EXPECT_TRUE(computes(queue, {.m = 2000, .n = 100, .k = 100, .type = DType::c32}));
}

TEST_F(Gemm, DeepProductsInALoopReuseScratchWithinItsCap) {
  EXPECT_TRUE(computes_large({.m = 512, .n = 8, .k = 500'000, .trans_a = Transpose::transpose},
                             on_cpu() ? 2 : 100));
  EXPECT_LE(queue.scratch_bytes(), 64 * kMiB);
}

TEST_F(Gemm, FallsBackOnADeviceWithSmallWorkGroups) {
  DeviceInfo small = queue.target().device;
  small.limits.max_work_group = 16;
  const Placement by_rows = {.by_rows = true};
  const TestProduct product(
      queue, {.m = 3, .n = 1000, .k = 2048, .a = by_rows, .b = by_rows, .c = by_rows});
  const Choice choice = choose(product.problem(), {.device = small}, queue.database());
  for (const Launch& launch : choice.plan.launches) EXPECT_LE(launch.kernel.group_size, 16);
  force(queue, choice.winner.config);
  product.run();
  EXPECT_TRUE(product.is_right());
}

}  // namespace
}  // namespace temper::testing
