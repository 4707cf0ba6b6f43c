// What is particular to the gemm_cpu family: its blocks, vector widths and division of work.

#include <algorithm>

#include "support/product.hpp"
#include "support/setup.hpp"

namespace temper::testing {
namespace {

using namespace impl;

Config config_with(const NamedIntegers& changes) {
  Config config = safe_config(*find_family("gemm_cpu"));
  for (const auto& [name, value] : changes) config.parameters.at(name) = value;
  return config;
}

Target described_cpu(int64_t cores, int64_t vector_bytes, int64_t local_bytes = 512 * kKiB) {
  return {.device = {.strings = {.vendor = vector_bytes == 16 ? "ARM" : "GenuineIntel",
                                 .type = DeviceType::cpu},
                     .limits = {.compute_units = cores,
                                .local_memory_bytes = local_bytes,
                                .cache_bytes = 32 * kMiB,
                                .vector_bytes = vector_bytes}}};
}

Config first_choice(const Problem& problem, const Target& target) {
  return find_family("gemm_cpu")->starting_points(problem, target).at(0);
}

std::string refusal_of(const Shape& shape, const NamedIntegers& changes, const Target& target) {
  const Planned planned = plan(problem_of(shape), config_with(changes), target);
  return std::holds_alternative<Refusal>(planned) ? std::get<Refusal>(planned).reason : "accepted";
}

TEST(GemmCpuRules, RefusalsNameTheCause) {
  const Target avx2 = described_cpu(2, 32, 32 * kKiB);
  const Shape square = {512, 512, 512};
  EXPECT_EQ(refusal_of(square, {}, Target{}), "it runs only on CPUs, through OpenCL");
  EXPECT_EQ(refusal_of(square, {{"tile_vectors", 4}, {"tile_cols", 6}}, avx2),
            "the tile needs 29 vector registers; the device has 16");
  EXPECT_EQ(refusal_of({7, 512, 512}, {{"pack_a", 0}}, avx2),
            "A must be packed unless it has at least 8 rows, all adjacent");
  EXPECT_EQ(refusal_of({512, 2, 512}, {{"pack_b", 0}}, avx2),
            "B must be packed when it is narrower than the tile");
  EXPECT_EQ(refusal_of({512, 512, 512, 1, DType::f16, DType::f16}, {{"pack_b", 0}}, avx2),
            "B must be packed, to widen its f16 elements");
  EXPECT_TRUE(refusal_of(square, {{"block_k", 512}}, avx2).ends_with("there are 32768"));
}

TEST(GemmCpuRules, TheSafeConfigFitsTheSmallestLocalMemoryWithEveryVectorWidth) {
  for (const int64_t vector_bytes : {4, 16, 32, 64}) {
    const Target target = described_cpu(4, vector_bytes, 32 * kKiB);
    for (const auto& [type, out_type] : product_types(target.device)) {
      EXPECT_EQ(refusal_of({999, 999, 999, 1, type, out_type}, {}, target), "accepted");
    }
  }
}

TEST(GemmCpuRules, BlockSizesShareOneBinary) {
  const auto kernel_of = [](const NamedIntegers& changes) {
    const Problem problem = problem_of({999, 999, 999});
    return std::get<Plan>(plan(problem, config_with(changes), described_cpu(2, 32))).launches[0];
  };
  const Launch small = kernel_of({});
  const Launch large = kernel_of({{"block_m", 192}, {"block_n", 96}, {"block_k", 256}});
  EXPECT_TRUE(spec_of(small) == spec_of(large));
  EXPECT_NE(small.sizes, large.sizes);
}

TEST(GemmCpuRules, UntunedChoicesKeepManyCoresBusyOnEveryKindOfShape) {
  for (const int64_t vector_bytes : {16, 32, 64}) {
    const Target target = described_cpu(64, vector_bytes);
    for (const Shape& shape : std::vector<Shape>{
             {2000, 2000, 2000}, {8000, 12, 2000}, {20, 8000, 2000}, {48, 48, 500'000}}) {
      const Problem problem = problem_of(shape);
      const Plan chosen = std::get<Plan>(plan(problem, first_choice(problem, target), target));
      EXPECT_GE(chosen.launches[0].groups, 60) << shape.m << 'x' << shape.n << 'x' << shape.k;
    }
  }
}

TEST(GemmCpuRules, UntunedTilesUseTheRegistersThatThereAre) {
  const auto sums = [](int64_t vector_bytes) {
    const Config config =
        first_choice(problem_of({3072, 3072, 3072}), described_cpu(2, vector_bytes));
    return config.parameters.at("tile_vectors") * config.parameters.at("tile_cols");
  };
  EXPECT_EQ(sums(16), 24);
  EXPECT_EQ(sums(32), 12);
  EXPECT_EQ(sums(64), 24);
}

class GemmCpuKernel : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!on_cpu()) GTEST_SKIP() << "gemm_cpu is not for this device";
  }

  /// Runs what was planned for another CPU. Vectors of any width compile for this one.
  void run_as(const Target& target, const Config& config, const TestProduct& product) {
    const Call call = product.lowered(product.call());
    queue.launch(queue.load(std::get<Plan>(plan(call.problem, config, target))), call.arguments);
  }

  void expect_right(const Target& target, const Config& config, const ProductCase& shape) {
    const TestProduct product(queue, shape);
    run_as(target, config, product);
    EXPECT_TRUE(product.is_right()) << to_string(config) << '\n' << to_string(shape);
  }

  Queue queue = new_queue();
  const Placement by_rows = {.by_rows = true, .offset = 1, .padding = 1};
  const Placement by_cols = {.offset = 1, .padding = 1};
};

TEST_F(GemmCpuKernel, VectorsOf64BytesTransposeAAndPackB) {
  expect_right(described_cpu(7, 64, 32 * kKiB), config_with({{"tile_cols", 6}}),
               {.m = 83, .n = 47, .k = 70, .a = by_rows, .b = by_rows, .c = by_cols});
}

TEST_F(GemmCpuKernel, VectorsOf16BytesMayHoldOneElement) {
  if (!queue.target().device.limits.fp64) GTEST_SKIP() << "needs double precision";
  expect_right(described_cpu(7, 16, 32 * kKiB), config_with({{"tile_vectors", 4}}),
               {.m = 43, .k = 70, .type = DType::c64, .a = {.conjugated = true}, .b = by_rows});
}

TEST_F(GemmCpuKernel, PanelsReadInPlaceStayInsideTheirMatricesAtEveryRemainder) {
  const Config config =
      config_with({{"tile_vectors", 3}, {"tile_cols", 4}, {"pack_a", 0}, {"pack_b", 0}});
  for (int64_t extra = 0; extra <= 24; ++extra) {
    expect_right(
        described_cpu(5, 32, 32 * kKiB), config,
        {.m = 8 + 2 * extra + extra % 2, .n = 4 + extra, .a = by_cols, .b = by_rows, .c = by_cols});
  }
}

TEST_F(GemmCpuKernel, SixteenBitSumsAreRoundedOnlyOnce) {
  // The first block of k sums to 256, beside which bf16 would lose each later block's 1/2.
  TestProduct product(
      queue, {.m = 70, .n = 500, .k = int64_t{32} * 9, .type = DType::bf16, .alpha = 1, .beta = 0});
  for (int64_t k = 0; k < product.a.view().cols; ++k) {
    for (int64_t row = 0; row < 70; ++row) product.a.set(row, k, 0, k < 32 ? 8 : 1.0 / 64);
    for (int64_t col = 0; col < 500; ++col) product.b.set(k, col, 0, 1);
  }
  product.a.upload();
  product.b.upload();
  // So little local memory that the waiting sums force narrow strips.
  run_as(described_cpu(1, 32, 32 * kKiB), config_with({}), product);
  EXPECT_TRUE(product.is_right());
  EXPECT_EQ(load_element(DType::bf16, &product.c.download()[product.c.byte_offset(69, 499, 0)]),
            260.0);
}

TEST_F(GemmCpuKernel, SumsOfI8StayExactAtTheDeepestBlock) {
  const auto& parameters = find_family("gemm_cpu")->parameters;
  const int64_t deepest = std::ranges::find(parameters, "block_k", &Parameter::name)->values.back();
  const int64_t depth = 2 * deepest;
  TestProduct product(queue, {.m = 4, .n = 2, .k = depth, .type = DType::i8});
  // The largest products, and an odd one that a float would lose beyond 2^24.
  for (int64_t k = 0; k < depth; ++k) {
    const double value = k == deepest - 1 ? 127 : -128;
    for (int64_t row = 0; row < 4; ++row) product.a.set(row, k, 0, value);
    for (int64_t col = 0; col < 2; ++col) product.b.set(k, col, 0, value);
  }
  product.a.upload();
  product.b.upload();
  run_as(described_cpu(1, 16, 32 * kKiB),
         config_with({{"tile_vectors", 1}, {"tile_cols", 2}, {"block_k", deepest}}), product);
  EXPECT_TRUE(product.is_right());
}

}  // namespace
}  // namespace temper::testing
