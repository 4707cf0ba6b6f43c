// Quantised products in the families gemm, gemm_skinny and gemm_sm90, against the host's result.

#include <gtest/gtest.h>

#include "dispatch/task.hpp"
#include "routines/example.hpp"
#include "support/problems.hpp"
#include "support/setup.hpp"
#include "verify/first_use.hpp"
#include "verify/trial.hpp"

namespace temper::testing {
namespace {

using namespace impl;
using enum DType;

constexpr int64_t kRows = 333, kCols = 203;

/// b has the result's type, or is fp8 beside fp8.
Problem product_of(DType type, DType out_type, int64_t k, Transpose trans_a = Transpose::transpose,
                   Transpose trans_b = Transpose::none) {
  return problem_of({kRows, kCols, k, 2, type, out_type, MathMode::standard, trans_a, trans_b});
}

Problem with_b_of(DType type, Problem problem) {
  problem.operands[Product(problem).matmul().b].type = type;
  return problem;
}

Problem scaled(const Problem& problem, std::array<int64_t, 2> of_a, std::array<int64_t, 2> of_b) {
  return with_scales(with_scales(problem, &MatMul::a_scales, of_a[0], of_a[1]), &MatMul::b_scales,
                     of_b[0], of_b[1]);
}

class QuantizedTiles : public ::testing::Test {
 protected:
  void expect_right(const Problem& problem, const Config& config) {
    SCOPED_TRACE(to_string(task_of(problem)) + ": " + to_string(config));
    const Planned planned = plan(problem, config, target);
    ASSERT_TRUE(std::holds_alternative<Plan>(planned)) << std::get<Refusal>(planned).reason;
    const Verdict verdict = Trial(queue, problem).check(queue.load(std::get<Plan>(planned)));
    EXPECT_TRUE(verdict.correct) << verdict.error;
  }

  Queue queue = new_queue();
  Target target = queue.target();
};

TEST_F(QuantizedTiles, MultiplyAddsTakeDecodedValuesOrCodes) {
  const Config turned =
      safe_config(gemm_family(), {{"threads_m", 8}, {"item_m", 4}, {"tile_k", 64}});
  const Config straight =
      safe_config(gemm_family(), {{"threads_n", 16}, {"tile_k", 32}, {"transpose_a", 0}});
  expect_right(product_of(q4_k, f32, 512), turned);
  expect_right(product_of(q4_k, f16, 256, Transpose::transpose, Transpose::transpose), turned);
  target.forced_k_splits = 2;
  expect_right(product_of(mxfp4, f32, 160), straight);
}

TEST_F(QuantizedTiles, NvidiasMatrixUnitsTakeCodes) {
  if (!on_cpu() && target.device.ptx_architecture() < 80) GTEST_SKIP() << "no such matrix unit";
  const Config config = safe_config(
      gemm_family(),
      {{"matrix_unit", 1}, {"threads_m", 16}, {"threads_n", 4}, {"item_n", 4}, {"tile_k", 64}});
  expect_right(product_of(q8_0, bf16, 96), config);
  expect_right(product_of(q4_k, f16, 256), config);
  expect_right(
      scaled(with_b_of(e5m2, product_of(e4m3, f32, 141, Transpose::none)), {3, 2}, {2, kCols}),
      config);
}

TEST_F(QuantizedTiles, FewColumnsStayInRegisters) {
  if (!on_cpu() && target.device.ptx_architecture() < 80) GTEST_SKIP() << "no such matrix unit";
  const auto skinny = [](DType type, DType other, int64_t n, int64_t k) {
    return with_b_of(
        other, problem_of({45, n, k, 2, type, other, MathMode::standard, Transpose::transpose}));
  };
  const auto tiling = [](int64_t runs, int64_t tile_n) {
    return safe_config(gemm_skinny_family(), {{"warps", 2}, {"runs", runs}, {"tile_n", tile_n}});
  };
  target.device.limits.compute_units = 1;  // So that a tile has several strips.
  target.device.hardware.registers_per_unit = 16384;
  expect_right(skinny(q4_0, bf16, 1, 1088), tiling(8, 8));
  expect_right(with_scales(skinny(e4m3, f16, 19, 400), &MatMul::a_scales, 45, 4), tiling(4, 16));
  if (on_cpu()) return;
  for (const DType type : {q8_0, q4_k, mxfp4, i8, e5m2}) {
    for (const DType other : {f16, bf16}) expect_right(skinny(type, other, 11, 1280), tiling(8, 8));
  }
}

class QuantizedOnHopper : public QuantizedTiles {
 protected:
  void SetUp() override {
    if (target.device.ptx_architecture() != 90) GTEST_SKIP() << "needs a Hopper GPU";
  }

  Config schedule(int64_t tile_m, int64_t consumers, int64_t swap_inputs = 1) const {
    const bool has_cluster = capabilities_of(target.device).clusters && consumers == 2;
    return safe_config(gemm_sm90_family(), {{"tile_m", tile_m},
                                            {"consumers", consumers},
                                            {"stages", 2},
                                            {"cluster", has_cluster ? 2 : 1},
                                            {"swap_inputs", swap_inputs}});
  }
};

class DecodedOnHopper : public QuantizedOnHopper, public ::testing::WithParamInterface<DType> {};

INSTANTIATE_TEST_SUITE_P(, DecodedOnHopper,
                         ::testing::Values(q8_0, q4_0, q4_k, mxfp4, i8, e4m3, e5m2),
                         [](const auto& type) { return std::string(name_of(type.param)); });

TEST_P(DecodedOnHopper, MatchesTheReferenceInPlaceAndPacked) {
  const DType type = GetParam();
  const auto product = [&](DType other, int64_t k) {
    const Problem problem =
        with_b_of(other, product_of(type, other, round_up(k, traits(type).block_values)));
    return has_blocks(type)
               ? problem
               : with_scales(problem, &MatMul::a_scales, kRows, k == 1536 ? k / 128 : 1);
  };
  expect_right(product(bf16, 1536), schedule(80, 2));
  expect_right(product(type == q8_0 ? f16 : bf16, 1280), schedule(128, 3));
  Problem rounded = product(type == q4_0 ? f16 : bf16, 768);
  rounded.mode = MathMode::tf32;
  expect_right(rounded, schedule(192, 2));
  target.forces_stream_k = true;
  expect_right(product(f16, 1001), schedule(16, 4));
}

TEST_F(QuantizedOnHopper, Fp8TakesEachPairingAndEachKindOfScales) {
  const Problem mixed = with_b_of(e5m2, product_of(e4m3, bf16, 1040));
  expect_right(scaled(mixed, {kRows, 1}, {1, kCols}), schedule(128, 2));
  expect_right(scaled(mixed, {3, 9}, {9, kCols}), schedule(96, 3, 0));
  expect_right(scaled(product_of(e5m2, bf16, 1040), {kRows, 9}, {9, kCols}), schedule(64, 2));
  // These two are widened.
  expect_right(scaled(product_of(e5m2, f32, 1040), {kRows, 1}, {1, kCols}), schedule(256, 2));
  expect_right(scaled(product_of(e4m3, bf16, 301), {3, 3}, {3, kCols}), schedule(96, 2, 0));
  target.forces_stream_k = true;
  expect_right(scaled(product_of(e4m3, f16, 1031, Transpose::none), {1, 1}, {9, 2}),
               schedule(48, 1));
}

TEST(QuantizedTilesFirstUse, ChecksTheCallsOwnKernels) {
  const Target hopper = {described_nvidia_gpu(90)};
  const auto layer = [](DType type) {
    return problem_of({4096, 512, 14336, 1, type, bf16, MathMode::standard, Transpose::transpose});
  };
  for (const Problem& problem :
       {layer(q4_0), layer(mxfp4), scaled(layer(e4m3), {32, 112}, {112, 512})}) {
    for (const Family* family : {&gemm_family(), &gemm_sm90_family(), &gemm_skinny_family()}) {
      if (family == &gemm_skinny_family() && is_fp8(Product(problem).b().type)) continue;
      const Config config = family == &gemm_skinny_family()
                                ? safe_config(*family)
                                : family->starting_points(problem, hopper).at(0);
      const Plan own = std::get<Plan>(plan(problem, config, hopper));
      for (const auto& [small, planned] : check_cases(problem, config, own, hopper)) {
        EXPECT_EQ(std::get<Plan>(planned).launches[0].kernel, own.launches[0].kernel)
            << to_string(task_of(problem)) << ": " << to_string(config);
      }
    }
  }
}

}  // namespace
}  // namespace temper::testing
