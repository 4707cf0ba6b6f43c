// Each matrix instruction by name, since random configs reach them only by chance. A CPU runs the
// emulation of mma.sync, and skips what needs Hopper.

#include <cmath>
#include <iostream>
#include <limits>

#include "families/family.hpp"
#include "support/product.hpp"
#include "support/setup.hpp"
#include "verify/trial.hpp"

namespace temper::testing {
namespace {

using namespace impl;

struct Atom {
  DType type;
  MathMode mode = MathMode::standard;
};

std::string name_of_atom(const ::testing::TestParamInfo<Atom>& info) {
  const Atom& atom = info.param;
  return std::string(atom.mode == MathMode::standard ? name_of(atom.type) : name_of(atom.mode));
}

bool accepts(Queue& queue, const Config& config, const ProductCase& product) {
  return std::holds_alternative<Plan>(
      plan(TestProduct(queue, product).problem(), config, queue.target()));
}

void expect_right(Queue& queue, const Config& config, const ProductCase& shape) {
  SCOPED_TRACE(to_string(config) + "; " + to_string(shape));
  const TestProduct product(queue, shape);
  force(queue, config);
  ASSERT_TRUE(uses(queue, product.problem(), config));
  product.run();
  EXPECT_TRUE(product.is_right());
}

class WarpAtom : public ::testing::TestWithParam<Atom> {};

INSTANTIATE_TEST_SUITE_P(, WarpAtom,
                         ::testing::Values(Atom{DType::f16}, Atom{DType::bf16}, Atom{DType::i8},
                                           Atom{DType::f32, MathMode::tf32}, Atom{DType::f64},
                                           Atom{DType::c64}, Atom{DType::f32}, Atom{DType::c32}),
                         name_of_atom);

TEST_P(WarpAtom, MatchesTheReferenceWithInputsAlongEitherDimension) {
  Queue queue = new_queue();
  const auto [type, mode] = GetParam();
  const Config config = safe_config(gemm_family(), {{"matrix_unit", 1},
                                                    {"threads_m", 8},
                                                    {"threads_n", 8},
                                                    {"item_n", 6},
                                                    {"tile_k", size_of(type) > 2 ? 16 : 32},
                                                    {"async_stages", 3}});
  // In one product, a runs along its rows and b along k; in the other, the reverse.
  for (const bool by_rows : {false, true}) {
    const Placement input = {.by_rows = by_rows, .conjugated = by_rows};
    const ProductCase shape = {
        .m = 40, .n = 52, .k = 100, .type = type, .a = input, .b = input, .mode = mode};
    if (!on_cpu() && !accepts(queue, config, shape)) GTEST_SKIP() << "no such matrix unit";
    expect_right(queue, config, shape);
  }
}

TEST(WarpAtoms, NeverRoundF32InputsInTheDefaultMode) {
  // Of these, only Hopper's warp instructions can take f64 instead.
  const Config atom =
      safe_config(gemm_family(), {{"matrix_unit", 1}, {"threads_m", 8}, {"item_n", 4}});
  const Problem problem = problem_of({.m = 256, .n = 256, .k = 256});
  Problem rounded = problem;
  rounded.mode = MathMode::tf32;
  for (const auto& [config, capability] :
       {std::pair{atom, 86}, {safe_config(gemm_sm90_family()), 90}}) {
    const Target target = {.device = described_nvidia_gpu(capability)};
    EXPECT_TRUE(std::holds_alternative<Refusal>(plan(problem, config, target)));
    EXPECT_TRUE(std::holds_alternative<Plan>(plan(rounded, config, target)));
  }
  EXPECT_TRUE(std::holds_alternative<Plan>(plan(problem, atom, {described_nvidia_gpu(90)})));
}

TEST(WarpAtoms, NeverLeaveAWarpWithOneF64Sum) {
  const Config atom = safe_config(gemm_family(), {{"matrix_unit", 1}, {"threads_m", 8}});
  const auto is_refused = [&](DType type) {
    const Problem problem =
        problem_of({.m = 256, .n = 256, .k = 256, .type = type, .out_type = type});
    return std::holds_alternative<Refusal>(plan(problem, atom, {described_nvidia_gpu(90)}));
  };
  EXPECT_TRUE(is_refused(DType::f64));
  EXPECT_TRUE(is_refused(DType::f32));
  EXPECT_FALSE(is_refused(DType::c64));
}

TEST(SubtileGroups, ShareAGroupInALargeBatchOfSmallMatrices) {
  Queue queue = new_queue();
  const Config config = safe_config(gemm_family());
  // The last group has subtile groups to spare.
  const int64_t batch = 32 * queue.target().device.limits.compute_units + 3;
  const ProductCase shape = {.m = 7, .n = 8, .k = 19, .batch = batch};
  const Planned planned = plan(TestProduct(queue, shape).problem(), config, queue.target());
  EXPECT_LE(std::get<Plan>(planned).launches.at(0).groups, batch / 2 + 1);
  expect_right(queue, config, shape);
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
