// Each row of the table of instructions but NVIDIA's, in a CPU's emulation.

#include "families/matmul/instructions.hpp"
#include "support/checks.hpp"
#include "support/setup.hpp"
#include "verify/trial.hpp"

namespace temper::testing {
namespace {

using namespace impl;

std::vector<Instruction> emulated_rows() {
  std::vector<Instruction> rows;
  std::ranges::copy_if(all_instructions(), std::back_inserter(rows), [](const Instruction& row) {
    return row.atom != Instruction::Atom::ldmatrix;
  });
  return rows;
}

class EmulatedInstruction : public ::testing::TestWithParam<Instruction> {
 protected:
  void SetUp() override {
    if (!on_cpu()) GTEST_SKIP() << "only a CPU emulates instructions";
    target.device.hardware.instructions = row.sets.substr(0, row.sets.find(' '));
    target.device.extensions.intel_matrix = true;
  }

  /// In one product, a runs along its rows and b along k; in the other, the reverse.
  void expect_right(const Config& config, DType type) {
    for (const Transpose transpose : {Transpose::none, Transpose::conjugate}) {
      expect_right(config, problem_of({72, 56, 104, 1, type, usual_out_type(type),
                                       MathMode::standard, transpose, transpose}));
    }
  }

  void expect_right(const Config& config, const Problem& problem) {
    const Planned planned = plan(problem, config, target);
    ASSERT_TRUE(std::holds_alternative<Plan>(planned)) << std::get<Refusal>(planned).reason;
    EXPECT_EQ(std::get<Plan>(planned).relies_on, row.name);
    EXPECT_TRUE(Trial(queue, problem).check(queue.load(std::get<Plan>(planned))).correct)
        << to_string(config) << " in " << name_of(Product(problem).a().type);
  }

  const Instruction& row = GetParam();
  Queue queue = new_queue();
  Target target = queue.target();
};

INSTANTIATE_TEST_SUITE_P(, EmulatedInstruction, ::testing::ValuesIn(emulated_rows()),
                         [](const auto& row) {
                           return fmt::format("{}_from_{}", row.param.name,
                                              name_of(row.param.input));
                         });

TEST_P(EmulatedInstruction, MatchesTheReferenceWithInputsAlongEitherDimension) {
  // Several warps, each with several blocks of a and of b.
  Config config =
      safe_config(gemm_family(),
                  {{"matrix_unit", 1},
                   {"threads_m", row.is_warp_wide() ? 2 * row.lanes_m : 4},
                   {"threads_n", row.is_warp_wide() ? (row.lanes() < 64 ? 2 : 1) * row.lanes_n : 4},
                   {"item_m", row.is_warp_wide() ? 2 * row.m / row.lanes_m : 4},
                   {"tile_k", 2 * row.k}});
  expect_right(config, row.input);
  if (row.input == DType::f32) expect_right(config, DType::c32);
  if (row.input == DType::f64) expect_right(config, DType::c64);
  if (is_activation(row.input)) {
    config.parameters["tile_k"] = 32;
    expect_right(
        config,
        problem_of({.m = 45, .n = 21, .k = 256, .type = DType::q4_k, .out_type = row.input}));
  }
  if (row.is_warp_wide()) return;
  expect_right(safe_config(gemm_registers_family(), {{"dot", 1}, {"item_m", 4}, {"tile_k", 16}}),
               row.input);
}

TEST(LaneMaps, GiveEveryElementOfAFactorToALane) {
  for (const Instruction& row : emulated_rows()) {
    for (const auto& [map, lines] : {std::pair{row.a, row.m}, {row.b, row.n}}) {
      EXPECT_TRUE(map.line_lanes == 1 || map.line_lanes == lines) << row.name;
      EXPECT_EQ(row.lanes() / map.line_lanes * map.run % row.k, 0) << row.name;
    }
    EXPECT_EQ(row.n, row.lanes_n) << row.name;
  }
}

}  // namespace
}  // namespace temper::testing
