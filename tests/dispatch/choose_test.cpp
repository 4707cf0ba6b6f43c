#include "dispatch/choose.hpp"

#include "dispatch/task.hpp"
#include "routines/example.hpp"
#include "support/checks.hpp"
#include "support/problems.hpp"
#include "support/setup.hpp"

namespace temper::testing {
namespace {

using namespace impl;

class Choose : public ::testing::Test {
 protected:
  Database database{{.shipped = false}};
  Target target = {.device = described_nvidia_gpu(80)};
  Problem problem = problem_of({.m = 1000, .n = 1000, .k = 1000});
  Config safe = safe_config(*families_for(problem, target).at(0));
};

TEST_F(Choose, EstimatesWithoutRecords) {
  EXPECT_EQ(choose(problem, target, database).winner.level, Level::estimate);
}

TEST_F(Choose, PutsAnOverrideFirst) {
  database.add_override({.kernel = "gemm", .config = safe});
  const Choice choice = choose(problem, target, database);
  EXPECT_EQ(choice.winner.level, Level::override);
  EXPECT_EQ(choice.winner.config, safe);
}

TEST_F(Choose, CloseCountsOfColumnsShareALookUpInAnyOrder) {
  SharedAnswers answers;
  for (const int64_t columns : {1000, 993, 1008}) {
    problem = problem_of({.m = 4096, .n = columns, .k = 1024});
    EXPECT_EQ(choose(problem, target, database, {}, {}, &answers).winner.config,
              choose(problem, target, database).winner.config);
  }
  EXPECT_EQ(answers.size(), 1);
}

TEST_F(Choose, AnOverrideOfOneCountOfColumnsHoldsForThatAlone) {
  database.add_override({.kernel = "gemm", .extents = {{"n", {1000, 1000}}}, .config = safe});
  const auto level_for = [&](int64_t columns) {
    return choose(problem_of({.m = 4096, .n = columns, .k = 1024}), target, database).winner.level;
  };
  EXPECT_EQ(level_for(1000), Level::override);
  EXPECT_EQ(level_for(999), Level::estimate);
}

TEST_F(Choose, SkipsAnOverrideThatCannotRunAndSaysWhy) {
  safe.parameters.begin()->second = -1;
  database.add_override({.kernel = "gemm", .config = safe});
  const Choice choice = choose(problem, target, database);
  EXPECT_EQ(choice.winner.level, Level::estimate);
  ASSERT_FALSE(choice.refused.empty());
  EXPECT_THAT(choice.refused[0].reason, ::testing::HasSubstr("cannot be -1"));
}

TEST_F(Choose, FallsBackToTheSafeConfigWhenNothingElseBuilds) {
  const Plan only = std::get<Plan>(plan(problem, safe, target));
  const Choice choice =
      choose(problem, target, database, [&](const Config&, const Plan& candidate) {
        if (candidate.launches != only.launches)
          fail(ErrorKind::build_failed, "the compiler crashed");
      });
  EXPECT_EQ(choice.winner.config, safe);
  EXPECT_FALSE(choice.refused.empty());
}

TEST_F(Choose, FallsBackToAGoodPlainKernelOnceAnInstructionHasFailedTwice) {
  target = {described({.strings = {.name = "gfx1100"}})};
  problem = problem_of({4096, 4096, 4096, 1, DType::f16, DType::f16});
  int failures = 0;
  const Choice choice = choose(problem, target, database, [&](const Config&, const Plan& plan) {
    if (plan.relies_on.empty()) return;
    ++failures;
    fail(ErrorKind::build_failed, "no such builtin");
  });
  EXPECT_EQ(failures, 2);
  const NamedIntegers& parameters = choice.winner.config.parameters;
  EXPECT_GE(parameters.at("item_m") * parameters.at("item_n"), 32);
}

class ChooseBySpills : public Choose {
 protected:
  /// The n-th plan that is asked about spills bytes[n], and later ones nothing.
  Choice choose_with(const std::vector<int64_t>& bytes) {
    return choose(problem, target, database, {}, [&](const Plan& plan) {
      asked.push_back(plan.launches);
      return asked.size() <= bytes.size() ? bytes[asked.size() - 1] : 0;
    });
  }

  std::vector<std::vector<Launch>> asked;
};

TEST_F(ChooseBySpills, PassesOverAKernelThatSpills) {
  const Choice choice = choose_with({1252, 300, 8});
  EXPECT_EQ(choice.plan.launches, asked.at(2));
  EXPECT_THAT(choice.refused.at(0).reason, ::testing::HasSubstr("spills 1252 bytes"));
}

TEST_F(ChooseBySpills, TakesTheLeastOfSeveralThatAllSpill) {
  const Choice choice = choose_with({900, 800, 512, 512, 700, 100, 100, 100});
  EXPECT_EQ(asked.size(), 5U);
  EXPECT_EQ(choice.plan.launches, asked.at(2));
  EXPECT_EQ(choice.refused.size(), 4U);
}

TEST_F(ChooseBySpills, LeavesAnOverrideAlone) {
  database.add_override({.kernel = "gemm", .config = safe});
  EXPECT_EQ(choose_with({1252}).winner.config, safe);
}

TEST_F(Choose, EndsInAConfigThatRunsOnTheSmallestDevices) {
  for (const DeviceType type : {DeviceType::gpu, DeviceType::cpu, DeviceType::accelerator}) {
    target = {{.strings = {.type = type},
               .limits = {.max_work_group = 16, .local_memory_bytes = 16 * kKiB}},
              0};
    for (const auto& types : product_types({})) {
      problem = problem_of({512, 8, 500'000, 1, types.first, types.second});
      EXPECT_NO_THROW(choose(problem, target, database)) << name_of(types.first);
    }
  }
}

TEST_F(Choose, SaysWhyAMeasuredConfigIsPassedOver) {
  const TemporaryFolder folder;
  Database own({.user_dir = folder.path(), .shipped = false});
  for (const int value : {-1, -2, -3}) {
    safe.parameters.begin()->second = value;
    Record stale = record_of(problem, safe);
    stale.seconds = -1e-3 * value;
    own.store(target.device, {&stale, 1});
  }
  const Choice choice = choose(problem, target, own);
  ASSERT_EQ(choice.refused.size(), 3U);
  EXPECT_EQ(choice.refused[0].candidate.level, Level::device);
  EXPECT_THAT(choice.refused[0].reason, ::testing::HasSubstr("cannot be -1"));
}

TEST_F(Choose, ReportsTheCompilersWordsWhenNothingBuilds) {
  EXPECT_TRUE(fails(ErrorKind::build_failed, "the compiler crashed", [&] {
    choose(problem, target, database, [](const Config&, const Plan&) {
      fail(ErrorKind::build_failed, "the compiler crashed");
    });
  }));
}

TEST_F(Choose, NamesATypeThatTheDeviceLacks) {
  target.device.limits.fp64 = false;
  for (const DType type : {DType::f64, DType::c64}) {
    EXPECT_TRUE(
        fails(ErrorKind::unsupported, "needs double precision, which the device lacks", [&] {
          choose(problem_of({8, 8, 8, 1, type, type}), target, database);
        }));
  }
}

TEST(Tasks, SurviveTheRoundTripThroughAProblem) {
  for (const auto& types : product_types({})) {
    for (const int64_t alignment : {size_of(types.second), kMaxAlignment}) {
      Problem problem = problem_of({64, 32, 16, 5, types.first, types.second, MathMode::standard,
                                    Transpose::transpose, Transpose::none});
      operand(problem, 'c').alignment = alignment;
      const Task task = task_of(problem);
      EXPECT_TRUE(task_of(problem_of(task).value()) == task) << name_of(types.first);
    }
  }
  EXPECT_FALSE(problem_of(Task{.kernel = "convolution"}).has_value());
}

}  // namespace
}  // namespace temper::testing
