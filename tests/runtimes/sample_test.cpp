// Each family's safe config and a seeded sample of others, on problems small enough for a
// simulator.
// --gtest_shuffle --gtest_random_seed=N draws another sample.

#include "dispatch/task.hpp"
#include "routines/steps.hpp"
#include "support/checks.hpp"
#include "support/problems.hpp"
#include "support/setup.hpp"
#include "verify/trial.hpp"

namespace temper::testing {
namespace {

using namespace impl;

class Sample : public ::testing::Test {
 protected:
  /// Planned as for a CPU, which every portable kernel accepts, and the emulated atoms too.
  Sample() {
    target.device.strings.type = DeviceType::cpu;
    target.device.limits.max_work_group =
        std::min<int64_t>(target.device.limits.max_work_group, 256);
  }

  /// False if the config is refused.
  bool check(const Problem& problem, const Config& config) {
    const Planned planned = plan(problem, config, target);
    if (std::holds_alternative<Refusal>(planned)) return false;
    const Executable executable = queue.load(std::get<Plan>(planned));
    EXPECT_TRUE(Trial(queue, problem).check(executable).correct)
        << to_string(task_of(problem)) << ": " << to_string(config);
    return true;
  }

  Queue queue = new_queue();
  Target target = queue.target();
};

class FamilySample : public Sample, public ::testing::WithParamInterface<const char*> {};

INSTANTIATE_TEST_SUITE_P(, FamilySample,
                         ::testing::Values("gemm", "gemm_registers", "gemm_cpu", "gemm_direct",
                                           "map", "transpose", "reduce", "matvec", "matvec_band",
                                           "trisolve", "givens", "interchange",
                                           "unpack_reflectors"),
                         [](const auto& family) { return family.param; });

TEST_P(FamilySample, GivesTheRightResult) {
  constexpr int kConfigs = 6;
  constexpr int64_t kLargest = 40;
  const Family& family = *find_family(GetParam());
  std::mt19937_64 random(static_cast<uint64_t>(::testing::UnitTest::GetInstance()->random_seed()) *
                         GTEST_FLAG_GET(shuffle));
  for (int checked = 0; checked < kConfigs;) {
    const Problem problem = random_problem_for(family, target.device, random, kLargest);
    const std::optional<Config> config =
        checked == 0 ? safe_config(family)
                     : random_accepted_config(family, problem, target, random);
    ASSERT_TRUE(config.has_value());
    const auto relays = config->parameters.find("one_pass");
    if (relays != config->parameters.end() && relays->second == 1) continue;
    ASSERT_TRUE(check(problem, *config)) << to_string(*config);
    ++checked;
  }
}

TEST_F(Sample, OnePassSolvesInOneGroup) {
  const Problem problem = problem_of(find_routine("trsv"), {.n = 29});
  for (const int64_t threads : {1, 64}) {
    EXPECT_TRUE(
        check(problem, safe_config(*find_family("trisolve"),
                                   {{"one_pass", 1}, {"threads", threads}, {"block", 32}})));
  }
}

TEST_F(Sample, SolvesByPanels) {
  EXPECT_TRUE(check(
      problem_of(find_routine("trsv"), {.n = 83}),
      safe_config(*find_family("trisolve"), {{"one_pass", 2}, {"threads", 32}, {"block", 16}})));
}

TEST_F(Sample, DecodesQuantisedFactors) {
  for (const DType type : {DType::q4_k, DType::e4m3}) {
    const Problem problem =
        problem_of({.m = 11, .n = 3, .k = 256, .type = type, .out_type = DType::f16});
    EXPECT_TRUE(check(problem, safe_config(gemm_quantized_family())));
    if (quirks_of(target.device.strings).needs_simple_kernels) continue;
    EXPECT_TRUE(check(problem, safe_config(gemm_family(), {{"tile_k", 32}})));
  }
}

TEST_F(Sample, FactorsPanels) {
  const auto passes = [&](const char* routine, int64_t rows, const NamedIntegers& parameters) {
    return check(problem_of(find_routine(routine), {.m = rows, .n = 9}),
                 safe_config(panel_family(), parameters));
  };
  for (const char* routine : {"getf2", "potf2", "geqr2"}) EXPECT_TRUE(passes(routine, 40, {}));
  for (const char* routine : {"getf2", "geqr2"})
    EXPECT_TRUE(passes(routine, 70, {{"threads", 64}, {"by_launches", 1}}));
  EXPECT_TRUE(passes("getf2", 100, {{"threads", 64}, {"item_rows", 2}}));
  EXPECT_TRUE(passes("potf2", 40, {{"threads", 128}, {"item_rows", 8}}));
  EXPECT_TRUE(passes("geqr2", 60, {{"threads", 64}, {"item_rows", 32}}));
}

/// The groups pass results through volatile memory, which a race detector cannot tell from a race.
TEST_F(Sample, OnePassSolvesInARelay) {
  EXPECT_TRUE(check(
      problem_of(find_routine("trsv"), {.n = 75}),
      safe_config(*find_family("trisolve"), {{"one_pass", 1}, {"threads", 64}, {"block", 32}})));
}

/// Shows that the detectors are on: scripts/check-runtimes expects reports from this one.
TEST_F(Sample, PlantedRaceAndStrayAccess) {
  const Problem problem = problem_of(find_routine("axpy"), {.n = 2048});
  const Config config = safe_config(*find_family("map"));
  Problem racing = problem;
  operand(racing, 'c').row_stride = 0;
  operand(racing, 'a').row_stride = 2;
  EXPECT_FALSE(Trial(queue, problem).check(queue.prepare(racing, config)).correct);
}

}  // namespace
}  // namespace temper::testing
