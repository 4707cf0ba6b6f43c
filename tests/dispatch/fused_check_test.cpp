// The first-use check of formulas with functions, whose errors the host can only estimate.

#include "support/problems.hpp"
#include "support/setup.hpp"
#include "verify/miniature.hpp"
#include "verify/trial.hpp"

namespace temper::testing {
namespace {

using namespace impl;

Formula of(Function function, Formula x, Formula y = {}) { return {function, false, {x, y}}; }

/// Whether the check of `right` passes its own kernel, and fails that of `wrong`.
void expect_told_apart(const Problem& right, const Problem& wrong) {
  Queue queue = new_queue();
  Trial trial(queue, right);
  EXPECT_TRUE(trial.check(queue.executable_for(right)).correct);
  EXPECT_FALSE(trial.check(queue.executable_for(wrong)).correct);
}

TEST(FusedChecks, TellOneActivationFromAnother) {
  const auto with = [](Function activation) {
    Problem problem = problem_of({.m = 40, .n = 24, .k = 16});
    std::get<MatMul>(problem.kind).epilogue = of(activation, scaled(scalar(0), the_sum()));
    return problem;
  };
  expect_told_apart(with(Function::gelu), with(Function::silu));
}

TEST(FusedChecks, NoticeASoftmaxThatIsSlightlyOff) {
  for (const int64_t length : {70, 16384}) {
    const Problem right = miniature_of(problem_of(find_routine("softmax"), {.m = length, .n = 9}));
    Problem wrong = right;
    Formula& output = std::get<LineFolds>(wrong.kind).outputs[0].formula;
    output = of(Function::multiply, output, constant(1.02));
    expect_told_apart(right, wrong);
  }
}

}  // namespace
}  // namespace temper::testing
