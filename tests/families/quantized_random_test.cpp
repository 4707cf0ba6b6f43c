// Quantised products of random types, sizes, layouts and scales, with random configs.
// --gtest_random_seed=N tries others.

#include <gtest/gtest.h>

#include "dispatch/task.hpp"
#include "routines/example.hpp"
#include "support/problems.hpp"
#include "support/setup.hpp"
#include "verify/trial.hpp"

namespace temper::testing {
namespace {

using namespace impl;
using enum DType;

class Draw {
 public:
  explicit Draw(uint64_t seed) : random(seed) {}

  Problem product() {
    const DType type = from({q8_0, q4_0, q4_k, mxfp4, i8, e4m3, e5m2});
    const int64_t grain = std::max(traits(type).block_values, from<int64_t>({1, 16, 128}));
    Problem problem = problem_of(
        {.m = size(300),
         .n = size(300),
         .k = round_up(size(on_cpu() ? 600 : 5000), grain),
         .batch = from<int64_t>({1, 1, 3}),
         .type = type,
         .out_type = from({f16, bf16, bf16, f32}),
         .mode = one_in(4) ? MathMode::tf32 : MathMode::standard,
         .trans_a = has_blocks(type) || !one_in(4) ? Transpose::transpose : Transpose::none,
         .trans_b = one_in(4) ? Transpose::transpose : Transpose::none});
    const MatMul slots = Product(problem).matmul();
    if (is_fp8(type)) problem.operands[slots.b].type = from({e4m3, e5m2, f16, bf16});
    for (const Slot slot : {slots.a, slots.b, slots.c})
      vary(problem.operands[slot], slot != slots.c);

    const int64_t m = problem.m(), n = problem.n(), k = Product(problem).k();
    const auto blocks = [&](int64_t extent) {
      return one_in(2) ? 1 : ceil_div(extent, kScaleBlock);
    };
    if (!has_blocks(type) && !one_in(3))
      problem = with_scales(problem, &MatMul::a_scales, one_in(2) ? m : blocks(m), blocks(k));
    if (is_fp8(problem.operands[slots.b].type) && !one_in(3))
      problem = with_scales(problem, &MatMul::b_scales, blocks(k), one_in(2) ? n : blocks(n));
    return problem;
  }

  bool one_in(uint64_t odds) { return random() % odds == 0; }

  std::mt19937_64 random;

 private:
  template <typename Value>
  Value from(std::initializer_list<Value> values) {
    return values.begin()[random() % values.size()];
  }

  int64_t size(uint64_t most) {
    return static_cast<int64_t>(1 + random() % from<uint64_t>({2, 20, most, most}));
  }

  void vary(Operand& operand, bool is_input) {
    if (one_in(5)) operand.alignment = from<int64_t>({4, 8});
    if (is_input && one_in(4)) operand.batch_stride = 0;
    if (!is_input && one_in(3)) {
      operand.row_stride = operand.cols;
      operand.col_stride = 1;
      normalize_strides(operand);
    }
  }
};

class QuantizedKernels : public ::testing::TestWithParam<const Family*> {};

INSTANTIATE_TEST_SUITE_P(, QuantizedKernels,
                         ::testing::Values(&gemm_quantized_family(), &gemm_family(),
                                           &gemm_skinny_family(), &gemm_sm90_family()),
                         [](const auto& family) { return std::string(family.param->name); });

TEST_P(QuantizedKernels, RandomAcceptedConfigsGiveTheHostsResult) {
  Queue queue = new_queue();
  Draw draw(GTEST_FLAG_GET(random_seed));
  const Family& family = *GetParam();
  const int wanted = on_cpu() ? 2 : 24;
  int checked = 0;
  for (int tries = 0; checked < wanted && tries < 10 * wanted; ++tries) {
    const Problem problem = draw.product();
    Target target = queue.target();
    target.forces_stream_k = draw.one_in(3);
    const auto config = random_accepted_config(family, problem, target, draw.random);
    if (!config) continue;
    const Plan planned = std::get<Plan>(plan(problem, *config, target));
    const Verdict verdict = Trial(queue, problem).check(queue.load(planned));
    EXPECT_TRUE(verdict.correct) << "product " << tries << ", " << to_string(task_of(problem))
                                 << ": " << to_string(*config) << " errs by " << verdict.error;
    ++checked;
  }
  if (checked == 0) GTEST_SKIP() << "the device does not run this family";
}

}  // namespace
}  // namespace temper::testing
