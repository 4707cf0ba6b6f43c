#include <cstdlib>

#include "device/cuda/compiler.hpp"
#include "device/kernel_source.hpp"
#include "families/family.hpp"
#include "support/checks.hpp"
#include "support/problems.hpp"
#include "support/setup.hpp"

namespace temper::testing {
namespace {

using namespace impl;

constexpr int kNewestCuda = 20;

struct Machine {
  int architecture;
  int cuda_major = kNewestCuda;  ///< Of the driver.
};

void PrintTo(const Machine& machine, std::ostream* out) {
  *out << machine.architecture;
  if (machine.cuda_major != kNewestCuda) *out << "UnderCuda" << machine.cuda_major;
}

class Nvrtc : public ::testing::TestWithParam<Machine> {
 protected:
  void SetUp() override {
    if (compiler) return;
    // An old release is tried only where it is installed.
    ASSERT_TRUE(GetParam().cuda_major != kNewestCuda ||
                std::getenv("TEMPER_TEST_REQUIRE_NVRTC") == nullptr)
        << "NVRTC is not installed";
    GTEST_SKIP() << "no NVRTC for this machine is installed";
  }

  /// False if the config is refused.
  bool compile(const Problem& problem, const Config& config) {
    const Planned planned = plan(problem, config, target);
    if (std::holds_alternative<Refusal>(planned)) return false;
    for (const Launch& launch : std::get<Plan>(planned).launches) {
      if (launch.kernel.needs_sm90a && !compiler->targets_sm90a()) continue;
      std::string code;
      EXPECT_NO_THROW(code = compiler->compile(kernel_source(spec_of(launch), target.device)))
          << to_string(config) << " for " << name_of(shape_of(problem).type);
      EXPECT_THAT(code, ::testing::HasSubstr(std::string(launch.kernel.name)));
    }
    return true;
  }

  const int architecture = GetParam().architecture;
  std::optional<cuda::Compiler> compiler =
      cuda::Compiler::open(GetParam().cuda_major, architecture);
  Target target = {.device = described_nvidia_gpu(architecture)};
};

INSTANTIATE_TEST_SUITE_P(, Nvrtc,
                         ::testing::Values(Machine{75}, Machine{80}, Machine{90}, Machine{90, 11}),
                         ::testing::PrintToStringParamName());

TEST_P(Nvrtc, CompilesGemmInEveryType) {
  std::mt19937_64 random(architecture);
  const auto transpose = [&] { return random() % 2 == 0 ? Transpose::none : Transpose::conjugate; };
  // Each type meets the safe config, a starting point and a random one, on one architecture each.
  int turn = architecture == 75 ? 0 : (architecture == 80 ? 1 : 2);
  for (const auto& types : product_types(target.device)) {
    const Problem plain = problem_of({2048, 2048, 4096, 1, types.first, types.second,
                                      MathMode::standard, transpose(), transpose()});
    Problem varied = plain;
    if (random() % 2 == 0)
      operand(varied, 'a').cols = operand(varied, 'b').rows = operand(varied, 'c').rows =
          operand(varied, 'a').rows = 255;
    if (random() % 3 == 0) {
      varied.operands[0].source = varied.operands[3].source = Source::device;
      varied.batch_by_offsets = true;
    }
    ++turn;
    if (turn % 3 == 0) {
      EXPECT_TRUE(compile(varied, {.family = "gemm_direct"}));
    }
    for (const Family* family : families_for(plain, target)) {
      const bool can_vary =
          std::holds_alternative<Plan>(plan(varied, safe_config(*family), target));
      const Problem& problem = can_vary ? varied : plain;
      std::vector<Config> configs = {safe_config(*family)};
      if (turn % 3 == 1) {
        configs = family->starting_points(problem, target);
        std::ranges::shuffle(configs, random);
      } else if (turn % 3 == 2) {
        configs = {random_accepted_config(*family, problem, target, random).value_or(configs[0])};
      }
      const auto compiles = [&](const Config& config) { return compile(problem, config); };
      EXPECT_TRUE(std::ranges::any_of(configs, compiles))
          << family->name << " accepts no config for " << name_of(types.first);
    }
  }
}

TEST_P(Nvrtc, CompilesEveryRoutine) {
  std::mt19937_64 random(architecture);
  // The architectures share the routines out, since these kernels hold no special instructions.
  size_t turn = architecture == 75 ? 0 : (architecture == 80 ? 1 : 2);
  for (const Routine& routine : all_routines()) {
    const Problem problem = random_problem(routine, target.device, random);
    const std::vector<const Family*> families = families_for(problem, target);
    if (++turn % 3 != 0 || families.empty()) continue;
    std::vector<Config> configs = families.back()->starting_points(problem, target);
    std::ranges::shuffle(configs, random);
    EXPECT_TRUE(std::ranges::any_of(configs, [&](const Config& config) {
      return compile(problem, config);
    })) << routine.name;
  }
}

TEST_P(Nvrtc, CompilesQuantisedProducts) {
  const DType type =
      architecture == 75 ? DType::q4_k : (architecture == 80 ? DType::e4m3 : DType::q4_0);
  const Problem problem =
      problem_of({.m = 999, .n = 3, .k = 1024, .type = type, .out_type = DType::f16});
  EXPECT_TRUE(compile(problem, safe_config(gemm_quantized_family())));
  EXPECT_TRUE(compile(problem, safe_config(gemm_family(), {{"matrix_unit", architecture >= 80},
                                                           {"threads_m", 8},
                                                           {"tile_k", 32}})));
  const Problem of_blocks =
      problem_of({.m = 999, .n = 3, .k = 1024, .type = DType::q8_0, .out_type = DType::bf16});
  EXPECT_EQ(compile(of_blocks, safe_config(gemm_skinny_family())), architecture >= 80);
  EXPECT_EQ(compile(problem, safe_config(gemm_sm90_family(), {{"swap_inputs", 1}})),
            architecture == 90);
}

TEST_P(Nvrtc, CompilesPanels) {
  const DType type =
      architecture == 75 ? DType::f32 : (architecture == 80 ? DType::c64 : DType::f64);
  for (const auto& [routine, item_rows] : {std::pair{"getf2", 1}, {"potf2", 2}, {"geqr2", 16}}) {
    const Problem problem =
        problem_of(find_routine(routine), {.m = 999, .n = 32, .type = type, .out_type = type});
    EXPECT_TRUE(
        compile(problem, safe_config(panel_family(), {{"threads", 128}, {"item_rows", item_rows}})))
        << routine;
    const Config by_launches = safe_config(panel_family(), {{"threads", 256}, {"by_launches", 1}});
    EXPECT_EQ(compile(problem, by_launches), std::string_view(routine) != "potf2");
  }
}

TEST_P(Nvrtc, ReportsTheCompilersLog) {
  EXPECT_TRUE(fails(ErrorKind::build_failed, "no_such_name",
                    [&] { compiler->compile("int x = no_such_name;"); }));
}

}  // namespace
}  // namespace temper::testing
