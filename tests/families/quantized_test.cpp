// Both kernels of the family gemm_quantized, against the host's result.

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

Problem product_of(DType type, DType out_type, int64_t k,
                   Transpose trans_a = Transpose::transpose) {
  return problem_of({.m = 141,
                     .n = 11,
                     .k = k,
                     .batch = 2,
                     .type = type,
                     .out_type = out_type,
                     .trans_a = trans_a});
}

Config config_of(int64_t threads, int64_t lanes, int64_t item_rows, int64_t tile_n) {
  return safe_config(
      gemm_quantized_family(),
      {{"threads", threads}, {"lanes", lanes}, {"item_rows", item_rows}, {"tile_n", tile_n}});
}

void check(const Problem& problem, const Config& for_gpu, const Config& for_cpu) {
  Queue queue = new_queue();
  Trial trial(queue, problem);
  for (const Config* config : {&for_gpu, &for_cpu}) {
    if (config == &for_cpu && !is_cpu(queue.target())) continue;
    const Verdict verdict = trial.check(queue.prepare(problem, *config));
    EXPECT_TRUE(verdict.correct) << to_string(task_of(problem)) << ": " << to_string(*config)
                                 << " errs by " << verdict.error;
  }
}

TEST(Quantized, EachKindOfBlockIsDecoded) {
  check(product_of(DType::q8_0, DType::f16, 1120), config_of(32, 8, 2, 2), config_of(1, 1, 32, 4));
  check(product_of(DType::q4_0, DType::bf16, 4256), config_of(64, 32, 1, 1),
        config_of(1, 1, 128, 1));
  check(product_of(DType::q4_k, DType::f32, 768), config_of(32, 2, 1, 4), config_of(1, 1, 32, 8));
  check(product_of(DType::mxfp4, DType::f32, 96), config_of(32, 1, 2, 2), config_of(1, 1, 512, 2));
}

TEST(Quantized, Fp8MayBeStridedAndScaledByBlocks) {
  const Problem problem = product_of(DType::e4m3, DType::bf16, 301, Transpose::none);
  check(with_scales(with_scales(problem, &MatMul::a_scales, 2, 3), &MatMul::b_scales, 3, 11),
        config_of(32, 4, 1, 2), config_of(1, 1, 32, 4));
}

TEST(Quantized, Int8IsScaledByRows) {
  check(with_scales(product_of(DType::i8, DType::f16, 256), &MatMul::a_scales, 141, 1),
        config_of(32, 4, 1, 2), config_of(1, 1, 32, 1));
}

TEST(Quantized, TheFirstUseChecksTheCallsOwnKernel) {
  const Target target = new_queue().target();
  const Problem blocks =
      problem_of({.m = 4096, .n = 300, .k = 14336, .type = DType::q4_k, .out_type = DType::f16});
  const Problem fp8 = problem_of({.m = 4096,
                                  .n = 1,
                                  .k = 14336,
                                  .type = DType::e5m2,
                                  .out_type = DType::f32,
                                  .trans_a = Transpose::transpose});
  for (const Problem& problem : {blocks, with_scales(fp8, &MatMul::a_scales, 32, 112)}) {
    const Config config = safe_config(gemm_quantized_family());
    const Plan own = std::get<Plan>(plan(problem, config, target));
    for (const auto& [small, planned] : check_cases(problem, config, own, target)) {
      EXPECT_LT(flops_of(small), flops_of(problem) / 10);
      EXPECT_EQ(std::get<Plan>(planned).launches[0].kernel, own.launches[0].kernel);
    }
  }
}

}  // namespace
}  // namespace temper::testing
