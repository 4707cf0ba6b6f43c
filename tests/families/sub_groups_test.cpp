// The paths that use sub-groups, on a device that has them. scripts/check-runtimes provides one.

#include "support/checks.hpp"
#include "support/setup.hpp"
#include "verify/trial.hpp"

namespace temper::testing {
namespace {

using namespace impl;

class SubGroups : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!device.extensions.sub_groups || size < 8) GTEST_SKIP() << "the device has no sub-groups";
  }

  /// Returns the first launch's kernel.
  KernelSpec expect_right(const Problem& problem, const Config& config) {
    const Executable executable = queue.prepare(problem, config);
    const KernelSpec& kernel = executable.plan.launches.at(0).kernel;
    EXPECT_GT(kernel.sub_group_size, 0) << to_string(config);
    EXPECT_TRUE(Trial(queue, problem).check(executable).correct) << to_string(config);
    return kernel;
  }

  Queue queue = new_queue();
  const DeviceInfo& device = queue.target().device;
  const int64_t size = device.hardware.warp;
};

TEST_F(SubGroups, ShareTheLoadsOfAProduct) {
  const bool chooses_size = device.extensions.required_sub_group_size;
  const Config config =
      safe_config(gemm_registers_family(), {{"sub_group", size},
                                            {"threads_m", std::min<int64_t>(2 * size, 64)},
                                            {"threads_n", chooses_size ? 2 : 1},
                                            {"item_m", 2},
                                            {"item_n", 16},
                                            {"tile_k", 4}});
  for (const DType type : {DType::f32, DType::bf16, DType::c32}) {
    for (const Transpose b : {Transpose::none, Transpose::conjugate}) {
      // The last sub-groups overhang both edges.
      const KernelSpec kernel = expect_right(
          problem_of({278, 45, 38, 1, type, type, MathMode::standard, Transpose::none, b}), config);
      const bool reads_blocks = device.extensions.intel_sub_groups && type != DType::c32;
      EXPECT_THAT(kernel.defines, ::testing::Contains(Define{"A_BLOCK_READS", reads_blocks}));
    }
  }
}

TEST_F(SubGroups, JoinAReduction) {
  for (const char* routine : {"dot", "nrm2", "iamax"}) {
    const Routine& found = find_routine(routine);
    expect_right(problem_of(found, {.n = 70'001, .out_type = usual_out_type(found, DType::f32)}),
                 safe_config(reduce_family(), {{"threads", 128}}));
  }
}

TEST_F(SubGroups, SumTheLinesOfAMatrix) {
  expect_right(problem_of(find_routine("symv"), {.n = 701}),
               safe_config(matvec_family(), {{"by_lines", 1}, {"threads", 128}}));
}

}  // namespace
}  // namespace temper::testing
