#include <cstdlib>

#include "device/cuda/compiler.hpp"
#include "device/kernel_source.hpp"
#include "families/family.hpp"
#include "support/checks.hpp"
#include "support/setup.hpp"

namespace temper::testing {
namespace {

using namespace impl;

class Nvrtc : public ::testing::TestWithParam<int> {
 protected:
  void SetUp() override {
    if (compiler) return;
    ASSERT_EQ(std::getenv("TEMPER_TEST_REQUIRE_NVRTC"), nullptr) << "NVRTC is not installed";
    GTEST_SKIP() << "NVRTC is not installed";
  }

  /// False if the config is refused.
  bool compile(const Problem& problem, const Config& config) {
    const Planned planned = plan(problem, config, target);
    if (std::holds_alternative<Refusal>(planned)) return false;
    for (const Launch& launch : std::get<Plan>(planned).launches) {
      std::string code;
      EXPECT_NO_THROW(
          code = compiler->compile(kernel_source(launch.kernel, target.device), GetParam()))
          << to_string(config) << " for " << name_of(problem.a.type);
      EXPECT_THAT(code, ::testing::HasSubstr(std::string(launch.kernel.name)));
    }
    return true;
  }

  static constexpr int kNewestCuda = 20;
  std::optional<cuda::Compiler> compiler = cuda::Compiler::open(kNewestCuda);
  Target target = {.device = described_nvidia_gpu(GetParam())};
};

INSTANTIATE_TEST_SUITE_P(, Nvrtc, ::testing::Values(75, 80, 90),
                         ::testing::PrintToStringParamName());

TEST_P(Nvrtc, CompilesEveryFamilyInEveryType) {
  std::mt19937_64 random(GetParam());
  const auto transpose = [&] { return random() % 2 == 0 ? Transpose::none : Transpose::conjugate; };
  int compiled = 0;
  // Each type meets the safe config, a starting point and a random one, on one architecture each.
  int turn = GetParam() == 75 ? 0 : (GetParam() == 80 ? 1 : 2);
  for (const auto& types : product_types(target.device)) {
    const int64_t order = random() % 2 == 0 ? 256 : 2048;
    Problem problem = problem_of({order, order, 4096, 1, types.first, types.second,
                                  MathMode::standard, transpose(), transpose()});
    if (random() % 3 == 0) {
      problem.alpha = problem.beta = ScalarSource::memory;
      problem.batch_by_offsets = true;
    }
    ++turn;
    for (const Family* family : families_for(problem, target)) {
      std::vector<Config> configs = {safe_config(*family)};
      if (turn % 3 == 1) {
        configs = family->starting_points(problem, target);
        std::ranges::shuffle(configs, random);
      } else if (turn % 3 == 2) {
        configs = {random_accepted_config(*family, problem, target, random).value_or(configs[0])};
      }
      compiled += std::ranges::any_of(
          configs, [&](const Config& config) { return compile(problem, config); });
    }
  }
  EXPECT_GE(compiled, std::ssize(product_types(target.device)));
}

TEST_P(Nvrtc, ReportsTheCompilersLog) {
  EXPECT_TRUE(compiler->supports(GetParam()));
  EXPECT_TRUE(fails(ErrorKind::build_failed, "no_such_name",
                    [&] { compiler->compile("int x = no_such_name;", GetParam()); }));
}

}  // namespace
}  // namespace temper::testing
