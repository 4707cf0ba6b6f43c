#include <algorithm>
#include <filesystem>
#include <set>

#include "cli/subcommands.hpp"
#include "cli/support/noise.hpp"
#include "cli/support/report.hpp"
#include "cli/support/routine_checks.hpp"
#include "cli/support/spread.hpp"
#include "cli/support/workload_flags.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "database/store/prune.hpp"
#include "dispatch/task.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"
#include "tune/tuner.hpp"
#include "tune/warm.hpp"

namespace temper::impl::cli {
namespace {

struct Flags {
  std::string file;
  std::vector<std::string> routines;
  std::string device;
  std::optional<std::string> types;
  double budget = 900;
};

/// How the check or the tuning went.
struct Summary {
  bool passed;
  std::string text;
};

std::vector<DType> types_of(const Flags& flags, const DeviceInfo& device) {
  std::vector<DType> types;
  const std::string names =
      flags.types.value_or("f32,f16,bf16,f64,c32,c64,i8,e4m3,e5m2,q8_0,q4_0,q4_k,mxfp4");
  for (const std::string& name : entries_of(names)) {
    const DType type = parse_dtype(name);
    if (device.limits.fp64 || !needs_fp64(type)) {
      types.push_back(type);
    } else if (flags.types) {
      reject("{} needs double precision, which the device lacks", name_of(type));
    }
  }
  return types;
}

/// Those that are named, or else `usual`.
std::vector<const Routine*> routines_of(const Flags& flags, std::vector<const Routine*> usual) {
  if (!flags.routines.empty()) usual.clear();
  for (const std::string& name : flags.routines) usual.push_back(&find_routine(name));
  return usual;
}

Workload calls_to_check(const Flags& flags, const DeviceInfo& device) {
  std::vector<const Routine*> all;
  for (const Routine& routine : all_routines()) all.push_back(&routine);
  Workload calls = calls_of(routines_of(flags, all), types_of(flags, device));
  // Some routines on f32 sum in f64.
  std::erase_if(calls, [&](const WorkloadRow& call) {
    return !device.limits.fp64 && needs_fp64(problem_of(call).value_type);
  });
  if (calls.empty()) reject("the device can run none of these routines in these types");
  return calls;
}

/// The built-in spread. Unless types are named, it is of those that most programs use.
Workload calls_to_tune(const Flags& flags, const DeviceInfo& device) {
  Workload calls;
  for (const DType type : types_of(flags, device)) {
    if (!flags.types && type != DType::f32 && type != DType::f16 && type != DType::f64) continue;
    for (const Routine* routine : routines_of(flags, usual_routines())) {
      if (calls_of({&routine, 1}, {&type, 1}).empty()) continue;
      for (Shape shape : spread_of(*routine, device)) {
        shape.type = type;
        shape.out_type = usual_out_type(*routine, type);
        calls.push_back({std::string(routine->name), fitted_to_blocks(shape)});
      }
    }
  }
  return tunable_calls(calls, {device});
}

Json to_json(const RoutineCheck& check) {
  return Json::object({{"call", to_string(check.call)},
                       {"failure", check.failure.empty() ? Json() : Json(check.failure)},
                       {"passed_over", check.passed_over}});
}

Summary summary_of(std::span<const RoutineCheck> checks) {
  const auto right = std::ranges::count(checks, "", &RoutineCheck::failure);
  const auto fallen_back = std::ranges::count_if(
      checks, [](const RoutineCheck& check) { return !check.passed_over.empty(); });
  std::string text = fmt::format("{} of {} calls gave the right result", right, checks.size());
  if (fallen_back > 0)
    text += fmt::format("; for {}, the driver failed on the first choice of kernel", fallen_back);
  return {right == std::ssize(checks), text};
}

Summary summary_of(std::span<const TunedRow> rows) {
  const auto tuned = std::ranges::count_if(
      rows, [](const TunedRow& row) { return row.is_tuned && row.error.empty(); });
  std::string text = fmt::format("{} of {} problems are tuned", tuned, rows.size());
  if (tuned < std::ssize(rows)) text += "; the same command goes on from here";
  const bool is_noisy = NoiseTally(rows).is_too_noisy();
  if (is_noisy) text += "; the machine was too noisy to trust the times, so run it again when idle";
  return {tuned == std::ssize(rows) && !is_noisy, text};
}

/// Only those of this device and these problems: the user's others tell what programs they run.
RecordFile records_of(const Workload& calls, const DeviceInfo& device, const Database& database) {
  std::set<std::string> tasks;
  for (const WorkloadRow& call : calls) tasks.insert(to_string(task_of(tuned_problem_of(call))));
  const Identity identity = database.rules().identify(device.strings);
  RecordFile own = {.device = device};
  for (const auto& file : database.combined_files(device.strings)) {
    if (file->origin.shipped || file->identity != identity ||
        model_key(file->identity, file->device.limits) != model_key(identity, device.limits)) {
      continue;
    }
    const RecordFile all = file->origin.load().content;
    own.configs = all.configs;
    std::ranges::copy_if(all.series, std::back_inserter(own.series), [&](const auto& series) {
      return tasks.contains(to_string(series.task));
    });
    break;
  }
  return pruned(own);
}

Outcome contribute(const Flags& flags) {
  if (flags.budget <= 0) reject("--budget must be above 0 seconds");
  const DeviceInfo device = named_device(flags.device);
  const Workload to_check = calls_to_check(flags, device), to_tune = calls_to_tune(flags, device);
  require_writable(flags.file);
  Queue queue(device.id);
  const Database::Sources& sources = queue.database().sources();
  if (sources.user_dir.empty()) reject("there is no folder for the results; set TEMPER_DB_DIR");
  std::error_code absent;
  if (std::filesystem::equivalent(std::filesystem::absolute(to_path(flags.file)).parent_path(),
                                  to_path(sources.user_dir), absent)) {
    reject("{} would lie among your records; name a file in another folder", printable(flags.file));
  }

  std::optional<Progress> progress(std::in_place);
  precompile(to_check, queue, progress->counter("kernels compiled"));
  const std::vector<RoutineCheck> checks = check_calls(to_check, queue, *progress);
  const auto on_progress = [&](std::span<const TunedRow> /*rows*/, double seconds) {
    progress->show(seconds / flags.budget,
                   fmt::format("tuning, {:.0f} s left", std::max(flags.budget - seconds, 0.0)));
    return true;
  };
  const std::vector<TunedRow> rows =
      tune(to_tune, {device},
           {.budget_seconds = flags.budget, .sources = sources, .on_progress = on_progress});
  progress.reset();

  std::vector<std::string> findings;
  Json faults = Json::array();
  for (const RoutineCheck& check : checks) {
    if (!check.failure.empty())
      findings.push_back(fmt::format("FAILED on {}: {}", to_string(check.call), check.failure));
    if (!check.failure.empty() || !check.passed_over.empty()) faults.push_back(to_json(check));
  }
  for (const TunedRow& row : rows) {
    if (!row.error.empty())
      findings.push_back(fmt::format("Cannot tune {}: {}", to_string(row.call), row.error));
  }
  RecordFile records = records_of(to_tune, device, queue.database());
  records.unknown["checks"] =
      Json::object({{"temper", TEMPER_VERSION}, {"calls", checks.size()}, {"faults", faults}})
          .dump(-1, ' ', false, Json::error_handler_t::replace);
  publish_file(flags.file, impl::to_json(records), Durability::lasting);

  const Summary checked = summary_of(checks), tuned = summary_of(rows);
  const Table table = {{{}, {}, {}},
                       {{"Check", checked.passed ? "passed" : "FAILED", checked.text},
                        {"Tune", tuned.passed ? "done" : "INCOMPLETE", tuned.text},
                        {"File", "written",
                         fmt::format("{} has {} records and the faults found; please send it to us",
                                     flags.file, records.record_count())}}};
  return {
      .json = Json::object({{"device", cli::to_json(device)},
                            {"checked", checks.size()},
                            {"right", checked.passed},
                            {"faults", faults},
                            {"tuned", tuned.passed},
                            {"file", flags.file},
                            {"records", records.record_count()}}),
      .text = to_string(Report{.subtitle = describe(device), .findings = findings, .table = table}),
      .failed = !checked.passed};
}

}  // namespace

void add_contribute(Command temper) {
  auto flags = std::make_shared<Flags>();
  Command command =
      temper.subcommand("contribute", "Check and tune a device, and write a file to send us");
  command.option("file", flags->file, "Receives the records and the faults found").required();
  command.option("routine", flags->routines, "Only these routines")
      .option("--device", flags->device,
              "An id or part of a name (default: TEMPER_DEVICE, or the best)")
      .option("--type", flags->types, "A list (default: check all, and tune f32, f16 and f64)")
      .option("--budget", flags->budget, "For tuning, in seconds (default 900)")
      .on_run([flags] { return contribute(*flags); });
}

}  // namespace temper::impl::cli
