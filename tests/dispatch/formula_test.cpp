// Formulas that no routine has: kernels, records and the reference take them as they are.

#include "dispatch/choose.hpp"
#include "support/checks.hpp"
#include "support/problems.hpp"
#include "support/product.hpp"
#include "support/setup.hpp"
#include "verify/trial.hpp"

namespace temper::testing {
namespace {

using namespace impl;

TEST(Formulas, ABiasWithReluRunsInEveryFamilyOfProducts) {
  Queue queue = new_queue();
  const DType type = on_cpu() ? DType::f32 : DType::f16;
  int families = 0;
  for (const char* name : {"gemm", "gemv"}) {
    const Problem plain = problem_of(find_routine(name),
                                     {.m = 136, .n = 72, .k = 264, .type = type, .out_type = type});
    for (const Family* family : all_families()) {
      const Problem problem = with_bias_and_relu(plain, plain.n() == 1 || families % 2 == 0);
      if (plain.n() == 1 && family->solves(problem_of({8, 8, 8}))) continue;
      if (std::holds_alternative<Refusal>(plan(problem, safe_config(*family), queue.target())))
        continue;
      EXPECT_TRUE(Trial(queue, problem).check(queue.prepare(problem, safe_config(*family))).correct)
          << family->name;
      ++families;
    }
  }
  EXPECT_GE(families, 3);
}

TEST(Formulas, AnEpilogueSharesItsProductsRecordsAndGivesWhatItSays) {
  Queue queue = new_queue();
  const Problem plain = problem_of({.m = 2, .n = 2, .k = 1});
  const Problem problem = with_bias_and_relu(plain, true);
  EXPECT_TRUE(task_of(problem) == task_of(plain));

  const std::array<float, 10> before = {1, -2, 3, 4, 0.5, 7, NAN, NAN, NAN, NAN};
  const Buffer buffer(queue.device(), sizeof before);
  queue.stream().write(buffer.memory(), 0, std::as_bytes(std::span(before)));
  const auto view = [&](Slot slot, int64_t offset) {
    return View{problem.operands[slot], buffer.memory(), offset};
  };
  Call call = {problem, {1.0, view(1, 0), view(2, 2), 0.0, view(4, 6), view(5, 4)}};
  describe_operands(call);
  run(queue, call);
  std::array<float, 4> c = {};
  queue.stream().read(buffer.memory(), 6 * sizeof(float), std::as_writable_bytes(std::span(c)));
  EXPECT_EQ(c, (std::array<float, 4>{3.5, 1, 4.5, 0}));
}

TEST(Formulas, AnElementWiseRoutineIsOneRow) {
  using Form = ArgumentSpec::Form;
  const Definition row = {.variants = {{"clip", "n"}},
                          .level = 1,
                          .signature = {{"floor", Form::scalar, "11"},
                                        {"x", Form::vector, "n1", 'a'},
                                        {"y", Form::vector, "n1", 'c', ArgumentSpec::kWritten}},
                          .kind = Map{{{2, maximum(element(1), scalar(0))}}}};
  Routine clip(row.variants[0], row);
  clip.base = &clip;
  Queue queue = new_queue();
  Trial trial(queue, problem_of(clip, {.n = 1001}));
  const auto call_clip = [&](const Arguments& arguments) {
    Call call = {.arguments = arguments};
    call_routine(queue, clip, call);
  };
  EXPECT_TRUE(trial.check_each_store(call_clip).correct);
  EXPECT_EQ(task_of(trial.problem()).kernel, "clip");
}

}  // namespace
}  // namespace temper::testing
