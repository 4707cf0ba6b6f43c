#include <cmath>

#include "families/family.hpp"
#include "families/hardware/gpu_model.hpp"
#include "support/checks.hpp"
#include "support/setup.hpp"

namespace temper::testing {
namespace {

using namespace impl;
using ::testing::HasSubstr;

std::string refusal_of(const Planned& planned) {
  const auto* refusal = std::get_if<Refusal>(&planned);
  return refusal != nullptr ? refusal->reason : "";
}

std::vector<DeviceInfo> described_devices() {
  const DeviceLimits tiny = {
      .compute_units = 1, .max_work_group = 16, .local_memory_bytes = 16 * kKiB};
  const DeviceLimits cpu = {.compute_units = 8,
                            .max_work_group = 4096,
                            .local_memory_bytes = 512 * kKiB,
                            .vector_bytes = 32};
  return {{},
          {.limits = tiny},
          {.strings = {.type = DeviceType::cpu}, .limits = tiny},
          {.strings = {.type = DeviceType::cpu}, .limits = cpu},
          described_nvidia_gpu(75),
          described_nvidia_gpu(90)};
}

std::vector<Problem> varied_problems() {
  std::vector<Problem> problems;
  for (const auto& types : product_types({})) {
    for (const auto& sizes : std::vector<std::array<int64_t, 4>>{
             {1, 1, 1, 1}, {37, 19, 0, 5}, {512, 8, 500'000, 1}, {50'000, 50'000, 64, 1}}) {
      for (const Transpose transpose : {Transpose::none, Transpose::conjugate}) {
        problems.push_back(problem_of({sizes[0], sizes[1], sizes[2], sizes[3], types.first,
                                       types.second, MathMode::standard, transpose, transpose}));
      }
    }
  }
  return problems;
}

TEST(Rules, ParameterTablesAreAscendingAndHoldTheirSafeValues) {
  for (const Family* family : all_families()) {
    EXPECT_EQ(find_family(family->name), family);
    for (const Parameter& parameter : family->parameters) {
      EXPECT_TRUE(std::ranges::is_sorted(parameter.values)) << parameter.name;
      EXPECT_EQ(std::ranges::count(parameter.values, parameter.safe), 1) << parameter.name;
    }
  }
}

TEST(Rules, SomeTiledSafeConfigRunsEveryProblemOnEveryDeviceWithoutScratch) {
  for (const DeviceInfo& device : described_devices()) {
    const Target target = {.device = device, .scratch_limit = 0};
    for (const Problem& problem : varied_problems()) {
      const auto runs = [&](const Family* family) {
        return family->name != "gemm_direct" &&
               refusal_of(plan(problem, safe_config(*family), target)).empty();
      };
      EXPECT_TRUE(std::ranges::any_of(all_families(), runs))
          << name_of(shape_of(problem).type) << ", m " << problem.m();
    }
  }
}

TEST(Rules, LlvmpipeGetsNoProblemWhoseLoopsItWouldCutShort) {
  const Target target = {{.strings = {.platform = std::string("rusticl"),
                                      .name = "llvmpipe (LLVM 15.0.6, 256 bits)",
                                      .driver_version = "22.3.6"}}};
  const auto refusal = [&](const Problem& problem) {
    return refusal_of(plan(problem, safe_config(*families_for(problem, target).at(0)), target));
  };
  EXPECT_EQ(refusal(problem_of({500, 500, 500})), "");
  EXPECT_THAT(refusal(problem_of({1, 1, 70'000})), HasSubstr("llvmpipe"));
  EXPECT_THAT(refusal(problem_of(find_routine("dot"), {.n = int64_t{1} << 34})),
              HasSubstr("llvmpipe"));
}

TEST(Rules, AcceptedPlansFitTheDeviceAndHaveACost) {
  int accepted = 0;
  for (const DeviceInfo& device : described_devices()) {
    const Target target = {.device = device, .scratch_limit = kMiB};
    for (const Problem& problem : varied_problems()) {
      for (const Family* family : families_for(problem, target)) {
        for (const Config& config : family->starting_points(problem, target)) {
          const Planned planned = plan(problem, config, target);
          const auto* result = std::get_if<Plan>(&planned);
          if (result == nullptr) continue;
          ++accepted;
          ASSERT_LE(result->scratch_bytes, kMiB) << to_string(config);
          ASSERT_TRUE(std::isfinite(result->estimated_seconds) && result->estimated_seconds > 0)
              << to_string(config) << ", k " << Product(problem).k();
          for (const Launch& launch : result->launches) {
            ASSERT_GE(launch.groups, 1) << to_string(config);
            ASSERT_LE(launch.kernel.group_size, device.limits.max_work_group);
            ASSERT_LE(launch.kernel.local_bytes, device.limits.local_memory_bytes);
          }
        }
      }
    }
  }
  EXPECT_GT(accepted, 0);
}

TEST(Rules, CostsDoNotFollowTheSmallCacheThatNvidiasOpenClReports) {
  DeviceInfo reported = described_nvidia_gpu(80);
  reported.strings.platform = kNvidiaOpenClPlatform;
  reported = described(reported);
  reported.limits.cache_bytes = 3024 * kKiB;  // An A100's first-level caches.
  EXPECT_GE(gpu_model_of(reported).cache_bytes, 40 * kMiB);

  // CUDA's figure is believed.
  reported.strings.platform = kCudaPlatform;
  EXPECT_EQ(gpu_model_of(described(reported)).cache_bytes, 3024 * kKiB);
}

TEST(Rules, MalformedConfigsAreRefusedInWords) {
  const Problem problem = problem_of({.m = 256, .n = 256, .k = 256});
  const Target target = {.device = described_nvidia_gpu(90)};
  EXPECT_THAT(refusal_of(plan(problem, {.family = "retired"}, target)), HasSubstr("'retired'"));
  for (const Family* family : families_for(problem, target)) {
    Config extended = safe_config(*family);
    extended.parameters["unheard_of"] = 1;
    EXPECT_THAT(refusal_of(plan(problem, extended, target)), HasSubstr("unheard_of"));
    for (const Parameter& parameter : family->parameters) {
      const std::string name(parameter.name);
      Config config = safe_config(*family);
      config.parameters[name] = parameter.values.back() + 1;
      EXPECT_THAT(refusal_of(plan(problem, config, target)), HasSubstr(name + " cannot be"));
      config.parameters.erase(name);
      EXPECT_THAT(refusal_of(plan(problem, config, target)), HasSubstr(name + " is missing"));
    }
  }
}

}  // namespace
}  // namespace temper::testing
