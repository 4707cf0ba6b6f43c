// Each of NVIDIA's warp instructions by name, since random configs reach them only by chance. A CPU
// runs their emulation.

#include "families/atoms.hpp"
#include "families/family.hpp"

namespace temper::testing {
namespace {

using namespace impl;

bool accepts(Queue& queue, const Config& config, const ProductCase& product) {
  return std::holds_alternative<Plan>(
      plan(TestProduct(queue, product).problem(), config, queue.target()));
}

class WarpAtom : public ::testing::TestWithParam<Atom> {};

INSTANTIATE_TEST_SUITE_P(, WarpAtom,
                         ::testing::Values(Atom{DType::f16}, Atom{DType::bf16}, Atom{DType::i8},
                                           Atom{DType::f32, MathMode::tf32}, Atom{DType::f64},
                                           Atom{DType::c64}, Atom{DType::f32}, Atom{DType::c32}),
                         name_of_atom);

TEST_P(WarpAtom, MatchesTheReferenceWithInputsAlongEitherDimension) {
  Queue queue = new_queue();
  const auto [type, mode] = GetParam();
  const Config config = safe_config(gemm_family(), {{"matrix_unit", 1},
                                                    {"threads_m", 8},
                                                    {"threads_n", 8},
                                                    {"item_n", 6},
                                                    {"tile_k", size_of(type) > 2 ? 16 : 32},
                                                    {"async_stages", 3}});
  // In one product, a runs along its rows and b along k; in the other, the reverse.
  for (const bool by_rows : {false, true}) {
    const Placement input = {.by_rows = by_rows, .conjugated = by_rows};
    const ProductCase shape = {
        .m = 40, .n = 52, .k = 100, .type = type, .a = input, .b = input, .mode = mode};
    if (!on_cpu() && !accepts(queue, config, shape)) GTEST_SKIP() << "no such matrix unit";
    expect_right(queue, config, shape);
  }
}

TEST(WarpAtoms, NeverRoundF32InputsInTheDefaultMode) {
  // Of these, only Hopper's warp instructions can take f64 instead.
  const Config atom =
      safe_config(gemm_family(), {{"matrix_unit", 1}, {"threads_m", 8}, {"item_n", 4}});
  const Problem problem = problem_of({.m = 256, .n = 256, .k = 256});
  Problem rounded = problem;
  rounded.mode = MathMode::tf32;
  for (const auto& [config, capability] :
       {std::pair{atom, 86}, {safe_config(gemm_sm90_family()), 90}}) {
    const Target target = {.device = described_nvidia_gpu(capability)};
    EXPECT_TRUE(std::holds_alternative<Refusal>(plan(problem, config, target)));
    EXPECT_TRUE(std::holds_alternative<Plan>(plan(rounded, config, target)));
  }
  EXPECT_TRUE(std::holds_alternative<Plan>(plan(problem, atom, {described_nvidia_gpu(90)})));
}

TEST(WarpAtoms, NeverLeaveAWarpWithOneF64Sum) {
  const Config atom = safe_config(gemm_family(), {{"matrix_unit", 1}, {"threads_m", 8}});
  const auto is_refused = [&](DType type) {
    const Problem problem =
        problem_of({.m = 256, .n = 256, .k = 256, .type = type, .out_type = type});
    return std::holds_alternative<Refusal>(plan(problem, atom, {described_nvidia_gpu(90)}));
  };
  EXPECT_TRUE(is_refused(DType::f64));
  EXPECT_TRUE(is_refused(DType::f32));
  EXPECT_FALSE(is_refused(DType::c64));
}

TEST(SubtileGroups, ShareAGroupInALargeBatchOfSmallMatrices) {
  Queue queue = new_queue();
  const Config config = safe_config(gemm_family());
  // The last group has subtile groups to spare.
  const int64_t batch = 32 * queue.target().device.limits.compute_units + 3;
  const ProductCase shape = {.m = 7, .n = 8, .k = 19, .batch = batch};
  const Planned planned = plan(TestProduct(queue, shape).problem(), config, queue.target());
  EXPECT_LE(std::get<Plan>(planned).launches.at(0).groups, batch / 2 + 1);
  expect_right(queue, config, shape);
}

}  // namespace
}  // namespace temper::testing
