// What can be shown for other vendors' GPUs without one.

#include <cstdlib>
#include <fstream>
#include <set>

#include "device/kernel_source.hpp"
#include "dispatch/choose.hpp"
#include "launch/launcher.hpp"
#include "routines/steps.hpp"
#include "runtimes/devices.hpp"
#include "support/checks.hpp"
#include "support/problems.hpp"
#include "verify/miniature.hpp"

namespace temper::testing {
namespace {

using namespace impl;

TEST(AbsentDevices, HaveAPlanWithinTheirLimitsForEveryRoutine) {
  const Database shipped({});
  std::mt19937_64 random(1);
  for (const DeviceInfo& device : absent_devices()) {
    const Target target = {device};
    for (const Routine& routine : all_routines()) {
      const bool sums_in_f64 = routine.name == "sdsdot" || routine.name == "dsdot";
      if (sums_in_f64 && !device.limits.fp64) continue;
      SCOPED_TRACE(device.strings.name + ", " + std::string(routine.name));
      for (const int64_t largest : {40, 3000}) {
        for (const Part& part :
             parts_of(random_problem(routine, device, random, largest), target)) {
          const Choice choice = choose(part.problem, target, shipped);
          EXPECT_EQ(choice.winner.level, Level::estimate) << "it inherited another vendor's config";
          for (const Launch& launch : choice.plan.launches) {
            EXPECT_LE(launch.kernel.group_size, device.limits.max_work_group);
            EXPECT_LE(launch.kernel.local_bytes, device.limits.local_memory_bytes);
          }
          EXPECT_TRUE(std::holds_alternative<Plan>(
              plan(miniature_of(part.problem), choice.winner.config, target)));
        }
      }
    }
  }
}

/// TEMPER_TEST_CLANG is the command for a clang that finds ROCm's device libraries.
TEST(AmdCompiler, TurnsEveryPortableKernelIntoMachineCode) {
  const char* clang = std::getenv("TEMPER_TEST_CLANG");
  ASSERT_NE(clang, nullptr);
  const Target target = {absent_devices().front()};
  const Database shipped({});
  const TemporaryFolder folder;
  const std::string file = folder.path() + "/kernel";
  const std::string command = fmt::format(
      "{0} -x cl -cl-std=CL1.2 --target=amdgcn-amd-amdhsa -mcpu={1} -O3 -c "
      "-o '{2}.o' '{2}.cl'",
      clang, target.device.strings.name, file);

  std::set<std::pair<std::string_view, DType>> compiled;
  std::set<std::string_view> names;
  const auto compile = [&](const Plan& plan, DType type) {
    for (const Launch& launch : plan.launches) {
      if (!compiled.emplace(launch.kernel.name, type).second) continue;
      names.insert(launch.kernel.name);
      std::ofstream(file + ".cl") << kernel_source(spec_of(launch), target.device);
      EXPECT_EQ(std::system(command.c_str()), 0) << launch.kernel.name << " in " << name_of(type);
    }
  };
  std::mt19937_64 random(1);
  for (const Routine& routine : all_routines()) {
    const Problem problem = random_problem(routine, target.device, random);
    for (const Part& part : parts_of(problem, target)) {
      compile(choose(part.problem, target, shipped).plan, shape_of(problem).type);
    }
  }
  compile(choose(problem_of({.m = 16, .n = 16, .k = 100'000}), target, shipped).plan, DType::f32);
  compile(std::get<Plan>(plan(problem_of({16, 16, 16}), {.family = "gemm_direct"}, target)),
          DType::f32);
  EXPECT_THAT(
      names, ::testing::IsSupersetOf({"gemm", "gemm_direct", "gemm_sum_splits", "givens", "map",
                                      "map_patches", "matvec", "reduce", "transpose", "trisolve"}));
}

}  // namespace
}  // namespace temper::testing
