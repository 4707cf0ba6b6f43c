#include "cli/db/shared.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "cli/support/table.hpp"
#include "core/error.hpp"
#include "database/rank/defaults.hpp"
#include "dispatch/task.hpp"
#include "os/paths.hpp"
#include "os/settings.hpp"
#include "routines/example.hpp"

namespace temper::impl::cli {
namespace {

Json change_json(const ChangedDefault& change) {
  return Json::object({{"level", name_of(change.level)},
                       {"group", change.group},
                       {"task", task_json(change.task)},
                       {"before", change.before ? config_json(*change.before) : Json()},
                       {"after", change.after ? config_json(*change.after) : Json()}});
}

std::string changes_text(const std::vector<ChangedDefault>& changes) {
  if (changes.empty()) return "No default changed.\n";
  Table table = {.columns = {{"changed default of"}, {"for"}, {"now"}}};
  for (const ChangedDefault& change : changes) {
    table.rows.push_back({change.group, to_string(change.task),
                          change.after ? impl::to_string(change.after->parameters) : "none"});
  }
  return "\n" + to_string(table);
}

}  // namespace

void DatabaseFlag::add_to(Command& command) {
  command.option("--db", given, "A folder of records (default: yours, with the shipped ones)");
}

std::string DatabaseFlag::folder() const {
  if (given && given->empty()) reject("--db is empty; it must name a folder");
  return given.value_or(Settings::from_environment().database_dir);
}

Database DatabaseFlag::open() const {
  std::error_code error;
  if (given && !std::filesystem::is_directory(to_path(folder()), error)) {
    reject("--db is '{}', which is not a folder", *given);
  }
  return open_for_adding();
}

Database DatabaseFlag::open_for_adding() const {
  return Database({folder(), Settings::from_environment().cache_dir, !given});
}

void require_kernel(const IndexedFiles& files, const std::string& kernel) {
  std::set<std::string> kernels;
  for (const auto& file : files) {
    for (const auto& table : file->tables) kernels.insert(table.kind.kernel);
  }
  if (kernels.empty()) reject("the database has no records, of '{}' or any other kernel", kernel);
  if (!kernels.contains(kernel)) {
    reject("the database has no records of '{}'; it has {}", kernel, fmt::join(kernels, ", "));
  }
}

Outcome add_records(const Database& database, const std::string& folder,
                    std::span<const RecordFile> files) {
  size_t offered = 0;
  for (const RecordFile& file : files) offered += file.record_count();

  const IndexedFiles before = database.combined_files();
  const size_t added = merge_records(folder, files);
  const auto [changes, unexamined] =
      added == 0 ? ChangedDefaults() : changed_defaults(before, database.combined_files(), files);
  const std::string remark =
      unexamined == 0
          ? ""
          : fmt::format("That is for a sample: {} problems were not examined.\n", unexamined);
  return {Json::object({{"added", added},
                        {"known", offered - added},
                        {"changed_defaults", array_of(changes, change_json)},
                        {"unexamined_problems", unexamined}}),
          fmt::format("Records: {} added, {} already known.\n{}{}", added, offered - added,
                      changes_text(changes), remark)};
}

void report_thin_problems(const IndexedFiles& files, Outcome& outcome) {
  Json thin = Json::array();
  Table table = {.columns = {{"device"}, {"problem"}, {"configs tried", Align::right}}};
  for (const auto& file : files) {
    if (file->origin.shipped) continue;
    const std::string device = display_name(file->device.strings);
    for (const IndexedTable& indexed : file->tables) {
      for (const IndexedTask& one : indexed.tasks) {
        const size_t tried = std::max(one.timings.size() + one.failures.size(), one.configs_tried);
        if (counts_as_tuned(tried)) continue;
        const Task task = indexed.task_of(one);
        const std::optional<Problem> problem = problem_of(task);
        if (problem && counts_as_tuned(tried, config_count_of(*problem, {file->device}))) continue;
        thin.push_back(Json::object(
            {{"device", device}, {"task", task_json(task)}, {"configs_tried", tried}}));
        table.rows.push_back({device, to_string(task), std::to_string(tried)});
      }
    }
  }
  if (table.rows.empty()) return;
  outcome.json["thin"] = thin;
  outcome.text += fmt::format(
      "\nToo thin to contribute: {}. Tune these until each has tried at least {} configs.\n{}",
      table.rows.size(), kTrialsToTune, to_string(table));
}

Json identity_json(const Identity& identity) {
  return Json::object({{"vendor", identity.vendor},
                       {"type", name_of(identity.type)},
                       {"architecture", identity.architecture},
                       {"model", identity.model},
                       {"runtime", identity.runtime}});
}

Json task_json(const Task& task) {
  return Json::object({{"kernel", task.kernel},
                       {"type", task.type},
                       {"out_type", task.out_type},
                       {"mode", task.mode},
                       {"variant", task.variant},
                       {"extents", task.extents}});
}

Json config_json(const Config& config) {
  return Json::object({{"family", config.family}, {"parameters", config.parameters}});
}

}  // namespace temper::impl::cli
