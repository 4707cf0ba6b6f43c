#include <fmt/format.h>

#include <charconv>
#include <set>
#include <utility>

#include "cli/db/shared.hpp"
#include "cli/support/problem_flags.hpp"
#include "cli/support/table.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "dispatch/task.hpp"
#include "routines/example.hpp"

namespace temper::impl::cli {
namespace {

struct Flags {
  DatabaseFlag database;
  std::string kernel;
  int64_t top = 5;
  ProblemFlags problem;
  std::vector<std::string> extents;
  std::optional<std::string> variant;
  DescriptionFlags description;
};

using Tables = std::vector<const IndexedTable*>;

/// One for each file and each kind of the kernel's records. A kind is the types and the mode.
Tables tables_of(const IndexedFiles& files, const std::string& kernel) {
  Tables tables;
  for (const auto& file : files) {
    for (const IndexedTable& table : file->tables) {
      if (table.kind.kernel == kernel) tables.push_back(&table);
    }
  }
  return tables;
}

std::set<std::string> recorded(const Tables& tables, std::string Task::*member) {
  std::set<std::string> words;
  for (const IndexedTable* table : tables) words.insert(table->kind.*member);
  return words;
}

/// Empties a flag that holds a word of the kernel's own, and returns the word. Temper's words may
/// be typed in either case, but a spelling that the kernel's records have stands as it is.
template <typename Parse>
std::optional<std::string> take_own_word(std::optional<std::string>& flag, Parse parse,
                                         const std::set<std::string>& in_records) {
  if (!flag) return std::nullopt;
  try {
    if (name_of(parse(*flag)) == *flag || !in_records.contains(*flag)) return std::nullopt;
  } catch (const Error&) {
    return std::exchange(flag, std::nullopt);
  }
  return std::exchange(flag, std::nullopt);
}

/// Whatever the flags leave out matches any record, but for a batch of 1 beside sizes.
Task task_in_blas_terms(const std::string& kernel, const Routine* routine,
                        const ProblemFlags& problem) {
  const Shape shape = problem.shape_for(routine != nullptr ? *routine : find_routine("gemm"));
  Task task = {.kernel = kernel,
               .type = std::string(name_of(shape.type)),
               .out_type = std::string(name_of(shape.out_type)),
               .mode = std::string(name_of(shape.mode))};
  if (routine != nullptr && routine->takes('m') == problem.m.has_value() &&
      routine->takes('n') == problem.n.has_value() &&
      routine->takes('k') == problem.k.has_value()) {
    const Task own = task_of(problem_of(*routine, shape));
    if (own.kernel == kernel) return own;
  }
  if (problem.trans_a || problem.trans_b) {
    task.variant = {static_cast<char>(shape.trans_a), static_cast<char>(shape.trans_b)};
  }
  if (problem.m) task.extents["m"] = shape.m;
  if (problem.n) task.extents["n"] = shape.n;
  if (problem.k) task.extents["k"] = shape.k;
  if (problem.batch || problem.names_sizes()) task.extents["batch"] = shape.batch;
  return task;
}

std::pair<std::string, int64_t> parse_extent(const std::string& text) {
  const size_t sign = text.rfind('=');
  if (sign != std::string::npos && sign > 0) {
    int64_t size = 0;
    const char* end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data() + sign + 1, end, size);
    if (error == std::errc() && stop == end) return {text.substr(0, sign), size};
  }
  reject("--extent is '{}'; it must be a name and a whole number, such as width=1920", text);
}

Task task_from(const Flags& flags, const Tables& tables) {
  ProblemFlags problem = flags.problem;
  const auto type = take_own_word(problem.type, parse_dtype, recorded(tables, &Task::type));
  const auto out_type =
      take_own_word(problem.out_type, parse_dtype, recorded(tables, &Task::out_type));
  const auto mode = take_own_word(problem.mode, parse_math_mode, recorded(tables, &Task::mode));
  const Routine* routine = type || out_type || mode ? nullptr : routine_named(flags.kernel);

  Task task = task_in_blas_terms(flags.kernel, routine, problem);
  task.type = type.value_or(task.type);
  task.mode = mode.value_or(task.mode);
  if (!problem.out_type) task.out_type = out_type.value_or(type.value_or(task.out_type));
  if (routine == nullptr && !flags.problem.out_type) {
    // Only the records know what another's kernel makes of its type.
    Tables of_type = tables;
    std::erase_if(of_type, [&](const IndexedTable* table) {
      return table->kind.type != task.type || table->kind.mode != task.mode;
    });
    const std::set<std::string> out_types = recorded(of_type, &Task::out_type);
    if (out_types.size() == 1) task.out_type = *out_types.begin();
  }

  if (flags.variant && (problem.trans_a || problem.trans_b)) {
    reject("--trans-a and --trans-b set the variant; give them or --variant, not both");
  }
  task.variant = flags.variant.value_or(task.variant);
  for (const std::string& text : flags.extents) {
    const auto [name, size] = parse_extent(text);
    const bool has_default = name == "batch" && !problem.batch;
    if (!task.extents.insert_or_assign(name, size).second && !has_default) {
      reject("the extent {} is given twice; give it once", name);
    }
  }
  validate(task);
  return task;
}

/// An extent that no record has would match them all, and so hide a misspelt name.
void require_extents(const Flags& flags, const Tables& tables) {
  if (flags.extents.empty()) return;
  std::set<std::string> names;
  for (const IndexedTable* table : tables) {
    for (const IndexedTask& task : table->tasks) {
      for (const auto& [name, size] : table->task_of(task).extents) names.insert(name);
    }
  }
  for (const std::string& text : flags.extents) {
    if (const std::string name = parse_extent(text).first;
        !names.empty() && !names.contains(name)) {
      reject("the records of '{}' have no extent '{}'; they have {}", flags.kernel, name,
             fmt::join(names, ", "));
    }
  }
}

/// Rejects a type or mode that is neither Temper's nor that of any of the kernel's records.
void require_words(const Flags& flags, const Tables& tables) {
  const auto require = [&](std::string_view what, std::optional<std::string> flag, auto parse,
                           std::string Task::*member) {
    const std::set<std::string> words = recorded(tables, member);
    if (const auto own = take_own_word(flag, parse, words); own && !words.contains(*own)) {
      reject("the records of '{}' have no {} '{}'; they have {}", flags.kernel, what, *own,
             fmt::join(words, ", "));
    }
  };
  require("type", flags.problem.type, parse_dtype, &Task::type);
  require("output type", flags.problem.out_type, parse_dtype, &Task::out_type);
  require("mode", flags.problem.mode, parse_math_mode, &Task::mode);
}

std::string no_answer(const Task& task, const Tables& tables) {
  std::set<std::string> kinds;
  for (const IndexedTable* table : tables) kinds.insert(to_string(table->kind));
  return printable(fmt::format("No record answers {}. There are records of {}.", to_string(task),
                               fmt::join(kinds, ", "))) +
         "\n";
}

Json candidate_json(const Candidate& candidate) {
  Json json = config_json(candidate.config);
  json.update(Json::object({{"level", name_of(candidate.level)}, {"origin", candidate.origin}}));
  return json;
}

Outcome look_up_configs(const Flags& flags) {
  if (flags.top < 1) reject("--top is {}; it must be at least 1", flags.top);
  if (!flags.description.given()) reject("lookup needs a description of a device, such as --name");
  const Database database = flags.database.open();
  const IndexedFiles files = database.files();
  const Tables tables = tables_of(files, flags.kernel);
  Query query = {.task = task_from(flags, tables),
                 .device = flags.description.device(),
                 .top = static_cast<size_t>(flags.top)};
  if (const auto problem = problem_of(query.task)) {
    query.config_count = config_count_of(*problem, {query.device});
  }
  const Answer answer = database.look_up(query);
  const bool found = !answer.candidates.empty();
  if (!found) {
    require_kernel(files, flags.kernel);
    require_words(flags, tables);
  } else if (answer.candidates[0].level != Level::override) {
    require_extents(flags, tables);
  }

  std::string text;
  for (const std::string& step : answer.steps) text += printable(step) + "\n";
  Table table = {.columns = {{"level"}, {"config"}}};
  for (const Candidate& candidate : answer.candidates) {
    table.rows.push_back({std::string(name_of(candidate.level)), to_string(candidate.config)});
  }
  text += "\n" + (found ? to_string(table) : no_answer(query.task, tables));
  return {Json::object({{"level", found ? Json(name_of(answer.candidates[0].level)) : Json()},
                        {"candidates", array_of(answer.candidates, candidate_json)},
                        {"steps", array_of(answer.steps)}}),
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
  command.section("Your own kernel (--type, --out-type and --mode also take its words)")
      .option("--extent", flags->extents, "NAME=SIZE, such as width=1920; one for each extent")
      .option("--variant", flags->variant, "The variant (default: any)");
  flags->description.add_to(command);
  command.on_run([flags] { return look_up_configs(*flags); });
}

}  // namespace temper::impl::cli
