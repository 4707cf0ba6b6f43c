#include <filesystem>
#include <map>

#include "cli/db/shared.hpp"
#include "cli/support/table.hpp"
#include "core/error.hpp"
#include "database/prune.hpp"

namespace temper::impl::cli {
namespace {

struct Flags {
  std::string destination;
  DatabaseFlag database;
  std::string kernel;
  int64_t configs = kUsualPortfolioSize;
};

/// The user's own records, with those of one model and runtime brought together.
std::map<std::string, RecordFile> own_records(const Flags& flags) {
  std::map<std::string, RecordFile> by_device;
  for (const auto& file : flags.database.open().files()) {
    if (file->origin.shipped) continue;
    RecordFile records = file->origin.load().content;
    std::erase_if(records.series, [&](const RecordFile::Series& series) {
      return !flags.kernel.empty() && series.task.kernel != flags.kernel;
    });
    if (records.series.empty()) continue;
    const std::string key = model_key(file->identity, file->device.limits) + file->identity.runtime;
    RecordFile& all =
        by_device.try_emplace(key, RecordFile{.device = records.device}).first->second;
    merge(all, {&records, 1}, Repeats::of_latest);
  }
  return by_device;
}

Outcome export_records(const Flags& flags) {
  if (flags.configs < 1) reject("--configs is {}; it must be at least 1", flags.configs);
  std::error_code absent;
  if (flags.destination.empty() ||
      std::filesystem::equivalent(flags.destination, flags.database.folder(), absent)) {
    reject("the export needs a folder other than the database's own");
  }
  const std::map<std::string, RecordFile> devices = own_records(flags);
  if (devices.empty()) {
    reject("{} has no records{} to export; `temper tune` makes some", flags.database.folder(),
           flags.kernel.empty() ? "" : " of " + flags.kernel);
  }

  Json files = Json::array();
  Table table = {.columns = {{"file"}, {"records", Align::right}, {"of", Align::right}}};
  for (const auto& [key, all] : devices) {
    const RecordFile kept = pruned(all, flags.configs);
    merge_records(flags.destination, {&kept, 1});
    const std::string path =
        std::filesystem::path(flags.destination) / file_name_of(kept.device.strings);
    files.push_back(Json::object({{"path", path}, {"records", kept.record_count()}}));
    table.rows.push_back(
        {path, std::to_string(kept.record_count()), std::to_string(all.record_count())});
  }
  return {Json::object({{"files", files}}), to_string(table)};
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
