#include "cli/subcommands.hpp"
#include "cli/support/description_flags.hpp"
#include "cli/support/table.hpp"
#include "cli/support/workload_flags.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "device/kernel_source.hpp"
#include "dispatch/queue.hpp"
#include "dispatch/task.hpp"
#include "routines/steps.hpp"
#include "workload/routine.hpp"

namespace temper::impl::cli {
namespace {

struct Flags {
  std::string routine;
  std::optional<std::string> file;
  int64_t row = 1;
  ProblemFlags problem;
  std::string device;
  DescriptionFlags description;
  bool shows_source = false;
};

/// On a device that is present the kernels are built too, since a call skips those that do not.
Choice choose_for(const Problem& problem, const DeviceInfo& device) {
  if (device.id.empty()) return choose(problem, {device}, *Database::shared());
  return Queue(device.id).choice_for(problem);
}

Json to_json(const Candidate& candidate) {
  return Json::object({{"level", name_of(candidate.level)},
                       {"family", candidate.config.family},
                       {"parameters", candidate.config.parameters},
                       {"origin", candidate.origin}});
}

Json to_json(const Choice& choice) {
  const auto refusal = [](const RefusedCandidate& refused) {
    Json json = to_json(refused.candidate);
    json["reason"] = refused.reason;
    return json;
  };
  const auto launch = [](const Launch& one) {
    return Json::object({{"kernel", one.kernel.name},
                         {"groups", one.groups},
                         {"repeats", one.repeats},
                         {"group_size", one.kernel.group_size},
                         {"local_bytes", one.kernel.local_bytes}});
  };
  Json json = to_json(choice.winner);
  json.update(Json::object({{"refused", array_of(choice.refused, refusal)},
                            {"steps", array_of(choice.steps)},
                            {"launches", array_of(choice.plan.launches, launch)},
                            {"scratch_bytes", choice.plan.scratch_bytes},
                            {"estimated_seconds", choice.plan.estimated_seconds}}));
  return json;
}

Table to_table(const Choice& choice, const WorkloadRow& call, const DeviceInfo& device,
               const Json& assumed) {
  Table table = {.columns = {{}, {}}};
  const auto add = [&](std::string label, std::string text) {
    table.rows.push_back({std::move(label), std::move(text)});
  };
  add("Problem", to_string(call));
  add("Device", device.id.empty() ? "described: " + device.strings.name : describe(device));
  if (!assumed.empty()) {
    std::string text = fmt::format("as typical of {}:", identify(device.strings).architecture);
    for (const auto& [name, value] : assumed.items())
      text += fmt::format(" {}={}", name, value.dump());
    add("Assumed", text);
  }
  for (size_t i = 0; i < choice.steps.size(); ++i) add(i == 0 ? "Look-up" : "", choice.steps[i]);
  for (const auto& [candidate, reason, kind] : choice.refused) {
    add("Refused", fmt::format("{} ({})", to_string(candidate.config), name_of(candidate.level)));
    add("", "because " + reason);
  }
  add("Chosen", to_string(choice.winner.config));
  add("Level", fmt::format("{}: {}", name_of(choice.winner.level), choice.winner.origin));
  for (const Launch& launch : choice.plan.launches) {
    add("Launch", fmt::format("{}: {} groups of {}, {} bytes of local memory{}", launch.kernel.name,
                              launch.groups, launch.kernel.group_size, launch.kernel.local_bytes,
                              launch.repeats > 1 ? fmt::format(", {} times", launch.repeats) : ""));
  }
  if (choice.plan.scratch_bytes > 0)
    add("Scratch", fmt::format("{} bytes", choice.plan.scratch_bytes));
  add("Estimate",
      format_seconds(choice.plan.estimated_seconds) + ", from the cost model; not measured");
  return table;
}

WorkloadRow call_of(const Flags& flags) {
  if (flags.file) {
    if (!flags.routine.empty() || flags.problem.names_sizes())
      reject("give either --workload or a routine with its sizes, not both");
    const Workload rows = read_workload(*flags.file);
    if (flags.row < 1 || flags.row > std::ssize(rows))
      reject("--row is {}, but {} has {} rows", flags.row, *flags.file, rows.size());
    return rows[flags.row - 1];
  }
  if (flags.routine.empty()) reject("explain needs a routine, such as gemm, or --workload");
  const Routine& routine = find_routine(flags.routine);
  if (!flags.problem.names_sizes() && !routine.uses.empty())
    reject("explain needs sizes, as in -m 1024 -n 1024 -k 1024");
  return {std::string(routine.name), flags.problem.shape_for(routine)};
}

Outcome explain(const Flags& flags) {
  if (flags.description.given() && !flags.device.empty()) {
    reject("give either --device or a description, not both");
  }
  const WorkloadRow call = call_of(flags);
  const Problem problem = problem_of(call);
  Json assumed = Json::object();
  const DeviceInfo device = flags.description.given() ? flags.description.typical_device(assumed)
                                                      : named_device(flags.device);
  const std::vector<Part> parts = parts_of(problem, {device});
  const Choice choice = choose_for(parts.front().problem, device);

  Json json = to_json(choice);
  Table table = to_table(choice, call, device, assumed);
  Json part_list = Json::array();
  for (const auto& [part, count] : parts) {
    const Candidate chosen = choose_for(part, device).winner;
    Json entry = to_json(chosen);
    entry.update(Json::object({{"task", to_string(task_of(part))}, {"count", count}}));
    part_list.push_back(entry);
    if (parts.size() == 1) continue;
    table.rows.push_back({"Part", fmt::format("{} x {}", count, to_string(task_of(part)))});
    table.rows.push_back(
        {"", fmt::format("{} ({})", to_string(chosen.config), name_of(chosen.level))});
  }
  json["parts"] = part_list;
  std::optional<std::string> advice;
  if (choice.winner.level > Level::neighbour) {
    advice = tuning_command(call, device);
    table.rows.push_back({"To tune", *advice});
  }
  json.update(Json::object({{"tune", advice},
                            {"problem", cli::to_json(call)},
                            {"device", cli::to_json(device)},
                            {"assumed", assumed}}));
  std::string text = to_string(table);
  for (size_t i = 0; i < choice.plan.launches.size() && flags.shows_source; ++i) {
    const KernelSpec spec = spec_of(choice.plan.launches[i]);
    const std::string source = kernel_source(spec, device);
    json["launches"][i]["source"] = source;
    text += fmt::format("\n// Launch {}: {}\n{}", i + 1, spec.name, source);
  }
  return {json, text};
}

}  // namespace

void add_explain(Command temper) {
  auto flags = std::make_shared<Flags>();
  Command command = temper.subcommand("explain", "Show which config a problem gets, and why");
  command.option("routine", flags->routine, "Such as gemm");
  command.option("--workload", flags->file, "A CSV file of problems, in place of a routine");
  command.option("--row", flags->row, "Which of the file's problems (default 1)");
  command.option("--device", flags->device, "An id or part of a name");
  command.option("--source", flags->shows_source, "Also print each kernel as the driver gets it");
  flags->problem.add_to(command);
  flags->description.add_to(command);
  command.on_run([flags] { return explain(*flags); });
}

}  // namespace temper::impl::cli
