// Operands of more than 2^31 elements, every one of which is checked.

#include "support/checks.hpp"
#include "support/setup.hpp"
#include "verify/trial.hpp"

namespace temper::testing {
namespace {

using namespace impl;

class HugeOperands : public ::testing::Test {
 protected:
  void SetUp() override {
    if (on_cpu() || queue.target().device.limits.max_allocation_bytes < 10'000 * kMiB) {
      GTEST_SKIP() << "needs a GPU with buffers of 10 GB";
    }
  }

  bool computes(const char* name, Shape shape) {
    const Routine& routine = find_routine(name);
    shape.out_type = usual_out_type(routine, shape.type);
    const Problem problem = problem_of(routine, shape);
    Trial trial(queue, problem);
    return trial.check(Executable(queue.executable_for(problem))).correct;
  }

  Queue queue = new_queue();
};

TEST_F(HugeOperands, Vectors) {
  for (const char* routine : {"axpy", "scal", "swap", "dot", "nrm2"}) {
    EXPECT_TRUE(computes(routine, {.n = (int64_t{1} << 31) + 12'345})) << routine;
  }
  // Its largest element, five sevenths along, is beyond 2^31 too.
  EXPECT_TRUE(computes("iamax", {.n = 3'100'000'000, .type = DType::f16}));
}

TEST_F(HugeOperands, Matrices) {
  constexpr int64_t kLong = 66'000, kShort = 33'000, kThin = 72;
  for (const DType type : {DType::f32, DType::f16}) {
    EXPECT_TRUE(computes("gemm", {.m = kLong, .n = kThin, .k = kShort, .type = type}));
    EXPECT_TRUE(computes("gemm", {.m = kThin, .n = kLong, .k = kShort, .type = type}));
    EXPECT_TRUE(computes("gemm", {.m = kLong, .n = kShort, .k = kThin, .type = type}));
  }
  for (const char* routine : {"gemv", "ger", "omatcopy"}) {
    EXPECT_TRUE(computes(routine, {.m = kLong, .n = kShort, .trans_a = Transpose::transpose}))
        << routine;
  }
}

}  // namespace
}  // namespace temper::testing
