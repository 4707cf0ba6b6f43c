#include "dispatch/choose.hpp"
#include "routines/steps.hpp"
#include "support/checks.hpp"
#include "support/problems.hpp"
#include "support/setup.hpp"
#include "verify/trial.hpp"

namespace temper::testing {
namespace {

using namespace impl;

Plan plan_on(const DeviceInfo& device, const Shape& shape) {
  return choose(problem_of(shape), {device}, Database({.shipped = false})).plan;
}

double seconds_of_a_part(const Plan& plan) {
  const Launch& launch = plan.launches.at(0);
  return plan.estimated_seconds * real(launch.groups_at_once) / real(launch.groups);
}

TEST(Watchdog, CutsALongProductOnAPhoneButNotAShortOne) {
  const DeviceInfo mali =
      described({.strings = {.name = "Mali-G52"}, .limits = {.compute_units = 2}});
  for (const Shape& shape : {Shape{2048, 2048, 2048}, Shape{32, 32, 50'000'000}}) {
    const Plan plan = plan_on(mali, shape);
    EXPECT_GT(plan.estimated_seconds, mali.hardware.watchdog_seconds / 2);
    EXPECT_GT(seconds_of_a_part(plan), 0);
    EXPECT_LT(seconds_of_a_part(plan), mali.hardware.watchdog_seconds / 5);
  }
  EXPECT_EQ(plan_on(mali, {256, 256, 256}).launches.at(0).groups_at_once, 0);
}

TEST(Watchdog, LeavesAGpuWithoutOneAlone) {
  for (const DeviceInfo& device :
       {described_nvidia_gpu(90), described({.strings = {.name = "gfx942"}})}) {
    EXPECT_EQ(plan_on(device, {32768, 32768, 32768}).launches.at(0).groups_at_once, 0);
  }
}

TEST(Watchdog, LaunchesInPartsGiveTheSameResults) {
  Queue queue = new_queue();
  Target hasty = queue.target();
  hasty.device.hardware.watchdog_seconds = 1e-9;
  hasty.device.limits.compute_units = 3;
  const std::tuple<const char*, Shape, Config> cases[] = {
      {"gemm", {.m = 100, .n = 90, .k = 70}, safe_config(gemm_registers_family())},
      {"trsm", {.m = 64, .n = 50}, safe_config(trisolve_family())},
      {"dot", {.n = 9000}, safe_config(reduce_family())},
      {"axpy", {.n = 90'000}, safe_config(map_family())}};
  for (const auto& [routine, shape, config] : cases) {
    const Problem problem = as_step(problem_of(find_routine(routine), shape));
    const Plan cut = std::get<Plan>(plan(problem, config, hasty));
    const Launch& launch = cut.launches.at(0);
    ASSERT_GT(launch.groups_at_once, 0) << routine;
    ASSERT_LT(launch.groups_at_once, launch.groups) << routine;
    EXPECT_TRUE(Trial(queue, problem).check(queue.load(cut)).correct) << routine;
  }
}

}  // namespace
}  // namespace temper::testing
