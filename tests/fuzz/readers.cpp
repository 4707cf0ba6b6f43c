// Gives libFuzzer's input to the reader that TEMPER_FUZZ_READER names, and uses what that accepts.
// Rejecting the input is fine. Any other exception is a fault, as is a rejection further on.

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

#include "core/error.hpp"
#include "core/text.hpp"
#include "database/database.hpp"
#include "database/identity/word_pattern.hpp"
#include "database/import/import.hpp"
#include "database/rank/look_up.hpp"
#include "database/store/device_fields.hpp"
#include "database/store/prune.hpp"
#include "dispatch/task.hpp"
#include "routines/example.hpp"
#include "workload/workload.hpp"

namespace temper::impl {
namespace {

void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

template <typename Read>
auto unless_rejected(Read read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const Error& error) {
    require(error.kind() == ErrorKind::invalid_argument, "bad input is blamed on the input");
    return std::nullopt;
  }
}

/// Into the working folder.
void write(std::string_view name, const std::string& text) {
  std::filesystem::remove(name);  // Overwriting would wait for the disk.
  require((std::ofstream(std::string(name)) << text << std::flush).good(),
          "the folder is writable");
}

const IdentityRules& shipped_rules() {
  static const IdentityRules rules("");
  return rules;
}

/// On the file's own device at a nearby size, and on a device that knows it only as a relative.
void look_up_in(const RecordFile& records) {
  const IndexedFiles files = {
      IndexedFile::open({.load = [&] { return LoadedFile{records}; }}, shipped_rules())};
  const IndexedFile& file = *files.front();
  if (file.tables.empty()) return;
  const Task task = file.tables.back().task_of(file.tables.back().tasks.back());
  Task nearby = task;
  for (auto& [name, extent] : nearby.extents) extent -= extent / 3;
  Identity relative = file.identity;
  relative.model += " 2";

  for (const auto& [asked, identity] : {std::pair{nearby, file.identity}, {task, relative}}) {
    const std::optional<Problem> problem = problem_of(asked);
    Query query = problem ? query_for(*problem, {file.device}) : Query{asked, file.device};
    query.starting_points = nullptr;  // They take most of the time, and owe nothing to the file.
    Evidence evidence(query, files);
    require(look_up(evidence, identity, {}).candidates.size() <= query.top, "no more than asked");
  }
}

void store_and_use(const RecordFile& file) {
  RecordFile stored = {.device = file.device};
  const size_t added = merge(stored, {&file, 1}, Repeats::of_any);
  require(merge(stored, {&file, 1}, Repeats::of_any) == 0, "adding twice changes nothing");
  const RecordFile loaded = parse_record_file(to_json(stored));
  require(loaded.record_count() == added, "every stored record comes back");
  require(pruned(loaded, 2).record_count() <= added, "pruning invents nothing");
  look_up_in(loaded);
}

void read_records(const std::string& text) {
  const auto file = unless_rejected([&] { return parse_record_file(text); });
  if (!file) return;
  require(parse_record_file(to_json(*file)).record_count() == file->record_count(),
          "rewriting loses no record");
  store_and_use(*file);
}

void read_journal(const std::string& text) {
  write("device.jsonl", text);
  store_and_use(load_records("device.json").content);
}

void read_import(const std::string& text) {
  write("results.json", text);
  const auto files = unless_rejected([] {
    return read_imports(std::vector<std::string>{"results.json"}, {"blur", {.name = "Mali-G78"}},
                        shipped_rules());
  });
  if (files) store_and_use(files->front().content);
}

void read_overrides(const std::string& text) {
  write(kOverridesFile, text);
  const OverrideFile file = load_overrides(".");
  require(file.problem.empty() || file.overrides.empty(), "a file is used whole or not at all");
  const Problem problem = problem_of(Shape{.m = 64, .n = 64, .k = 64});
  for (const Override& entry : file.overrides) {
    if (entry.applies_to(task_of(problem), {}, {})) plan(problem, entry.config, {});
  }
}

void read_workload(const std::string& text) {
  const auto workload = unless_rejected([&] { return parse_workload(text, "workload.csv"); });
  if (!workload) return;
  for (const WorkloadRow& call : merge_repeats(*workload)) {
    require(to_string(call).starts_with(call.routine), "every row has a name");
    validate(task_of(problem_of(call)));
  }
}

/// A line for each of a driver's strings.
void read_device_name(const std::string& text) {
  DeviceInfo device;
  std::istringstream lines(text);
  for (const auto& [name, member] : kDeviceStringFields)
    std::getline(lines, device.strings.*member);
  device.strings.type = shipped_rules().guess_type(device.strings);
  const Identity identity = shipped_rules().identify(device.strings);
  require(!identity.vendor.empty() && !identity.runtime.empty(), "what is unknown is called so");
  require(device.ptx_architecture() <= std::max(device.compute_capability(), 0),
          "PTX is for the device's own architecture");
  require(file_name_of(device).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-.") ==
              std::string::npos,
          "a device's name never becomes a path");
}

void read_rules(const std::string& text) {
  write(kIdentityFile, text);
  const IdentityRules rules(".");
  DeviceStrings strings = {.platform = "Acme CL", .vendor = "Acme", .name = "Rocket 7 (beta)"};
  strings.type = rules.guess_type(strings);
  rules.identify(strings);
}

/// The limits on time and memory are the check.
void read_pattern(const std::string& text) {
  unless_rejected(
      [&] { return WordPattern(text).find_in("aaaaaaaaaaaaaaaaaaaaaaaa ab 7900 xt").has_value(); });
}

using Reader = void (*)(const std::string&);

Reader chosen_reader() {
  const std::map<std::string, Reader> readers = {
      {"records", read_records},   {"journal", read_journal},         {"import", read_import},
      {"workload", read_workload}, {"device_name", read_device_name}, {"overrides", read_overrides},
      {"rules", read_rules},       {"pattern", read_pattern}};
  const char* name = std::getenv("TEMPER_FUZZ_READER");
  require(name != nullptr && readers.contains(name), "TEMPER_FUZZ_READER names a folder of seeds");
  return readers.at(name);
}

}  // namespace
}  // namespace temper::impl

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const auto read = temper::impl::chosen_reader();
  read(std::string(data, data + size));
  return 0;
}
