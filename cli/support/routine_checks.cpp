#include "cli/support/routine_checks.hpp"

#include "cli/support/spread.hpp"
#include "core/error.hpp"
#include "routines/steps.hpp"
#include "tune/warm.hpp"
#include "workload/routine.hpp"

namespace temper::impl::cli {
namespace {

Shape awkward_shape(const Routine& routine, DType type) {
  const bool is_image = std::holds_alternative<Patches>(routine.kind);
  const auto size = [&](char name, int64_t value) { return routine.takes(name) ? value : 0; };
  return {.m = size('m', is_image ? 19 : 261),
          .n = size('n', is_image ? 23 : (routine.level == 1 ? 100'003 : 139)),
          .k = size('k', is_image ? 5 : 67),
          .type = type,
          .out_type = usual_out_type(routine, type)};
}

void check(RoutineCheck& result, Queue& queue) {
  const Problem problem = problem_of(result.call);
  for (const Part& part : parts_of(problem, queue.target())) {
    for (const auto& [candidate, reason, kind] : queue.choice_for(part.problem).refused) {
      if (kind != ErrorKind::build_failed) continue;
      result.passed_over.push_back(fmt::format("{}: {}", to_string(candidate.config), reason));
    }
  }
  Trial trial(queue, problem);
  const Verdict verdict = trial.check([&] { call_routine(queue, trial); });
  if (verdict.correct) return;
  result.failure =
      fmt::format("the result is wrong, by {:.2g} times a typical element", verdict.error);
}

}  // namespace

Workload calls_of(std::span<const Routine* const> routines, std::span<const DType> types) {
  Workload calls;
  for (const Routine* routine : routines) {
    for (const DType type : types) {
      if ((routine->input_types & bit_of(type)) == 0) continue;
      if (routine->out_type && type != DType::f32) continue;
      Shape shape = fitted_to_blocks(awkward_shape(*routine, type));
      calls.push_back({std::string(routine->name), shape});
      shape.trans_a = Transpose::transpose;
      if (routine->takes('a')) calls.push_back({std::string(routine->name), shape});
    }
  }
  // In a real type, a Hermitian routine is its symmetric one.
  return merge_repeats(calls);
}

std::vector<RoutineCheck> check_calls(const Workload& calls, Queue& queue, Progress& progress) {
  std::vector<RoutineCheck> results;
  for (const WorkloadRow& call : calls) {
    progress.counter("calls checked")(results.size(), calls.size());
    RoutineCheck& result = results.emplace_back(RoutineCheck{call});
    try {
      check(result, queue);
    } catch (const Error& error) {
      result.failure = error.what();
    }
  }
  return results;
}

}  // namespace temper::impl::cli
