#include <fmt/format.h>

#include <map>

#include "cli/db/shared.hpp"
#include "cli/support/table.hpp"

namespace temper::impl::cli {
namespace {

/// Superseded records are not counted.
struct Counts {
  std::vector<std::string> types;
  size_t tasks = 0;
  size_t times = 0;
  size_t failures = 0;
};

std::map<std::string, Counts> counts_by_kernel(const IndexedFile& file) {
  std::map<std::string, Counts> kernels;
  for (const auto& table : file.tables) {
    Counts& counts = kernels[table.kind.kernel];
    if (counts.types.empty() || counts.types.back() != table.kind.type) {
      counts.types.push_back(table.kind.type);
    }
    counts.tasks += table.tasks.size();
    for (const IndexedTask& task : table.tasks) {
      counts.times += task.timings.size();
      counts.failures += task.failures.size();
    }
  }
  return kernels;
}

Outcome list_files(const DatabaseFlag& flag) {
  Json files = Json::array();
  Table table = {.columns = {{"device"},
                             {"architecture"},
                             {"runtime"},
                             {"from"},
                             {"kernel"},
                             {"types"},
                             {"problems", Align::right},
                             {"times", Align::right},
                             {"failures", Align::right}}};
  for (const auto& file : flag.open().files()) {
    if (file->tables.empty()) continue;
    const std::string name = display_name(file->device.strings);
    Json kernels = Json::array();
    for (const auto& [kernel, counts] : counts_by_kernel(*file)) {
      kernels.push_back(Json::object({{"kernel", kernel},
                                      {"types", array_of(counts.types)},
                                      {"problems", counts.tasks},
                                      {"times", counts.times},
                                      {"failures", counts.failures}}));
      table.rows.push_back({name, file->identity.architecture, file->identity.runtime,
                            file->origin.shipped ? "shipped" : "user", kernel,
                            fmt::to_string(fmt::join(counts.types, " ")),
                            std::to_string(counts.tasks), std::to_string(counts.times),
                            std::to_string(counts.failures)});
    }
    Json json = identity_json(file->identity);
    json.update(Json::object({{"name", name},
                              {"path", file->origin.name},
                              {"shipped", file->origin.shipped},
                              {"kernels", kernels}}));
    files.push_back(json);
  }
  return {Json::object({{"devices", files}}),
          table.rows.empty() ? "No records.\n" : to_string(table)};
}

}  // namespace

void add_db_list(Command db) {
  auto flag = std::make_shared<DatabaseFlag>();
  Command command = db.subcommand("list", "List the devices and kernels that have records");
  flag->add_to(command);
  command.on_run([flag] { return list_files(*flag); });
}

}  // namespace temper::impl::cli
