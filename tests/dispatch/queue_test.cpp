#include "dispatch/queue.hpp"

#include "support/checks.hpp"
#include "support/product.hpp"
#include "support/setup.hpp"
#include "verify/trial.hpp"

namespace temper::testing {
namespace {

using namespace impl;

class OnQueue : public ::testing::Test {
 protected:
  Queue queue = new_queue();
  Problem problem = problem_of({.m = 37, .n = 19, .k = 53});
  Config safe = safe_config(*families_for(problem, queue.target()).at(0));
};

TEST_F(OnQueue, AnOverrideReplacesACachedPlan) {
  queue.executable_for(problem);
  force(queue, safe);
  EXPECT_TRUE(uses(queue, problem, safe));
}

TEST_F(OnQueue, NewSizesReuseTheKernel) {
  const Problem larger = problem_of({.m = 1037, .n = 519, .k = 253});
  EXPECT_EQ(queue.prepare(problem, safe).kernels.at(0), queue.prepare(larger, safe).kernels.at(0));
}

TEST_F(OnQueue, AConfigThatCannotRunIsRefusedOrPassedOver) {
  Config extreme = safe;
  for (const Parameter& parameter : find_family(safe.family)->parameters) {
    extreme.parameters[std::string(parameter.name)] = parameter.values.back();
  }
  EXPECT_TRUE(
      fails(ErrorKind::unsupported, "is refused", [&] { queue.prepare(problem, extreme); }));
  force(queue, extreme);
  EXPECT_TRUE(computes(queue, {}));
}

TEST_F(OnQueue, LiftingTheScratchLimitDoesNotTakeAllMemory) {
  queue.set_scratch_limit(INT64_MAX);
  queue.load({.scratch_bytes = 1});
  EXPECT_GT(queue.scratch_bytes(), kDefaultScratchLimit);
  EXPECT_LE(queue.scratch_bytes(), 1024 * kMiB);
}

TEST_F(OnQueue, TrialCatchesOneWrongElementWhereverItIs) {
  for (const DType type : {DType::f32, DType::f16, DType::c32}) {
    const Problem batched = problem_of({37, 19, 53, 3, type, type});
    Trial trial(queue, batched);
    const Executable& executable = queue.executable_for(batched);
    EXPECT_TRUE(trial.check(executable).correct);
    EXPECT_FALSE(trial.check([] {}).correct) << "the last result was left in c";

    const Number slightly = is_complex(type) ? Number(0, 0.05) : Number(0.05);
    for (const int64_t element : {0, 1000, 37 * 19 * 3 - 1}) {
      for (const Number error : {slightly, Number(NAN)}) {
        const auto run_and_spoil = [&] {
          queue.launch(executable, trial.arguments());
          std::vector<std::byte> bytes(size_of(type));
          const int64_t at = (trial.result().offset + element) * size_of(type);
          queue.stream().read(trial.result().memory, at, bytes);
          store_element(type, load_element(type, bytes.data()) + error, bytes.data());
          queue.stream().write(trial.result().memory, at, bytes);
        };
        EXPECT_FALSE(trial.check(run_and_spoil).correct) << name_of(type) << " at " << element;
      }
    }
  }
}

TEST_F(OnQueue, TheReferenceCatchesAWrongElementAndAStrayWrite) {
  for (const int64_t element : {0, 37}) {  // The second is padding.
    const TestProduct product(queue, {.c = {.padding = 2}});
    product.run();
    ASSERT_TRUE(product.is_right());
    float value = 0;
    const auto bytes = std::as_writable_bytes(std::span(&value, 1));
    queue.stream().read(product.c.view().memory, 4 * element, bytes);
    value = std::isnan(value) ? 0 : value + 0.001F;
    queue.stream().write(product.c.view().memory, 4 * element, bytes);
    EXPECT_FALSE(product.is_right());
  }
}

}  // namespace
}  // namespace temper::testing
