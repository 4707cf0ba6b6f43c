#include "cli/db/shared.hpp"
#include "cli/support/problem_flags.hpp"
#include "cli/support/table.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "dispatch/task.hpp"

namespace temper::impl::cli {
namespace {

struct Flags {
  DatabaseFlag database;
  std::string kernel;
  int64_t top = 5;
  ProblemFlags problem;
  DescriptionFlags description;
};

/// Whatever the flags leave out matches any record, but for a batch of 1 beside sizes.
Task task_from(const Flags& flags) {
  const ProblemFlags& problem = flags.problem;
  const Routine* routine = routine_named(flags.kernel);
  const Shape shape = problem.shape_for(routine != nullptr ? *routine : find_routine("gemm"));
  Task task = {.kernel = flags.kernel,
               .type = std::string(name_of(shape.type)),
               .out_type = std::string(name_of(shape.out_type)),
               .mode = std::string(name_of(shape.mode))};
  if (routine != nullptr && routine->takes('m') == problem.m.has_value() &&
      routine->takes('n') == problem.n.has_value() &&
      routine->takes('k') == problem.k.has_value()) {
    const Task own = task_of(problem_of(*routine, shape));
    if (own.kernel == flags.kernel) return own;
  }
  if (problem.trans_a || problem.trans_b) {
    task.variant = {static_cast<char>(shape.trans_a), static_cast<char>(shape.trans_b)};
  }
  if (problem.m) task.extents["m"] = shape.m;
  if (problem.n) task.extents["n"] = shape.n;
  if (problem.k) task.extents["k"] = shape.k;
  if (problem.batch || problem.names_sizes()) task.extents["batch"] = shape.batch;
  validate(task);
  return task;
}

Json candidate_json(const Candidate& candidate) {
  Json json = config_json(candidate.config);
  json.set({{"level", name_of(candidate.level)}, {"origin", candidate.origin}});
  return json;
}

Outcome look_up_configs(const Flags& flags) {
  if (flags.top < 1) reject("--top is {}; it must be at least 1", flags.top);
  if (!flags.description.given()) reject("lookup needs a description of a device, such as --name");
  const Query query = {.task = task_from(flags),
                       .device = flags.description.device(),
                       .top = static_cast<size_t>(flags.top)};
  const Database database = flags.database.open();
  const Answer answer = database.look_up(query);
  const bool found = !answer.candidates.empty();
  if (!found) require_kernel(database.files(), flags.kernel);

  std::string text;
  for (const std::string& step : answer.steps) text += printable(step) + "\n";
  Table table = {.columns = {{"level"}, {"config"}}};
  for (const Candidate& candidate : answer.candidates) {
    table.rows.push_back({std::string(name_of(candidate.level)), to_string(candidate.config)});
  }
  text += "\n" + (found ? to_string(table)
                        : "No record answers " + printable(to_string(query.task)) + ".\n");
  return {Json::object({{"level", found ? Json(name_of(answer.candidates[0].level)) : Json()},
                        {"candidates", Json::array(answer.candidates, candidate_json)},
                        {"steps", Json::array(answer.steps)}}),
          text, !found};
}

}  // namespace

void add_db_lookup(Command db) {
  auto flags = std::make_shared<Flags>();
  Command command =
      db.subcommand("lookup", "Rank a kernel's configs for a device, from records alone");
  flags->database.add_to(command);
  command.option("--kernel", flags->kernel, "The kernel's name").required();
  command.option("--top", flags->top, "How many candidates (default 5)");
  flags->problem.add_to(command);
  flags->description.add_to(command);
  command.on_run([flags] { return look_up_configs(*flags); });
}

}  // namespace temper::impl::cli
