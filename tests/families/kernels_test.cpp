// The kernels of gemm's families on the test device, with configs forced through overrides.
// RC_PARAMS="seed=N max_success=M" tries other, or more, random configs.

#include <rapidcheck.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "routines/run.hpp"
#include "support/product.hpp"
#include "support/setup.hpp"
#include "verify/trial.hpp"

namespace temper::testing {
namespace {

using namespace impl;

int64_t draw(int64_t least, int64_t most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

bool one_in(int64_t odds) { return draw(1, odds) == 1; }

template <typename Value>
Value draw_from(const std::vector<Value>& values) {
  return values[draw(0, std::ssize(values) - 1)];
}

/// Offsets, paddings and extents are multiples of `grain`, which sets the width of accesses.
Placement draw_placement(int64_t grain, bool plain, bool is_input) {
  Placement placement = {.by_rows = one_in(2),
                         .conjugated = is_input && one_in(2),
                         .offset = grain * draw(0, 2),
                         .padding = grain * draw(0, 2)};
  if (plain) return placement;
  placement.step = draw_from<int64_t>({1, 1, 1, -1, 2});
  placement.lines_backwards = one_in(3);
  placement.batching = static_cast<Batching>(draw(0, is_input ? 3 : 2));
  return placement;
}

/// All that decides which kernel is built. The extents are only remainders.
ProductCase draw_kind(const DeviceInfo& device) {
  const auto types = draw_from(product_types(device));
  const auto grain = draw_from<int64_t>({1, 1, 2, 4, 16, 16});
  const bool plain = !one_in(3);
  const auto draw_form = [&] { return static_cast<ScalarForm>(plain ? 0 : draw(0, 3)); };
  return {.m = grain * draw(1, 16 / grain),
          .n = grain * draw(1, 16 / grain),
          .k = grain * draw(1, 16 / grain),
          .batch = one_in(2) ? 1 : 3,
          .type = types.first,
          .out_type = types.second,
          .a = draw_placement(grain, plain, true),
          .b = draw_placement(grain, plain, true),
          .c = draw_placement(grain, plain, false),
          .alpha_form = draw_form(),
          .beta_form = draw_form(),
          .mode = static_cast<MathMode>(one_in(2) ? 0 : draw(1, 2))};
}

/// Smaller than any tile, middling, tall, wide and deep. The remainders stay, and so does the
/// kernel.
std::vector<ProductCase> draw_shapes(const ProductCase& kind) {
  std::vector<ProductCase> shapes;
  for (const auto& most : std::vector<std::array<int64_t, 3>>{
           {0, 0, 0}, {9, 9, 6}, {40, 1, 3}, {1, 40, 3}, {1, 1, 120}}) {
    ProductCase& shape = shapes.emplace_back(kind);
    shape.m += 16 * draw(most[0] / 2, most[0]);
    shape.n += 16 * draw(most[1] / 2, most[1]);
    shape.k += 16 * draw(most[2] / 2, most[2]);
    if (one_in(3)) shape.beta = 0;
  }
  return shapes;
}

class FamilyKernels : public ::testing::TestWithParam<const Family*> {
 protected:
  void SetUp() override {
    const auto runs = [&](const auto& types) {
      return takes(problem_of({256, 256, 256, 1, types.first, types.second}));
    };
    if (std::ranges::none_of(product_types(queue.target().device), runs)) {
      GTEST_SKIP() << family.name << " is not for this device";
    }
  }

  /// A CPU also runs the families meant for GPUs, so that they are tested everywhere.
  bool takes(const Problem& problem) const {
    const bool is_last_resort = family.name == "gemm_direct";
    return (on_cpu() || is_last_resort || family.suits(problem, queue.target())) &&
           std::holds_alternative<Plan>(plan(problem, safe_config(family), queue.target()));
  }

  /// The config must solve each shape that it accepts.
  void check_shapes(const Config& config, const std::vector<ProductCase>& shapes) {
    force(queue, config);
    for (const ProductCase& shape : shapes) {
      const TestProduct product(queue, shape);
      if (std::holds_alternative<Refusal>(plan(product.problem(), config, queue.target())))
        continue;
      RC_LOG() << to_string(config) << "\n  " << to_string(shape) << '\n';
      RC_ASSERT(uses(queue, product.problem(), config));
      product.run();
      if (const auto verdict = product.is_right(); !verdict) RC_FAIL(verdict.message());
    }
  }

  using ConfigSource = std::function<std::optional<Config>(const Problem&, std::mt19937_64&)>;

  void check_configs(int count, const ConfigSource& source) {
    const auto property = [&] {
      const std::vector<ProductCase> shapes = draw_shapes(draw_kind(queue.target().device));
      const Problem middling = TestProduct(queue, shapes[1]).problem();
      RC_PRE(takes(middling));
      std::mt19937_64 random(draw(0, INT32_MAX));
      const std::optional<Config> config = source(middling, random);
      RC_PRE(config.has_value());
      check_shapes(*config, shapes);
    };
    rc::detail::TestParams parameters = {.seed = static_cast<uint64_t>(count), .maxSuccess = count};
    if (std::getenv("RC_PARAMS") != nullptr) parameters = rc::detail::configuration().testParams;
    parameters.maxDiscardRatio = 200;
    parameters.disableShrinking = true;  // Each step would build a kernel.
    const auto result = rc::detail::checkTestable(property, rc::detail::TestMetadata{}, parameters);
    std::ostringstream report;
    rc::detail::printResultMessage(result, report);
    EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << report.str();
  }

  const Family& family = *GetParam();
  Queue queue = new_queue();
};

INSTANTIATE_TEST_SUITE_P(, FamilyKernels,
                         ::testing::Values(find_family("gemm"), find_family("gemm_registers"),
                                           find_family("gemm_cpu"), find_family("gemm_sm90"),
                                           find_family("gemm_direct")),
                         [](const auto& family) { return std::string(family.param->name); });

TEST_P(FamilyKernels, RandomAcceptedConfigsMatchTheReference) {
  if (family.parameters.empty()) GTEST_SKIP() << "its safe config is the only one";
  check_configs(on_cpu() ? 8 : 40, [&](const Problem& problem, std::mt19937_64& random) {
    return random_accepted_config(family, problem, queue.target(), random);
  });
}

TEST_P(FamilyKernels, StartingPointsMatchTheReference) {
  if (family.parameters.empty()) GTEST_SKIP() << "its safe config is the only one";
  check_configs(on_cpu() ? 3 : 15, [&](const Problem& problem, std::mt19937_64& random) {
    std::vector<Config> configs = family.starting_points(problem, queue.target());
    std::erase_if(configs, [&](const Config& config) {
      return std::holds_alternative<Refusal>(plan(problem, config, queue.target()));
    });
    return configs.empty() ? std::nullopt : std::optional(configs[random() % configs.size()]);
  });
}

TEST_P(FamilyKernels, TheSafeConfigMatchesTheReference) {
  check_configs(on_cpu() && !family.parameters.empty() ? 2 : 6,
                [&](const Problem&, std::mt19937_64&) { return safe_config(family); });
}

TEST_P(FamilyKernels, ScratchStaysWithinItsCap) {
  const ProductCase deep = {.m = 16, .n = 16, .k = 4096, .type = DType::f16};
  const Problem problem = TestProduct(queue, deep).problem();
  std::mt19937_64 random(1);
  std::optional<Config> config;
  int64_t wanted = 0;
  for (int attempt = 0; attempt < 200 && wanted == 0 && takes(problem); ++attempt) {
    config = random_accepted_config(family, problem, queue.target(), random);
    if (config) wanted = std::get<Plan>(plan(problem, *config, queue.target())).scratch_bytes;
  }
  if (wanted == 0) GTEST_SKIP() << family.name << " needs no scratch memory here";

  force(queue, *config);
  for (const int64_t cap : {wanted, wanted - 1, int64_t{0}}) {
    queue.set_scratch_limit(cap);
    EXPECT_TRUE(computes(queue, deep)) << to_string(*config);
    EXPECT_LE(queue.scratch_bytes(), cap);
    EXPECT_TRUE(cap < wanted || queue.scratch_bytes() == wanted);
  }
}

TEST(TiledProducts, WriteOnlyATriangleWhereAsked) {
  Queue queue = new_queue();
  const Problem problem = problem_of(find_routine("gemmt"), {.n = 101, .k = 2050});
  for (const int64_t split_groups : {0, 16}) {
    const Config config = safe_config(*find_family("gemm"), {{"split_groups", split_groups}});
    EXPECT_TRUE(Trial(queue, problem).check(queue.prepare(problem, config)).correct)
        << to_string(config);
  }
}

TEST_P(FamilyKernels, IndicesMayExceedThirtyTwoBits) {
  // A, B and C are blocks of one matrix whose last column starts beyond element 2^31.
  constexpr int64_t kOrder = 8;
  constexpr int64_t kPitch = round_up((int64_t{1} << 31) / (kOrder - 1), 64) + 64;
  constexpr int64_t kBytes = 2 * ((kOrder - 1) * kPitch + 3 * kOrder);
  if (kBytes > queue.target().device.limits.max_allocation_bytes) GTEST_SKIP() << "needs 4 GiB";
  const Buffer buffer(queue.device(), kBytes);
  TestProduct tight(queue, {.m = kOrder, .n = kOrder, .k = kOrder, .type = DType::f16});
  GemmArguments call = tight.call();

  const auto copy_columns = [&](const View& from, const View& to) {
    std::array<std::byte, 2 * kOrder> column = {};
    for (int64_t col = 0; col < kOrder; ++col) {
      queue.stream().read(from.memory, 2 * (from.offset + col * from.col_stride), column);
      queue.stream().write(to.memory, 2 * (to.offset + col * to.col_stride), column);
    }
  };
  int64_t block = 0;
  for (View* view : {&call.a, &call.b, &call.c}) {
    const View original = *view;
    view->memory = buffer.memory();
    view->col_stride = kPitch;
    view->offset = kOrder * block++;
    copy_columns(original, *view);
  }
  const Problem problem = tight.lowered(call).problem;
  if (!takes(problem)) GTEST_SKIP() << family.name << " refuses such strides";
  force(queue, safe_config(family));
  ASSERT_TRUE(uses(queue, problem, safe_config(family)));
  tight.run(call);
  copy_columns(call.c, tight.c.view());
  EXPECT_TRUE(tight.is_right());
}

}  // namespace
}  // namespace temper::testing
