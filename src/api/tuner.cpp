#include "tune/tuner.hpp"

#include <temper/tuning.h>

#include <cmath>

#include "api/arguments.hpp"
#include "api/boundary.hpp"
#include "core/text.hpp"
#include "os/files.hpp"
#include "os/large_stack.hpp"
#include "os/shared_library.hpp"
#include "tune/warm.hpp"

using namespace temper::impl;
using namespace temper::impl::api;

namespace {

// Sizes in the first release. These never change.
constexpr size_t kFirstProblemSize = 88;
constexpr size_t kFirstSummarySize = 24;

DType type_or(int64_t type, DType otherwise) {
  if (type == 0) return otherwise;
  const std::optional<DType> known = dtype_of(type);
  if (!known) reject("{} is not a temper_type", type);
  return *known;
}

WorkloadRow call_of(const temper_problem* pointer, const temper_queue& queue) {
  const temper_problem problem = read_struct(pointer, kFirstProblemSize, "a problem");
  const Routine& routine = find_routine(&required(problem.routine, "a problem's routine"));
  std::string transposes = problem.transposes != nullptr ? problem.transposes : "";
  if (transposes.size() > 2 || transposes.find_first_not_of("NTC") != std::string::npos) {
    reject("the transposes are '{}'; give at most two of N, T and C", printable(transposes));
  }
  transposes.resize(2, 'N');
  if (problem.count < 0) reject("a problem's count is {}; it cannot be negative", problem.count);

  const DType type = type_or(problem.type, DType::f32);
  return {.routine = std::string(routine.name),
          .shape = {.m = problem.m,
                    .n = problem.n,
                    .k = problem.k,
                    .batch = problem.batch == 0 ? 1 : problem.batch,
                    .type = type,
                    .out_type = type_or(problem.out_type, usual_out_type(routine, type)),
                    .mode = math_mode_of(problem.math_mode, queue),
                    .trans_a = static_cast<Transpose>(transposes[0]),
                    .trans_b = static_cast<Transpose>(transposes[1])},
          .count = problem.count > 0 ? std::optional(problem.count) : std::nullopt};
}

Workload workload_of(const temper_problem* const* problems, size_t count,
                     const temper_queue& queue) {
  Workload workload;
  for (size_t i = 0; i < count; ++i) {
    workload.push_back(call_of((&required(problems, "problems"))[i], queue));
  }
  return workload;
}

/// The `temper` command that was built or installed with this library. No other will do, because
/// the tuner and its workers exchange plain structs.
std::string worker_program() {
  std::string program = installed_command_file();
  if (!status_of(program)) fail(ErrorKind::file, "workers need {}, which is missing", program);
  return program;
}

temper_tuning_summary summary_of(std::span<const TunedRow> rows) {
  int64_t trials = 0;
  double sum_of_logs = 0;
  int timed = 0;
  for (const TunedRow& row : rows) {
    if (!row.error.empty()) {
      fail(ErrorKind::unsupported, "cannot tune {}: {}", to_string(row.call), row.error);
    }
    trials += row.trials;
    if (!row.before || !row.after) continue;
    sum_of_logs += std::log(row.before->seconds / row.after->seconds);
    ++timed;
  }
  return {.trials = trials, .speedup = std::exp(sum_of_logs / std::max(timed, 1))};
}

}  // namespace

temper_status temper_tune(const temper_queue* queue, const temper_problem* const* problems,
                          size_t problem_count, double budget_seconds,
                          temper_tuning_summary* summary) {
  return guarded([&] {
    const Target target = {required(queue, "the queue").queue.device()->info()};
    require_struct_size(required(summary, "summary").struct_size, kFirstSummarySize, "summary");
    if (!std::isfinite(budget_seconds) || budget_seconds <= 0) {
      reject("the budget is {}; it must be a number of seconds above 0", budget_seconds);
    }
    if (problem_count == 0) reject("there is no problem to tune");
    const Workload workload = workload_of(problems, problem_count, *queue);
    if (target.device.id.empty()) {
      fail(ErrorKind::unsupported, "a sub-device cannot be tuned; tune the whole device");
    }

    Database& database = queue->queue.database();
    const std::vector<TunedRow> rows = tune(tunable_calls(workload, target), target,
                                            {.budget_seconds = budget_seconds,
                                             .sources = database.sources(),
                                             .workers = {.command = {worker_program(), "worker"}}});
    database.files();  // Takes in the new records, and so outdates every queue's plans.
    write_struct(summary_of(rows), summary, kFirstSummarySize, "summary");
  });
}

temper_status temper_warm(temper_queue* queue, const temper_problem* const* problems,
                          size_t problem_count) {
  return guarded([&] {
    Queue& own = required(queue, "the queue").queue;
    const Workload workload = merge_repeats(workload_of(problems, problem_count, *queue));
    // Another on the same device, so that other threads' calls need not wait for this one.
    Queue warming(own.device());
    {
      const auto lock = own.lock();
      warming.set_scratch_limit(own.target().scratch_limit);
    }
    run_on_large_stack([&] {
      // A worker cannot open a sub-device, which has no id.
      if (workload.size() > 1 && !warming.target().device.id.empty()) {
        precompile(workload, warming, [](size_t, size_t) {},
                   {.command = {worker_program(), "worker"}});
      }
      load_choices(workload, warming);
    });
  });
}
