#include <filesystem>
#include <set>

#include "cli/db/shared.hpp"
#include "cli/support/table.hpp"
#include "core/error.hpp"
#include "database/store/prune.hpp"
#include "os/paths.hpp"

namespace temper::impl::cli {
namespace {

struct Flags {
  std::string destination;
  DatabaseFlag database;
  std::string kernel;
  int64_t configs = kUsualPortfolioSize;
};

/// The user's own records, with those of one model and runtime brought together.
std::vector<RecordFile> own_records(const Database& database, const Flags& flags) {
  std::vector<RecordFile> devices;
  for (const auto& file : database.combined_files()) {
    if (file->origin.shipped) continue;
    RecordFile records = file->origin.load().content;
    std::erase_if(records.series, [&](const RecordFile::Series& series) {
      return !flags.kernel.empty() && series.task.kernel != flags.kernel;
    });
    if (!records.series.empty()) devices.push_back(std::move(records));
  }
  return devices;
}

/// Those that an earlier export left in the file.
std::set<Config> configs_in(const std::string& path) {
  std::set<Config> configs;
  const LoadedFile loaded = load_records(path);
  for (const RecordFile::Entry& entry : loaded.content.configs) configs.insert(entry.config);
  return configs;
}

Outcome export_records(const Flags& flags) {
  if (flags.configs < 1) reject("--configs is {}; it must be at least 1", flags.configs);
  std::error_code absent;
  if (flags.destination.empty() ||
      std::filesystem::equivalent(to_path(flags.destination), to_path(flags.database.folder()),
                                  absent)) {
    reject("the export needs a folder other than the database's own");
  }
  const Database database = flags.database.open();
  const std::vector<RecordFile> devices = own_records(database, flags);
  if (devices.empty()) {
    reject("{} has no records{} to export; `temper tune` makes some", flags.database.folder(),
           flags.kernel.empty() ? "" : " of " + flags.kernel);
  }

  Json files = Json::array();
  Table table = {.columns = {{"file"}, {"records", Align::right}, {"of", Align::right}}};
  IndexedFiles exported;
  for (const RecordFile& all : devices) {
    const std::string path = path_in(flags.destination, file_name_of(all.device));
    const RecordFile kept = pruned(all, flags.configs, configs_in(path));
    merge_records(flags.destination, {&kept, 1});
    exported.push_back(
        IndexedFile::open({.load = [kept] { return LoadedFile{kept}; }}, database.rules()));
    files.push_back(Json::object({{"path", path}, {"records", kept.record_count()}}));
    table.rows.push_back(
        {path, std::to_string(kept.record_count()), std::to_string(all.record_count())});
  }
  Outcome outcome = {Json::object({{"files", files}}), to_string(table)};
  report_thin_problems(exported, outcome);
  return outcome;
}

}  // namespace

void add_db_export(Command db) {
  auto flags = std::make_shared<Flags>();
  Command command = db.subcommand("export", "Write a small copy of your records, to share");
  command.option("folder", flags->destination, "Receives a file for each device").required();
  flags->database.add_to(command);
  command.option("--kernel", flags->kernel, "Only this kernel's records");
  command.option("--configs", flags->configs,
                 fmt::format("A portfolio's size (default {}); each problem's best is always kept",
                             kUsualPortfolioSize));
  command.on_run([flags] { return export_records(*flags); });
}

}  // namespace temper::impl::cli
