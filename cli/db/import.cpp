#include "database/import/import.hpp"

#include "cli/db/shared.hpp"
#include "os/log.hpp"

namespace temper::impl::cli {
namespace {

struct Flags {
  std::vector<std::string> paths;
  DatabaseFlag database;
  std::string kernel;
  DescriptionFlags description;
};

Outcome import_files(const Flags& flags) {
  const DeviceInfo device = flags.description.device();
  ImportOptions options = {
      .kernel = flags.kernel, .strings = device.strings, .limits = device.limits};
  if (flags.description.type) options.type = device.strings.type;

  const Database database = flags.database.open_for_adding();
  std::vector<RecordFile> files;
  size_t refused = 0;
  for (Imported& imported : read_imports(flags.paths, options, database.rules())) {
    for (const auto& [cause, count] : imported.refusals) {
      log::warn("{}: {} refused: {}", imported.path, count, cause);
      refused += count;
    }
    files.push_back(std::move(imported.content));
  }
  Outcome outcome = add_records(database, flags.database.folder(), files);
  outcome.json["refused"] = refused;
  if (refused > 0) outcome.text.insert(0, fmt::format("Results refused: {}.\n", refused));
  return outcome;
}

}  // namespace

void add_db_import(Command db) {
  auto flags = std::make_shared<Flags>();
  Command command = db.subcommand("import", "Add results of Temper, CLBlast, Kernel Tuner or T4");
  command.option("files", flags->paths, "JSON files, gzipped or not").required();
  flags->database.add_to(command);
  command.option("--kernel", flags->kernel, "The kernel's name (default: the one in the file)");
  flags->description.add_to(command);
  command.on_run([flags] { return import_files(*flags); });
}

}  // namespace temper::impl::cli
