#include <fmt/core.h>

#include <set>

#include "cli/db/shared.hpp"
#include "core/text.hpp"
#include "database/rank/evidence.hpp"
#include "dispatch/task.hpp"
#include "routines/example.hpp"

namespace temper::impl::cli {
namespace {

void check_times(const IndexedFile& file, const IndexedTable& table,
                 std::vector<std::string>& problems) {
  for (const IndexedTask& task : table.tasks) {
    for (const Timing& timing : task.timings.first(count_impossible(task.timings))) {
      problems.push_back(
          fmt::format("{}: {} took {:.3g} s on {}, too far ahead of the rest to believe",
                      file.origin.name, to_string(table.config_at(timing.config)), timing.seconds,
                      to_string(table.task_of(task))));
    }
  }
}

/// A config of Temper's own kernels must still plan wherever it was timed. Each is reported once.
void check_plans(const IndexedFile& file, const IndexedTable& table,
                 std::vector<std::string>& problems) {
  std::set<uint32_t> reported;
  for (const IndexedTask& indexed : table.tasks) {
    const Task task = table.task_of(indexed);
    const std::optional<Problem> problem = problem_of(task);
    if (!problem) continue;
    for (const Timing& timing : indexed.timings) {
      const Config config = table.config_at(timing.config);
      const Planned planned = plan(*problem, config, {.device = file.device});
      const auto* refusal = std::get_if<Refusal>(&planned);
      if (refusal == nullptr || !reported.insert(timing.config).second) continue;
      problems.push_back(fmt::format("{}: {} no longer plans {}: {}", file.origin.name,
                                     to_string(config), to_string(task), refusal->reason));
    }
  }
}

Outcome check_files(const DatabaseFlag& flag) {
  const Database database = flag.open();
  const IndexedFiles files = database.files();
  std::vector<std::string> problems = {database.rules().problem(),
                                       load_overrides(flag.folder()).problem};
  std::erase(problems, "");
  for (const auto& file : files) {
    problems.insert(problems.end(), file->problems.begin(), file->problems.end());
  }
  const IndexedFiles combined = database.combined_files();
  for (const auto& file : combined) {
    for (const auto& table : file->tables) {
      check_times(*file, table, problems);
      check_plans(*file, table, problems);
    }
  }

  std::string text;
  for (const std::string& problem : problems) text += printable(problem) + "\n";
  text += fmt::format("Files checked: {}. Problems: {}.\n", files.size(), problems.size());
  Outcome outcome = {Json::object({{"files", files.size()}, {"problems", array_of(problems)}}),
                     text, !problems.empty()};
  report_thin_problems(combined, outcome);
  return outcome;
}

}  // namespace

void add_db_check(Command db) {
  auto flag = std::make_shared<DatabaseFlag>();
  Command command =
      db.subcommand("check", "Find damaged files, impossible times, stale configs and thin tuning");
  flag->add_to(command);
  command.on_run([flag] { return check_files(*flag); });
}

}  // namespace temper::impl::cli
