// What can be shown for other vendors' GPUs without one.

#include "dispatch/choose.hpp"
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

Plan plan_on(const DeviceInfo& device, DType type) {
  const Problem problem = problem_of({4096, 4096, 4096, 1, type, usual_out_type(type)});
  return choose(problem, {device}, Database({})).plan;
}

TEST(AbsentDevices, UseTheirOwnMatrixAndDotInstructions) {
  using enum DType;
  const std::tuple<const char*, DType, std::string_view> cases[] = {
      {"gfx906", f16, "AMD_DOT2_F16"},
      {"gfx1031", i8, "AMD_DOT4_I8"},
      {"gfx1030", bf16, ""},
      {"gfx908", bf16, "MFMA_BF16_K8"},
      {"gfx90a", f64, "MFMA_F64"},
      {"gfx90a", f16, "MFMA_F32"},  // Its f16 instruction would lose subnormal inputs.
      {"gfx942", f16, "MFMA_F16"},
      {"gfx1103", bf16, "WMMA_BF16"},
      {"gfx1200", i8, "WMMA12_I8"},
      {"Intel(R) Arc(TM) A380 Graphics", f16, "DPAS8_F16"},
      {"Intel(R) Arc(TM) B570 Graphics", bf16, "DPAS16_BF16"},
      {"Intel(R) Graphics [0x7d55]", f16, "sub-groups"},  // Meteor Lake lacks DPAS.
      {"Mali-G78", i8, "OPENCL_DOT4_I8"}};
  for (const auto& [name, type, instruction] : cases) {
    EXPECT_EQ(plan_on(typical({.name = name}), type).relies_on, instruction) << name;
  }
  EXPECT_EQ(plan_on(typical({.platform = "rusticl", .name = "gfx1100"}), f16).relies_on, "");
}

TEST(AbsentDevices, LeaveLocalMemoryAloneWhereItDoesNotPay) {
  for (const char* name : {"Mali-G52", "Mali-G720", "Adreno 640", "Intel(R) UHD Graphics 620"}) {
    EXPECT_EQ(plan_on(typical({.name = name}), DType::f32).launches.at(0).kernel.local_bytes, 0);
  }
  for (const char* name : {"gfx1010", "Apple M2"}) {
    EXPECT_GT(plan_on(typical({.name = name}), DType::f32).launches.at(0).kernel.local_bytes, 0);
  }
}

TEST(AbsentDevices, InheritNoF64MatrixInstructionsUnlessKnownToHaveFastOnes) {
  const auto hopper = [](const char* name) {
    return typical({.platform = "CUDA", .name = name, .compute_capability = "9.0"});
  };
  for (const DType type : {DType::f32, DType::f64}) {
    EXPECT_EQ(plan_on(hopper("NVIDIA GH200 480GB"), type).relies_on, "MMA_F64");
    for (const char* name : {"NVIDIA H20", "NVIDIA H20-3e", "NVIDIA H800", "NVIDIA Novelty"}) {
      EXPECT_EQ(plan_on(hopper(name), type).relies_on, "") << name;
    }
  }
}

}  // namespace
}  // namespace temper::testing
