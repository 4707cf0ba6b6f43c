// The kernels in which one item works in a CPU's vectors.
// --gtest_shuffle --gtest_random_seed=N draws other samples.

#include <gmock/gmock.h>

#include "dispatch/choose.hpp"
#include "dispatch/task.hpp"
#include "support/problems.hpp"
#include "support/setup.hpp"
#include "verify/trial.hpp"

namespace temper::testing {
namespace {

using namespace impl;

class CpuStrips : public ::testing::TestWithParam<const char*> {};

INSTANTIATE_TEST_SUITE_P(, CpuStrips, ::testing::Values("map", "reduce", "matvec", "trisolve"),
                         [](const auto& family) { return family.param; });

/// The family with only those values that leave a group one item.
Family with_one_item(Family family) {
  for (Parameter& parameter : family.parameters) {
    if (parameter.name.starts_with("threads") || parameter.name == "by_lines") {
      parameter.values = {1};
    }
    if (parameter.name == "run_bytes") parameter.values = {16, 32, 64};
  }
  return family;
}

TEST_P(CpuStrips, RandomAcceptedConfigsGiveTheRightResult) {
  Queue queue = new_queue();
  if (!is_cpu(queue.target())) GTEST_SKIP() << "these kernels are for CPUs";
  const Family family = with_one_item(*find_family(GetParam()));
  std::mt19937_64 random(static_cast<uint64_t>(::testing::UnitTest::GetInstance()->random_seed()) *
                         GTEST_FLAG_GET(shuffle));
  for (int i = 0; i < 5; ++i) {
    const Problem problem = random_problem_for(family, queue.target().device, random);
    const std::optional<Config> config =
        random_accepted_config(family, problem, queue.target(), random);
    ASSERT_TRUE(config.has_value());
    EXPECT_TRUE(Trial(queue, problem).check(queue.prepare(problem, *config)).correct)
        << to_string(task_of(problem)) << ": " << to_string(*config);
  }
}

TEST(CpuChoices, ComplexTypesWorkInVectorsToo) {
  const Target target = {.device = {.strings = {.type = DeviceType::cpu},
                                    .limits = {.compute_units = 2,
                                               .max_work_group = 4096,
                                               .local_memory_bytes = 512 * kKiB,
                                               .vector_bytes = 32,
                                               .fp64 = true}}};
  const Database shipped({});
  for (const char* name : {"axpy", "dotc", "gemv", "hbmv", "her2", "trsv", "tbsv"}) {
    for (const DType type : {DType::c32, DType::c64}) {
      const Problem problem = problem_of(
          find_routine(name), {.m = 3000, .n = 3000, .k = 64, .type = type, .out_type = type});
      const KernelSpec kernel = choose(problem, target, shipped).plan.launches.front().kernel;
      const auto width = std::ranges::find(kernel.defines, "STRIP_WIDTH", &Define::name);
      ASSERT_NE(width, kernel.defines.end()) << name;
      EXPECT_GT(width->value, 1) << name << " in " << name_of(type);
    }
  }
}

TEST(CpuChoices, AGpuRefusesAMatrixVectorProductByOneItem) {
  const Config config = safe_config(*find_family("matvec"), {{"by_lines", 1}, {"threads", 1}});
  const Planned planned = plan(problem_of(find_routine("gemv"), {.m = 99, .n = 99}), config,
                               {.device = described_nvidia_gpu(90)});
  ASSERT_TRUE(std::holds_alternative<Refusal>(planned));
  EXPECT_THAT(std::get<Refusal>(planned).reason, ::testing::HasSubstr("only a CPU"));
}

}  // namespace
}  // namespace temper::testing
