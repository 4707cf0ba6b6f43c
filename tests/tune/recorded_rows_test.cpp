// A recorded call is the call that ran.

#include "dispatch/task.hpp"
#include "os/files.hpp"
#include "routines/steps.hpp"
#include "support/checks.hpp"
#include "support/problems.hpp"
#include "support/setup.hpp"
#include "workload/recorder.hpp"
#include "workload/routine.hpp"
#include "workload/workload.hpp"

namespace temper::testing {
namespace {

using namespace impl;

/// With other strides, triangles, scalars, batches and windows than the routine's example has.
Problem untidy_problem(const Routine& routine, const DeviceInfo& device, std::mt19937_64& random,
                       int64_t largest) {
  Problem problem = random_problem(routine, device, random, largest);
  const auto chance = [&] { return random() % 3 == 0; };
  const int64_t batch = routine.takes('*') && !chance() ? 3 : 1;
  problem.batch_by_offsets = routine.takes('*') && chance();
  if (auto* patches = std::get_if<Patches>(&problem.kind)) {
    patches->window.flipped = chance();
    if (chance()) patches->window.down.padding = patches->window.down.dilation = 2;
  }
  for (size_t slot = 0; slot < routine.signature.size(); ++slot) {
    const ArgumentSpec& spec = routine.signature[slot];
    Operand& operand = problem.operands[slot];
    operand.batch = batch;
    if (spec.form == ArgumentSpec::Form::scalar) {
      if (chance())
        operand.source = batch > 1 && chance() ? Source::host_per_matrix : Source::device;
      operand.type = accumulator_of(problem.operands[routine.a].type);
      if (spec.flags != 0 || chance()) operand.type = real_of(operand.type);
      continue;
    }
    if (!operand.is_plain() && operand.rows == operand.cols && chance())
      operand = transposed(operand);
    if (operand.is_plain() && chance()) {
      const int64_t factor = operand.cols == 1 && chance() ? -2 : 3;
      operand.row_stride *= factor;
      operand.col_stride *= factor;
    }
    if (chance()) operand.alignment = size_of(operand.type);
    operand.unit_diagonal =
        operand.structure == Structure::triangular && slot != routine.c && chance();
    const int64_t span =
        std::abs(operand.row_stride) * operand.rows + std::abs(operand.col_stride) * operand.cols;
    if (batch > 1 && !problem.batch_by_offsets) operand.batch_stride = 2 * span + 5;
  }
  return lowered_again(problem, /*checks=*/true);
}

TEST(RecordedRows, ComeBackAsTheProblemsThatRan) {
  const TemporaryFolder folder;
  const std::string path = folder.path() + "/calls.csv";
  std::mt19937_64 random(1);
  std::vector<Problem> problems;
  for (const Routine& routine : all_routines()) {
    for (int i = 0; i < 4; ++i)
      problems.push_back(untidy_problem(routine, {.limits = {.fp64 = true}}, random, 400));
  }
  problems.push_back(problem_of({.m = 5, .n = 4, .k = 0}));
  {
    Recorder recorder(path);
    for (const Problem& problem : problems) recorder.note(problem);
  }
  std::vector<Problem> read;
  for (const WorkloadRow& row : read_workload(path)) read.push_back(problem_of(row));
  for (const Problem& problem : problems) {
    EXPECT_EQ(std::ranges::count(read, problem), 1) << to_string(row_of(problem));
  }
}

TEST(RecordedRows, AreTunedUnderTheKeysThatTheirCallsLookUp) {
  std::mt19937_64 random(2);
  const Target target = {described_nvidia_gpu(90)};
  for (const Routine& routine : all_routines()) {
    const Problem problem = untidy_problem(routine, target.device, random, 400);
    const Workload tuned = tunable_calls({row_of(problem)}, target);
    for (const Part& part : parts_of(problem, target)) {
      const auto has_key = [&](const WorkloadRow& row) {
        Task task = task_of(tuned_problem_of(row));
        task.alignment = task_of(part.problem).alignment;
        return task == task_of(part.problem);
      };
      EXPECT_TRUE(std::ranges::any_of(tuned, has_key)) << to_string(row_of(problem));
    }
  }
}

TEST(RecordedRows, RunAndAreCheckedAsBenchDoes) {
  Queue queue = new_queue();
  std::mt19937_64 random(3);
  const std::vector<std::string_view> few = {"gemm", "gbmv", "her2", "rotm", "convgemm"};
  for (const Routine& routine : all_routines()) {
    if (on_cpu() && std::ranges::count(few, routine.name) == 0) continue;
    const WorkloadRow row = row_of(untidy_problem(routine, queue.target().device, random, 60));
    Trial trial(queue, problem_of(row));
    EXPECT_TRUE(trial.check([&] { call_routine(queue, trial); }).correct) << to_string(row);
  }
}

TEST(RecordedRows, DetailsThatNoCallCouldHaveAreRefused) {
  const auto refuses = [](const char* details, const char* words) {
    return rejects(words, [&] { problem_of(WorkloadRow{.shape = {8, 8, 8}, .details = details}); });
  };
  EXPECT_TRUE(refuses("A.stride=3", "'A.stride=3' is not a detail"));
  EXPECT_TRUE(refuses("A.col_stride=9x", "'9x' is not a whole number"));
  EXPECT_TRUE(refuses("alpha.source=disk", "use host, device or per_matrix"));
  EXPECT_TRUE(refuses("C.col_stride=3", "its elements overlap"));
  EXPECT_TRUE(refuses("A.cols=7", "A's columns must equal B's rows"));
  EXPECT_TRUE(refuses("A.col_bend=1", "describes no layout"));
}

}  // namespace
}  // namespace temper::testing
