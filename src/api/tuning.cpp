#include <temper/tuning.h>

#include "api/boundary.hpp"
#include "api/handles.hpp"
#include "core/text.hpp"
#include "database/database.hpp"
#include "os/settings.hpp"

using namespace temper::impl;
using namespace temper::impl::api;

struct temper_database {
  std::shared_ptr<Database> database;
};

struct temper_candidates {
  std::vector<Candidate> candidates;
  std::vector<std::vector<temper_named_integer>> parameters;  ///< Point into `candidates`.
};

namespace {

static_assert(static_cast<int>(Level::estimate) == TEMPER_LEVEL_ESTIMATE);
static_assert(static_cast<int>(Failure::lost_context) + 1 == TEMPER_OUTCOME_LOST_CONTEXT);

constexpr size_t kFirstTaskSize = 80;
constexpr size_t kFirstConfigSize = 32;

/// A name must come back from a file as it went in.
std::string text_or(const char* text, std::string_view otherwise) {
  if (text == nullptr || *text == '\0') return std::string(otherwise);
  if (as_utf8(text) != text) reject("'{}' is not UTF-8", printable(as_utf8(text)));
  return text;
}

NamedIntegers read_integers(const temper_named_integer* values, size_t count,
                            std::string_view noun) {
  if (count > 0) required(values, fmt::format("the array of {}s", noun));
  NamedIntegers result;
  for (const auto& [given_name, value] : std::span(values, count)) {
    const std::string name = text_or(given_name, "");
    if (name.empty()) reject("every {} needs a name", noun);
    if (!result.emplace(name, value).second)
      reject("the {} {} is given twice", noun, printable(name));
  }
  return result;
}

/// With the types and mode left empty where the caller left them out.
Task read_conditions(const temper_task* pointer) {
  const temper_task task = read_struct(pointer, kFirstTaskSize, "the task");
  Task result = {.kernel = text_or(task.kernel, ""),
                 .type = text_or(task.type, ""),
                 .out_type = text_or(task.out_type, ""),
                 .mode = text_or(task.mode, ""),
                 .variant = text_or(task.variant, ""),
                 .extents = read_integers(task.extents, task.extent_count, "extent"),
                 .alignment = task.alignment};
  validate(result);
  return result;
}

/// With the kernel's version.
std::pair<Task, int64_t> read_task(const temper_task* pointer) {
  Task task = read_conditions(pointer);
  if (task.type.empty()) task.type = Task().type;
  if (task.out_type.empty()) task.out_type = task.type;
  if (task.mode.empty()) task.mode = Task().mode;
  return {task, pointer->version == 0 ? 1 : pointer->version};
}

Config read_config(const temper_config* pointer, const Task& task) {
  const temper_config config = read_struct(pointer, kFirstConfigSize, "the config");
  return {text_or(config.family, task.kernel),
          read_integers(config.parameters, config.parameter_count, "parameter")};
}

Database& database_of(const temper_database* handle) {
  return *required(handle, "the database").database;
}

const DeviceInfo& device_of(const temper_queue* queue) {
  return required(queue, "the queue").queue.device()->info();
}

}  // namespace

temper_status temper_database_open(const char* folder, temper_database** database) {
  return guarded([&] {
    auto& result = required(database, "database");
    result = new temper_database{folder == nullptr || *folder == '\0'
                                     ? Database::shared()
                                     : std::make_shared<Database>(Database::Sources{
                                           folder, Settings::from_environment().cache_dir, false})};
  });
}

void temper_database_release(temper_database* database) { delete database; }

temper_status temper_database_store(temper_database* database, const temper_queue* queue,
                                    const temper_task* task, const temper_config* config,
                                    temper_outcome outcome, double seconds, const char* method) {
  return guarded([&] {
    const int kind = outcome;
    if (kind < TEMPER_OUTCOME_TIMED || kind > TEMPER_OUTCOME_LOST_CONTEXT) {
      reject("{} is not a temper_outcome", kind);
    }
    const auto [asked, version] = read_task(task);
    Record record = {.task = asked,
                     .config = read_config(config, asked),
                     .version = version,
                     .method = text_or(method, ""),
                     .seconds = seconds};
    if (kind != TEMPER_OUTCOME_TIMED) record.failure = static_cast<Failure>(kind - 1);
    database_of(database).store(device_of(queue), {&record, 1});
  });
}

temper_status temper_database_override(temper_database* database, const temper_queue* queue,
                                       const temper_task* task, const temper_config* config) {
  return guarded([&] {
    const Task conditions = read_conditions(task);
    Override entry = {.kernel = conditions.kernel,
                      .type = conditions.type,
                      .out_type = conditions.out_type,
                      .mode = conditions.mode,
                      .variant = conditions.variant,
                      .config = read_config(config, conditions),
                      .alignment = conditions.alignment,
                      .exact_device = device_of(queue).strings};
    for (const auto& [name, extent] : conditions.extents) entry.extents[name] = {extent, extent};
    database_of(database).add_override(std::move(entry));
  });
}

temper_status temper_database_clear_overrides(temper_database* database, const char* kernel) {
  return guarded([&] { database_of(database).clear_overrides(&required(kernel, "the kernel")); });
}

temper_status temper_database_look_up(const temper_database* database, const temper_queue* queue,
                                      const temper_task* task, size_t top,
                                      temper_candidates** candidates) {
  return guarded([&] {
    auto& result = required(candidates, "candidates");
    const auto [asked, version] = read_task(task);
    const Query query = {.task = asked, .device = device_of(queue), .top = top, .version = version};
    auto found = std::make_unique<temper_candidates>();
    found->candidates = database_of(database).look_up(query).candidates;
    for (const Candidate& candidate : found->candidates) {
      auto& list = found->parameters.emplace_back();
      for (const auto& [name, value] : candidate.config.parameters)
        list.push_back({name.c_str(), value});
    }
    result = found.release();
  });
}

void temper_candidates_release(temper_candidates* candidates) { delete candidates; }

temper_status temper_candidates_count(const temper_candidates* candidates, size_t* count) {
  return guarded(
      [&] { required(count, "count") = required(candidates, "candidates").candidates.size(); });
}

temper_status temper_candidates_at(const temper_candidates* candidates, size_t index,
                                   temper_config* config, temper_level* level) {
  return guarded([&] {
    const size_t count = required(candidates, "candidates").candidates.size();
    if (index >= count) reject("there is no candidate {}; there are {}", index, count);
    auto& level_result = required(level, "level");
    const Candidate& candidate = candidates->candidates[index];
    write_struct<temper_config>({.family = candidate.config.family.c_str(),
                                 .parameters = candidates->parameters[index].data(),
                                 .parameter_count = candidates->parameters[index].size()},
                                config, kFirstConfigSize, "config");
    level_result = static_cast<temper_level>(candidate.level);
  });
}
