#include "verify/first_use.hpp"

#include <cstdlib>
#include <set>

#include "dispatch/choose.hpp"
#include "routines/steps.hpp"
#include "support/checks.hpp"
#include "support/problems.hpp"
#include "support/product.hpp"
#include "support/setup.hpp"
#include "verify/miniature.hpp"
#include "verify/trial.hpp"

namespace temper::testing {
namespace {

using namespace impl;
using ::testing::HasSubstr;

/// Makes the driver seem to miscompile: the cache holds another binary under the kernel's key.
void plant_miscompile(Device& device, const std::string& cache_dir, const KernelSpec& spec) {
  KernelSpec wrong = spec;
  // This one writes only c's lower triangle.
  std::ranges::find(wrong.defines, "C_TRIANGLE", &Define::name)->value = 1;
  device.precompile(wrong);
  const CacheFolder cache(cache_dir, CacheFolder::Shelf::kernels);
  cache.store(device.key_of(spec), cache.find(device.key_of(wrong)).value());
}

TEST(SelfCheck, AMiscompiledConfigIsLoggedOnceAndTheNextOneServes) {
  // Only the first of the three processes makes the folder.
  static const TemporaryFolder folder;
  setenv("TEMPER_TEST_FOLDER", folder.path().c_str(), 0);
  const std::string cache_dir = std::getenv("TEMPER_TEST_FOLDER");

  for (const bool is_first : {true, false}) {
    in_fresh_process([&] {
      setenv("TEMPER_CACHE_DIR", cache_dir.c_str(), 1);
      Queue queue = new_queue();
      const TestProduct product(queue, {.m = 70, .n = 50, .k = 30});
      const Choice first = choose(product.problem(), queue.target(), queue.database());
      if (is_first) plant_miscompile(*queue.device(), cache_dir, spec_of(first.plan.launches[0]));

      ::testing::internal::CaptureStderr();
      product.run();
      const std::string log = ::testing::internal::GetCapturedStderr();
      EXPECT_TRUE(product.is_right());
      EXPECT_EQ(log.find("miscompiles " + to_string(first.winner.config)) != std::string::npos,
                is_first)
          << log;
      const Choice served = choose(product.problem(), queue.target(), queue.database(),
                                   [&](const Config& config, const Plan& plan) {
                                     queue.load_checked(product.problem(), config, plan);
                                   });
      ASSERT_FALSE(served.refused.empty());
      EXPECT_THAT(served.refused[0].reason, HasSubstr("the result was wrong"));
    });
  }
}

TEST(SelfCheck, ATrialNoticesAKernelThatGetsEitherScalarWrong) {
  Queue queue = new_queue();
  for (const char* name : {"gemm", "syrk", "gemv", "symv", "hadamard", "axpy", "ger"}) {
    const Problem problem = problem_of(find_routine(name), {.m = 20, .n = 20, .k = 20});
    Trial trial(queue, problem);
    const Executable& executable = queue.executable_for(problem);
    EXPECT_TRUE(trial.check(executable).correct) << name;
    // It stands for a kernel that is right only with the scalars that are timed.
    EXPECT_FALSE(trial
                     .check_each_store([&](const Arguments& /*asked*/) {
                       queue.launch(executable, trial.arguments());
                     })
                     .correct)
        << name;
  }
}

TEST(SelfCheck, RunsPartialBlocksAndBothWaysOfStoringWithTheKernelsThatServe) {
  const Target target = {described_nvidia_gpu(90)};
  const Config config = safe_config(
      *find_family("gemm"),
      {{"threads_m", 16}, {"threads_n", 16}, {"item_m", 4}, {"item_n", 4}, {"split_groups", 4}});
  for (const int64_t order : {4096, 256}) {
    const Problem problem = problem_of({.m = order, .n = order, .k = 4096});
    const Plan served = std::get<Plan>(plan(problem, config, target));
    std::set<std::pair<bool, size_t>> partial_and_launches;
    for (const CheckCase& next : check_cases(problem, config, served, target)) {
      const Plan& checked = std::get<Plan>(next.planned);
      EXPECT_EQ(spec_of(checked.launches[0]), spec_of(served.launches[0]));
      const Product small = next.problem;
      partial_and_launches.emplace(small.m() % 64 != 0 && small.n() % 64 != 0 && small.k() % 8 != 0,
                                   checked.launches.size());
    }
    EXPECT_EQ(partial_and_launches.size(), 2 * served.launches.size()) << order;
  }
}

TEST(Miniatures, AreSmallAndHaveTheKernelsOfTheirProblems) {
  const Database shipped({});
  std::mt19937_64 random(1);
  for (const DeviceInfo& device : {described_nvidia_gpu(90), test_device()->info()}) {
    const Target target = {device};
    for (const Routine& routine : all_routines()) {
      for (const Part& part : parts_of(random_problem(routine, device, random, 5000), target)) {
        const Problem small = miniature_of(part.problem);
        EXPECT_LT(bytes_of(small), 16 * kMiB) << routine.name;
        const Choice choice = choose(part.problem, target, shipped);
        const Plan checked = std::get<Plan>(plan(small, choice.winner.config, target));
        for (const Launch& launch : choice.plan.launches) {
          EXPECT_GT(std::ranges::count(checked.launches, spec_of(launch), spec_of), 0)
              << routine.name << " has another " << launch.kernel.name;
        }
      }
    }
  }
}

}  // namespace
}  // namespace temper::testing
