// Hopper's own product. Its plans are tested anywhere, and its kernel only on such a GPU.

#include <cmath>
#include <iostream>
#include <limits>
#include <set>

#include "families/atoms.hpp"
#include "families/family.hpp"
#include "support/problems.hpp"
#include "verify/first_use.hpp"
#include "verify/trial.hpp"

namespace temper::testing {
namespace {

using namespace impl;

/// Of the product's own launch.
int64_t size_named(std::string_view name, const Plan& plan) {
  const Launch& launch = *std::ranges::find_if(plan.launches, &Launch::takes_flags);
  const auto is_it = [&](const auto& member) { return member.name == name && member.type.empty(); };
  return std::ranges::find_if(launch.sizes.members(), is_it)->value;
}

Problem f16_product(int64_t m, int64_t n, int64_t k) {
  return problem_of({m, n, k, 1, DType::f16, DType::f16, MathMode::standard, Transpose::transpose});
}

TEST(StreamK, CoversAllOfKWithinItsFlagsAndScratchMemory) {
  const Target target = {described_nvidia_gpu(90)};
  std::mt19937_64 random(1);
  const auto extent = [&] { return static_cast<int64_t>(8 + random() % 1000 * 8); };
  int streamed = 0;
  for (int i = 0; i < 300; ++i) {
    const Product product = f16_product(extent(), extent() / 64 * 8 + 8, extent());
    for (const Config& config : gemm_sm90_family().starting_points(product, target)) {
      const Plan own = std::get<Plan>(plan(product, config, target));
      const int64_t parts = size_named("parts", own), tiles = size_named("tiles", own);
      if (parts == 0) continue;
      ++streamed;
      const auto value = [&](const char* name) { return config.parameters.at(name); };
      const int64_t warps = parts * value("cluster") * 4 * value("consumers");
      EXPECT_EQ(size_named("owner_depth", own) + parts / tiles * size_named("helper_depth", own),
                round_up(product.k(), 64));
      EXPECT_LE(size_named("helpers", own) + tiles, size_named("clusters", own));
      EXPECT_LE(warps, kFlagCount);
      EXPECT_LE(warps * 16 * value("tile_m") * 4, own.scratch_bytes);
    }
  }
  EXPECT_GT(streamed, 100);
}

TEST(StreamK, FillsTheUnitsThatALastWaveLeavesIdleIfThereIsScratchMemory) {
  const DeviceInfo device = described_nvidia_gpu(90);
  const Problem problem = f16_product(256 * (device.limits.compute_units + 4), 128, 16384);
  const Config config = safe_config(gemm_sm90_family(), {{"tile_m", 256}, {"split_groups", 1}});
  EXPECT_GT(size_named("helpers", std::get<Plan>(plan(problem, config, {device}))), 0);
  EXPECT_EQ(size_named("helpers", std::get<Plan>(plan(problem, config, {device, 0}))), 0);
}

// Another size may use it with the same kernel, whose verdict is kept.
TEST(StreamK, IsCheckedBeforeAKernelsFirstUse) {
  const Target target = {described_nvidia_gpu(90)};
  const Problem problem = f16_product(4096, 4096, 4096);
  const Config config = safe_config(gemm_sm90_family());
  const Plan served = std::get<Plan>(plan(problem, config, target));
  ASSERT_EQ(size_named("helpers", served), 0);
  EXPECT_TRUE(std::ranges::any_of(
      check_cases(problem, config, served, target),
      [](const CheckCase& one) { return size_named("helpers", std::get<Plan>(one.planned)) > 0; }));
}

class Hopper : public ::testing::Test {
 protected:
  void SetUp() override {
    if (queue.target().device.ptx_architecture() != 90) GTEST_SKIP() << "needs a Hopper GPU";
  }

  static Config schedule(const NamedIntegers& changes) {
    return safe_config(gemm_sm90_family(), changes);
  }

  static Number result(const TestProduct& product, const std::vector<std::byte>& c, int64_t row,
                       int64_t col) {
    return load_element(DType::f32, &c[product.c.byte_offset(row, col, 0)]);
  }

  const ProductCase split = {
      .m = 64, .n = 64, .k = 128, .alpha = 1, .beta = 0, .mode = MathMode::split};

  Queue queue = new_queue();
};

class WarpgroupAtom : public Hopper, public ::testing::WithParamInterface<Atom> {};

INSTANTIATE_TEST_SUITE_P(, WarpgroupAtom,
                         ::testing::Values(Atom{DType::f16}, Atom{DType::bf16}, Atom{DType::i8},
                                           Atom{DType::f32, MathMode::tf32},
                                           Atom{DType::f32, MathMode::split}),
                         name_of_atom);

TEST_P(WarpgroupAtom, MatchesTheReferenceInEveryTranspose) {
  const auto [type, mode] = GetParam();
  const bool has_clusters = queue.target().device.backend() == Backend::cuda;
  for (const int64_t layout : {0, 1, 2, 3}) {
    const Config config = schedule({{"tile_m", 128},
                                    {"cluster", has_clusters && layout % 2 == 1 ? 2 : 1},
                                    {"swap_inputs", layout == 0 ? 1 : 0}});
    ProductCase shape = {.m = 272,
                         .n = 144,
                         .k = 208,
                         .batch = 2,
                         .type = type,
                         .a = {.by_rows = layout % 2 == 1},
                         .b = {.by_rows = layout / 2 == 1},
                         .mode = mode};
    expect_right(queue, config, shape);
    shape.beta = 0;
    expect_right(queue, config, shape);
  }
}

TEST_P(WarpgroupAtom, WritesOnlyATriangleWhereAsked) {
  const auto [type, mode] = GetParam();
  if (type == DType::i8) GTEST_SKIP() << "integers are for gemm alone";
  const bool has_clusters = queue.target().device.backend() == Backend::cuda;
  const Problem problem = problem_of(
      find_routine("gemmt"), {.n = 712, .k = 264, .type = type, .out_type = type, .mode = mode});
  for (const int64_t swap_inputs : {0, 1}) {
    const Config config = schedule({{"tile_m", 128},
                                    {"cluster", has_clusters ? 1 + swap_inputs : 1},
                                    {"swap_inputs", swap_inputs}});
    EXPECT_TRUE(Trial(queue, problem).check(queue.prepare(problem, config)).correct)
        << to_string(config);
  }
}

TEST_P(WarpgroupAtom, TakesTilesOfAnyHeightUpToRaggedEdges) {
  const auto [type, mode] = GetParam();
  const int64_t cluster = queue.target().device.backend() == Backend::cuda ? 2 : 1;
  for (const int64_t swap_inputs : {0, 1}) {
    const Config config = schedule({{"tile_m", 48 + 32 * swap_inputs},
                                    {"consumers", 1},
                                    {"cluster", cluster},
                                    {"swap_inputs", swap_inputs}});
    // The cluster lies along one side and then the other, and the last c is not aligned.
    for (const auto& [m, n] : {std::pair{400, 16}, {16, 400}, {176, 208}, {131, 77}}) {
      const Placement input = {.by_rows = m > n};
      expect_right(queue, config,
                   {.m = m,
                    .n = n,
                    .k = 144,
                    .type = type,
                    .a = input,
                    .b = input,
                    .beta = 0,
                    .mode = mode});
    }
  }
}

TEST_P(WarpgroupAtom, StreamKIsRightAndRepeatsItsBits) {
  const auto [type, mode] = GetParam();
  const Target target = {queue.target().device, kDefaultScratchLimit, 1, /*forces_stream_k=*/true};
  // A few tiles with several helpers each, and then a full wave and a tail with fewer helpers than
  // tiles.
  const int64_t units = target.device.limits.compute_units;
  for (const int64_t tiles : {int64_t{6}, units + units / 6 * 5}) {
    const Problem problem = problem_of({.m = 64 * tiles - 16,
                                        .n = 128,
                                        .k = 272,
                                        .type = type,
                                        .out_type = usual_out_type(type),
                                        .mode = mode});
    const Executable executable = queue.load(std::get<Plan>(plan(problem, schedule({}), target)));
    ASSERT_GT(size_named("helpers", executable.plan), 0);
    Trial trial(queue, problem);
    std::set<double> errors;
    for (int run = 0; run < 3; ++run) {
      const Verdict verdict = trial.check(executable);
      EXPECT_TRUE(verdict.correct) << tiles << " tiles";
      errors.insert(verdict.error);
    }
    EXPECT_EQ(errors.size(), 1);
  }
}

TEST_F(Hopper, ASwappedProductTakesItsBiasAlongTheRightSide) {
  for (const bool is_column : {false, true}) {
    const Problem problem = with_bias_and_relu(
        problem_of({.m = 136, .n = 72, .k = 2048, .type = DType::f16, .out_type = DType::f16}),
        is_column);
    for (const int64_t split_groups : {0, 2}) {
      const Config config = schedule({{"swap_inputs", 1}, {"split_groups", split_groups}});
      EXPECT_TRUE(Trial(queue, problem).check(queue.prepare(problem, config)).correct);
    }
  }
}

// Each product reads what the one before it writes, and starts while that one still runs.
TEST_F(Hopper, AProductThatStartsEarlyReadsTheFinishedResultOfTheLast) {
  const int64_t order = 32 * queue.target().device.limits.compute_units;
  const ProductCase shape = {
      .m = order, .n = 64, .k = order, .type = DType::f16, .alpha = 1.0 / 64, .beta = 0};
  force(queue, schedule({{"tile_m", 32}, {"consumers", 1}, {"stages", 12}}));
  const auto result_of_chain = [&](bool waits) {
    const TestProduct product(queue, shape);
    GemmArguments call = product.call();
    for (int link = 0; link < 5; ++link) {
      product.run(call);
      std::swap(call.b, call.c);
      if (waits) queue.stream().finish();
    }
    return product.c.download();
  };
  EXPECT_TRUE(result_of_chain(false) == result_of_chain(true));
}

TEST_F(Hopper, AnInputTooLargeToPackGoesInPanels) {
  const ProductCase shape = {.m = 501, .n = 72, .k = 131, .type = DType::f16};
  queue.set_scratch_limit(64 * kKiB);
  const Planned planned = plan(TestProduct(queue, shape).problem(), schedule({}), queue.target());
  EXPECT_GT(std::get<Plan>(planned).launches.size(), 4);
  expect_right(queue, schedule({}), shape);
}

TEST_F(Hopper, SplitErrsAtMostTwiceAsMuchAsTrueF32) {
  const auto squared_error = [&](const Config& config, const ProductCase& shape) {
    const TestProduct product(queue, shape);
    force(queue, config);
    EXPECT_TRUE(uses(queue, product.problem(), config));
    product.run();
    const std::vector<std::byte> c = product.c.download();
    double total = 0;
    for (int64_t element = 0; element < shape.m * shape.n; ++element) {
      const int64_t row = element % shape.m;
      const int64_t col = element / shape.m;
      Number exact = 0;
      for (int64_t k = 0; k < shape.k; ++k)
        exact += product.a.at(row, k, 0) * product.b.at(k, col, 0);
      total += std::norm(result(product, c, row, col) - exact);
    }
    return total;
  };
  for (const int64_t k : {128, 1024, 4096}) {
    ProductCase shape = split;
    shape.m = shape.n = 32;
    shape.k = k;
    const double ratio = std::sqrt(squared_error(schedule({}), shape) /
                                   squared_error(safe_config(gemm_family()), shape));
    EXPECT_LE(ratio, 2) << "k is " << k;
    std::cout << "At k = " << k << ", split errs " << ratio << " times as much as true f32\n";
  }
}

TEST_F(Hopper, SplitKeepsTheRangeOfF32AndItsInfinitiesAndNans) {
  constexpr double kLargest = std::numeric_limits<float>::max();
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const std::vector<double> values = {kLargest, 1.2345678e-30, -kInfinity, std::nan("")};
  TestProduct product(queue, split);
  for (int64_t row = 0; row < std::ssize(values); ++row) {
    for (int64_t k = 0; k < split.k; ++k) product.a.set(row, k, 0, k == 0 ? values[row] : 0);
  }
  product.b.set(0, 0, 0, 0.5);
  product.a.upload();
  product.b.upload();
  force(queue, schedule({}));
  ASSERT_TRUE(uses(queue, product.problem(), schedule({})));
  product.run();

  const std::vector<std::byte> c = product.c.download();
  for (const int64_t row : {0, 1}) {
    const double exact = product.a.at(row, 0, 0).real() / 2;
    EXPECT_NEAR(result(product, c, row, 0).real(), exact, std::ldexp(exact, -21));
  }
  EXPECT_EQ(result(product, c, 2, 0).real(), -kInfinity);
  EXPECT_TRUE(std::isnan(result(product, c, 3, 0).real()));
}

}  // namespace
}  // namespace temper::testing
