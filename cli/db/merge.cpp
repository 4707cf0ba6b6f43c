#include <filesystem>

#include "cli/db/shared.hpp"
#include "core/error.hpp"
#include "os/log.hpp"
#include "os/paths.hpp"

namespace temper::impl::cli {
namespace {

struct Flags {
  std::vector<std::string> sources;
  DatabaseFlag database;
};

std::vector<std::string> record_paths_at(const std::string& source) {
  std::error_code error;
  if (!std::filesystem::exists(to_path(source), error))
    reject("cannot merge {}: it does not exist", source);
  if (std::filesystem::is_directory(to_path(source), error)) return record_paths_in(source);
  return {source.ends_with(".jsonl") ? source.substr(0, source.size() - 1) : source};
}

Outcome merge_sources(const Flags& flags) {
  std::vector<RecordFile> files;
  std::vector<std::string> problems;
  for (const std::string& source : flags.sources) {
    for (const std::string& path : record_paths_at(source)) {
      LoadedFile loaded = load_records(path);
      problems.insert(problems.end(), loaded.problems.begin(), loaded.problems.end());
      if (!loaded.content.series.empty()) files.push_back(std::move(loaded.content));
    }
  }
  for (const std::string& problem : problems) log::warn("{}", problem);

  Outcome outcome = add_records(flags.database.open_for_adding(), flags.database.folder(), files);
  outcome.json["problems"] = array_of(problems);
  outcome.failed = !problems.empty();
  return outcome;
}

}  // namespace

void add_db_merge(Command db) {
  auto flags = std::make_shared<Flags>();
  Command command = db.subcommand("merge", "Add the records of other databases");
  command.option("sources", flags->sources, "Folders or files of Temper's records").required();
  flags->database.add_to(command);
  command.on_run([flags] { return merge_sources(*flags); });
}

}  // namespace temper::impl::cli
