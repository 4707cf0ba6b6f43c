#include "routines/steps.hpp"
#include "support/setup.hpp"
#include "verify/trial.hpp"
#include "workload/routine.hpp"

namespace temper::testing {
namespace {

using namespace impl;

Problem panel(const char* routine, DType type, int64_t m, int64_t n, int64_t batch = 1) {
  return problem_of(
      find_routine(routine),
      {.m = m, .n = n, .k = m * 3 / 4, .batch = batch, .type = type, .out_type = type});
}

void check(const Problem& problem, const char* family, const NamedIntegers& parameters) {
  Queue queue = new_queue();
  if (needs_fp64(problem.value_type) && !queue.target().device.limits.fp64) return;
  if (parameters.at("threads") > queue.target().device.limits.max_work_group) return;
  const Config config = safe_config(*find_family(family), parameters);
  // Other GPUs may have too few registers.
  const bool may_refuse = !on_cpu() && queue.target().device.ptx_architecture() == 0;
  if (may_refuse && std::holds_alternative<Refusal>(plan(problem, config, queue.target()))) return;
  const Verdict verdict = Trial(queue, problem).check(queue.prepare(problem, config));
  EXPECT_TRUE(verdict.correct) << to_string(task_of(problem)) << ": " << to_string(config)
                               << " errs by " << verdict.error;
}

TEST(Panels, AreRightInMemory) {
  for (const char* routine : {"getf2", "potf2", "geqr2"}) {
    for (const auto& [m, n] : {std::pair{150, 37}, {5, 70}, {3, 3}})
      check(panel(routine, DType::c32, m, n, 2), "panel", {{"threads", 16}});
  }
}

TEST(Panels, AreRightInTheRegistersOfOneGroup) {
  for (const auto& [m, n] : {std::pair{128, 32}, {101, 27}, {6, 30}, {1, 1}}) {
    check(panel("getf2", DType::f64, m, n), "panel", {{"threads", 64}, {"item_rows", 2}});
    check(panel("geqr2", DType::f64, m, n), "panel", {{"threads", 128}, {"item_rows", 32}});
  }
}

TEST(Panels, AreRightWhereGroupsShareThem) {
  const DeviceInfo& device = test_device()->info();
  const int64_t groups = std::min<int64_t>(device.limits.compute_units, 64);
  if (!capabilities_of(device).groups_can_wait || groups < 2)
    GTEST_SKIP() << "groups cannot wait for each other here";
  for (const auto& [m, n] : {std::pair<int64_t, int64_t>{64 * groups, 32}, {65, 27}}) {
    check(panel("getf2", DType::c32, m, n), "panel", {{"threads", 64}, {"item_rows", 1}});
    check(panel("geqr2", DType::c32, m, n), "panel", {{"threads", 128}, {"item_rows", 16}});
  }
}

TEST(Panels, AreRightWithALaunchForEachColumn) {
  for (const char* routine : {"getf2", "geqr2"}) {
    for (const auto& [m, n] : {std::pair{20'000, 32}, {65, 27}, {2, 1}})
      check(panel(routine, DType::c32, m, n), "panel", {{"threads", 64}, {"by_launches", 1}});
  }
}

TEST(Panels, CholeskysHasAnyHeight) {
  for (const auto& [m, n] : {std::pair{64, 64}, {300, 64}, {1000, 41}})
    check(panel("potf2", DType::c32, m, n), "panel", {{"threads", 256}, {"item_rows", 4}});
}

TEST(Panels, CholeskysDividesExactlyByPivotsOfAnySize) {
  Queue queue = new_queue();
  if (queue.target().device.limits.max_work_group < 128) return;
  const Problem problem = panel("potf2", DType::f32, 2, 2);
  const Executable executable =
      queue.prepare(problem, safe_config(panel_family(), {{"threads", 128}, {"item_rows", 4}}));
  const Trial trial(queue, problem);
  const Argument& a = trial.arguments()[0];
  for (const float root : {0x1p-62f, 7.0f, 0x3p62f, HUGE_VALF}) {
    const bool is_finite = std::isfinite(root);
    std::array<float, 4> values = {root * root, is_finite ? 3 * root : 1, 0,
                                   is_finite ? 25.0f : 16.0f};
    queue.stream().write(a.memory, a.offset * 4, std::as_bytes(std::span(values)));
    queue.launch(executable, trial.arguments());
    queue.stream().read(a.memory, a.offset * 4, std::as_writable_bytes(std::span(values)));
    EXPECT_FLOAT_EQ(values[0], root);
    EXPECT_FLOAT_EQ(values[1], is_finite ? 3 : 0) << root;
    EXPECT_FLOAT_EQ(values[3], 4) << root;
  }
}

TEST(Panels, SmallOnesOfABatchShareAGroup) {
  for (const int64_t order : {3, 21, 64}) {
    check(panel("getf2", DType::f32, order, order, 19), "panel",
          {{"threads", 64}, {"item_rows", 1}});
    check(panel("potf2", DType::f32, order, order, 19), "panel",
          {{"threads", 128}, {"item_rows", 4}});
    check(panel("geqr2", DType::f32, order, order, 19), "panel",
          {{"threads", 256}, {"item_rows", 16}});
  }
}

TEST(Interchanges, AreRightOverSeveralChunksInEitherDirection) {
  for (const bool backwards : {false, true}) {
    Problem problem = panel("laswp", DType::f32, 100, 11, 2);
    std::get<Factorization>(problem.kind).adjoint = backwards;
    std::get<Factorization>(problem.kind).first = 1000;
    check(problem, "interchange", {{"threads", 64}});
  }
}

TEST(Factorizations, AgreeWithTheHostsOnBatches) {
  Queue queue = new_queue();
  for (const Routine& routine : all_routines()) {
    if (!std::holds_alternative<Factorization>(routine.kind) || routine.base != &routine) continue;
    Trial trial(queue, problem_of(routine, {.m = 90, .n = 75, .k = 37, .batch = 4}));
    EXPECT_TRUE(trial.check([&] { call_routine(queue, trial); }).correct) << routine.name;
  }
}

}  // namespace
}  // namespace temper::testing
