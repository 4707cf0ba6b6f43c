#include "cli/support/routine_checks.hpp"

#include <gmock/gmock.h>

#include "support/setup.hpp"

namespace temper::impl::cli {
namespace {

TEST(RoutineChecks, CoverEveryRoutineInEachTypeThatItTakes) {
  constexpr std::array kTypes = {DType::f16, DType::f32, DType::c64, DType::i8};
  for (const Routine& routine : all_routines()) {
    const Routine* const one = &routine;
    EXPECT_FALSE(calls_of({&one, 1}, kTypes).empty()) << routine.name;
  }
  std::vector<std::string> names;
  const std::array routines = {&find_routine("gemm"), &find_routine("rotm")};
  for (const WorkloadRow& call : calls_of(routines, std::array{DType::f32, DType::i8}))
    names.push_back(to_string(call));
  EXPECT_THAT(names, ::testing::ElementsAre("gemm f32 NN 261x139x67", "gemm f32 TN 261x139x67",
                                            "gemm i8>i32 NN 261x139x67",
                                            "gemm i8>i32 TN 261x139x67", "rotm f32 100003"));
}

TEST(RoutineChecks, MultiplyWholeBlocks) {
  const Routine* const gemm = &find_routine("gemm");
  const Workload calls = calls_of({&gemm, 1}, std::array{DType::q4_k});
  ASSERT_EQ(calls.size(), 1U);
  EXPECT_EQ(to_string(calls[0]), "gemm q4_k>bf16 TN 261x139x256");
}

TEST(RoutineChecks, GoOnAfterACallThatFails) {
  Queue queue = testing::new_queue();
  queue.set_scratch_limit(0);
  Progress progress;
  const std::array routines = {&find_routine("convgemm"), &find_routine("axpy")};
  const std::vector<RoutineCheck> checks =
      check_calls(calls_of(routines, std::array{DType::f32}), queue, progress);
  ASSERT_EQ(checks.size(), 2);
  EXPECT_THAT(checks[0].failure, ::testing::HasSubstr("scratch memory"));
  EXPECT_EQ(checks[1].failure, "");
}

}  // namespace
}  // namespace temper::impl::cli
