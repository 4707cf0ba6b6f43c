// The families other than gemm's, with random accepted configs on awkward shapes.

#include <gmock/gmock.h>

#include "dispatch/task.hpp"
#include "routines/steps.hpp"
#include "support/problems.hpp"
#include "support/setup.hpp"
#include "verify/reference.hpp"
#include "verify/trial.hpp"

namespace temper::testing {
namespace {

using namespace impl;

class StreamingKernels : public ::testing::TestWithParam<const char*> {};

INSTANTIATE_TEST_SUITE_P(, StreamingKernels,
                         ::testing::Values("map", "transpose", "reduce", "matvec", "matvec_band",
                                           "trisolve", "fold_lines", "interchange",
                                           "unpack_reflectors"),
                         [](const auto& family) { return family.param; });

// Every loop over a block then has one round, which PoCL 3.1 gets wrong between two barriers.
TEST(Trisolve, A16BitProductIsRightWithAThreadForEachElementOfABlock) {
  Queue queue = new_queue();
  if (queue.target().device.limits.max_work_group < 1024) GTEST_SKIP() << "groups are too small";
  const Problem problem = problem_of(find_routine("trmm"), {.m = 70,
                                                            .n = 2,
                                                            .type = DType::bf16,
                                                            .out_type = DType::bf16,
                                                            .trans_a = Transpose::transpose,
                                                            .trans_b = Transpose::transpose});
  const Config config = safe_config(
      trisolve_family(),
      {{"block", 32}, {"cols", 1}, {"item_rows", 2}, {"step_rows", 8}, {"threads", 1024}});
  EXPECT_TRUE(Trial(queue, problem).check(queue.prepare(problem, config)).correct);
}

TEST_P(StreamingKernels, RandomAcceptedConfigsGiveTheRightResult) {
  const Family& family = *find_family(GetParam());
  Queue queue = new_queue();
  // A CPU also runs the configs meant for GPUs, so that they are tested everywhere.
  const int count = on_cpu() ? 5 : 30;
  std::mt19937_64 random(count + ::testing::UnitTest::GetInstance()->random_seed() *
                                     GTEST_FLAG_GET(shuffle));
  for (int i = 0; i < count; ++i) {
    const Problem problem = random_problem_for(family, queue.target().device, random);
    const std::optional<Config> config =
        random_accepted_config(family, problem, queue.target(), random);
    ASSERT_TRUE(config.has_value());
    const Verdict verdict = Trial(queue, problem).check(queue.prepare(problem, *config));
    EXPECT_TRUE(verdict.correct) << to_string(task_of(problem)) << ": " << to_string(*config);
  }
}

TEST(OnePassSolves, AreRightInEveryStorageAndDirection) {
  Queue queue = new_queue();
  std::vector<Config> configs = {
      safe_config(*find_family("trisolve"),
                  {{"one_pass", 2}, {"threads", 32}, {"block", 16}, {"item_rows", 2}}),
      safe_config(*find_family("trisolve"), {{"one_pass", 1}, {"threads", 64}, {"block", 32}})};
  if (on_cpu())
    configs.push_back(safe_config(*find_family("trisolve"), {{"one_pass", 1}, {"threads", 1}}));
  for (const Config& config : configs) {
    for (const char* routine : {"trsv", "tbsv", "tpsv"}) {
      for (const auto& [type, transpose] :
           {std::pair{DType::f32, Transpose::none}, {DType::c32, Transpose::conjugate}}) {
        const Problem problem =
            problem_of(find_routine(routine),
                       {.n = 211, .k = 45, .type = type, .out_type = type, .trans_a = transpose});
        if (std::holds_alternative<Refusal>(plan(problem, config, queue.target()))) {
          GTEST_SKIP() << "groups cannot wait for each other here";
        }
        EXPECT_TRUE(Trial(queue, problem).check(queue.prepare(problem, config)).correct)
            << to_string(task_of(problem)) << ": " << to_string(config);
      }
    }
  }
}

TEST(ProductsByLines, RefuseABandWhoseGapsMayLieOutsideItsBuffer) {
  const Target target = {described_nvidia_gpu(90), 64 * kMiB};
  const Config config = safe_config(*find_family("matvec"), {{"by_lines", 1}});
  Problem problem = problem_of(find_routine("gbmv"), {.m = 200, .n = 200, .k = 3});
  EXPECT_TRUE(std::holds_alternative<Plan>(plan(problem, config, target)));
  // Each diagonal is contiguous.
  operand(problem, 'a').row_stride = 200;
  operand(problem, 'a').col_stride = -199;
  EXPECT_TRUE(std::holds_alternative<Refusal>(plan(problem, config, target)));
}

TEST(ProductsByLines, NeedOnlyAFewVectorsOfScratchForALongBand) {
  constexpr int64_t kOrder = 1 << 20;
  const Target target = {described_nvidia_gpu(90), 8 * kOrder * size_of(DType::f32)};
  const Config config = safe_config(*find_family("matvec"), {{"by_lines", 1}, {"threads", 256}});
  const Problem problem = problem_of(find_routine("sbmv"), {.n = kOrder, .k = 300});
  EXPECT_TRUE(std::holds_alternative<Plan>(plan(problem, config, target)));
}

TEST(ProductsByLines, KeepThePartsOfALongBandApart) {
  Queue queue = new_queue();
  for (const int64_t threads : {1, 32}) {
    if (threads == 1 && !on_cpu()) continue;
    const Config config = safe_config(
        *find_family("matvec"), {{"by_lines", 1}, {"threads", threads}, {"groups_per_unit", 64}});
    for (const char* routine : {"gbmv", "sbmv", "tbmv"}) {
      for (const Transpose transpose : {Transpose::none, Transpose::transpose}) {
        for (const int64_t n : {21, 333}) {
          const Problem problem =
              problem_of(find_routine(routine), {.m = n + 9, .n = n, .k = 5, .trans_a = transpose});
          EXPECT_TRUE(Trial(queue, problem).check(queue.prepare(problem, config)).correct)
              << to_string(task_of(problem)) << ": " << to_string(config);
        }
      }
    }
  }
}

// NVIDIA's assembler has confused the ninth line and later ones with the first eight.
TEST(ProductsByLines, AreRightWhereverSixteenLinesEnd) {
  Queue queue = new_queue();
  const std::array configs = {
      safe_config(*find_family("matvec"), {{"by_lines", 1}, {"run_bytes", 16}, {"lines", 16}}),
      safe_config(*find_family("matvec_band"), {{"threads", 64}, {"team", 16}, {"lines", 16}})};
  for (const auto& [config, routine] :
       {std::pair{configs[0], "gemv"}, {configs[0], "symv"}, {configs[1], "sbmv"}}) {
    for (int64_t rest = 0; rest < 16; ++rest) {
      const Problem problem =
          problem_of(find_routine(routine), {.m = 200, .n = 64 + rest, .k = rest + 1});
      EXPECT_TRUE(Trial(queue, problem).check(queue.prepare(problem, config)).correct)
          << to_string(task_of(problem)) << ": " << to_string(config);
    }
  }
}

TEST(ProductsWithNarrowBands, AreRightForEveryStructureAndWidth) {
  Queue queue = new_queue();
  const Config config =
      safe_config(*find_family("matvec_band"), {{"threads", 64}, {"team", 16}, {"lines", 8}});
  for (const char* routine : {"gbmv", "hbmv", "tbmv"}) {
    for (const Transpose transpose : {Transpose::none, Transpose::conjugate}) {
      // A general band ends before the last rows, or before the last columns.
      for (const auto& [m, n, k] : {std::array{211, 90, 1}, {90, 211, 45}, {70, 70, 69}}) {
        const Problem problem = problem_of(find_routine(routine), {.m = m,
                                                                   .n = n,
                                                                   .k = k,
                                                                   .type = DType::c32,
                                                                   .out_type = DType::c32,
                                                                   .trans_a = transpose});
        EXPECT_TRUE(Trial(queue, problem).check(queue.prepare(problem, config)).correct)
            << to_string(task_of(problem));
      }
    }
  }
}

TEST(ShearedTransposes, WriteEachElementOnceAtAnyHeight) {
  Queue queue = new_queue();
  // The shear is whole rounds of the group's loads, part of one, and more than a tile.
  for (const auto& [type, tile, item_elements] :
       {std::tuple{DType::f32, 16, 4}, {DType::c32, 8, 1}, {DType::f16, 8, 4}}) {
    const Config config =
        safe_config(*find_family("transpose"),
                    {{"tile", tile}, {"item_elements", item_elements}, {"aligned_bytes", 32}});
    for (const int64_t order : {3, 15, 17, 26, 111}) {
      const Problem problem =
          problem_of(find_routine("omatcopy"), {.m = order,
                                                .n = order,
                                                .type = type,
                                                .out_type = type,
                                                .trans_a = Transpose::conjugate});
      EXPECT_TRUE(Trial(queue, problem).check(queue.prepare(problem, config)).correct)
          << to_string(task_of(problem));
    }
  }
}

TEST(Routines, EachShapeComesBackFromItsProblemAndHasAKernelOnEveryDevice) {
  std::mt19937_64 random(1);
  const DeviceInfo tiny = {
      .limits = {.compute_units = 1, .max_work_group = 16, .local_memory_bytes = 16 * kKiB}};
  for (const Routine& routine : all_routines()) {
    for (int i = 0; i < 12; ++i) {
      const Problem problem = random_problem(routine, tiny, random);
      EXPECT_EQ(problem_of(routine_of(problem), shape_of(problem)), problem) << routine.name;
      const bool needs_scratch =
          routine.name == "convgemm" || problem.as<Factorization>() != nullptr;
      const Target target = {tiny, needs_scratch ? kMiB : 0};
      for (const Part& part : parts_of(problem, target)) {
        const auto runs = [&](const Family* family) {
          return std::holds_alternative<Plan>(plan(part.problem, safe_config(*family), target));
        };
        EXPECT_TRUE(std::ranges::any_of(all_families(), runs)) << routine.name;
      }
    }
  }
}

TEST(Routines, ATrialRejectsACallThatDoesNothing) {
  Queue queue = new_queue();
  for (const Routine& routine : all_routines()) {
    const Shape shape = {.m = 9, .n = 9, .k = 9, .out_type = usual_out_type(routine, DType::f32)};
    EXPECT_FALSE(Trial(queue, problem_of(routine, shape)).check([] {}).correct) << routine.name;
  }
}

TEST(Routines, ATrialAcceptsLongSumsOfSquaresInTheirPlainOrder) {
  for (const int64_t k : {4096, 50000}) {
    const Problem problem = problem_of(find_routine("syrk"), {.n = 20, .k = k});
    const Reference reference(problem);
    const Pattern& a = reference.contents(base_routine_of(problem).a).pattern;
    const Expected expected = reference.results(reference.scalar_sets()[0])[0];
    for (int64_t i = 0; i < problem.m(); ++i) {
      float sum = 0;
      for (int64_t j = 0; j < k; ++j) sum += static_cast<float>(std::norm(a.at(i, j, 0)));
      const auto [exact, error] = expected.values.at(i, i, 0);
      EXPECT_NEAR(sum, exact.real(), error) << "k = " << k;
    }
  }
}

}  // namespace
}  // namespace temper::testing
