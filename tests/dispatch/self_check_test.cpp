#include "dispatch/self_check.hpp"

#include <cstdlib>

#include "blas/steps.hpp"
#include "dispatch/choose.hpp"
#include "dispatch/miniature.hpp"
#include "support/checks.hpp"
#include "support/problems.hpp"
#include "support/product.hpp"
#include "support/setup.hpp"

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
  const BinaryCache cache(cache_dir);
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
      const Product product(queue, {.m = 70, .n = 50, .k = 30});
      const Choice first = choose(product.problem(), queue.target(), queue.database());
      if (is_first) plant_miscompile(*queue.device(), cache_dir, first.plan.launches[0].kernel);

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
          EXPECT_GT(std::ranges::count(checked.launches, launch.kernel, &Launch::kernel), 0)
              << routine.name << " has another " << launch.kernel.name;
        }
      }
    }
  }
}

}  // namespace
}  // namespace temper::testing
