#include "database/store/folder.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "core/error.hpp"
#include "core/hash.hpp"
#include "core/text.hpp"
#include "database/store/device_fields.hpp"
#include "database/store/history.hpp"
#include "os/files.hpp"
#include "os/log.hpp"
#include "os/paths.hpp"

namespace temper::impl {
namespace {

namespace fs = std::filesystem;

/// A smaller journal is not worth a rewrite and a disk flush.
constexpr int64_t kSmallJournalBytes = 256 * kKiB;
/// Beside a large file too, a journal must stay well within what a reader takes.
constexpr int64_t kLargeJournalBytes = kMaxJsonBytes / 8;
constexpr int kMostFilesOfADevice = 100;

std::string journal_of(const std::string& path) { return path + "l"; }

std::string path_of(const std::string& folder, const DeviceInfo& device) {
  return path_in(folder, file_name_of(device));
}

int64_t size_of(const std::string& path) { return status_of(path).value_or(FileStatus{}).size; }

/// As a logical time, rounded up. The file system knows it even if today's clock is wrong.
int64_t time_written(const std::string& path) {
  constexpr int64_t kSecond = 1'000'000;
  const std::optional<FileStatus> status = status_of(path);
  return status ? (status->changed / kSecond + 1) * kSecond : time_now();
}

RecordFile read_records(const std::string& path) {
  RecordFile file = parse_record_file(read_json_file(path));
  correct_future_dates(file, time_written(path));
  return file;
}

/// Keeps other writers out of a folder.
FileLock lock_for_writing(const std::string& folder) {
  if (folder.empty()) fail(ErrorKind::file, "there is no folder for records; set TEMPER_DB_DIR");
  std::error_code error;
  fs::create_directories(to_path(folder), error);
  if (error) fail_to("write", folder, error);
  return FileLock(folder + "/.lock");
}

void append_line(const std::string& path, std::string line) {
  const File file = File::open(path, OpenMode::read_and_append);
  const int64_t size = file.status().size;
  // A killed writer's half line must not spoil this one.
  if (size > 0 && file.byte_at(size - 1) != '\n') line.insert(0, "\n");
  if (size + std::ssize(line) > kMaxJsonBytes) {
    fail_to("write", path, std::make_error_code(std::errc::file_too_large));
  }
  try {
    file.write(line);
  } catch (const Error&) {
    file.truncate(size);
    throw;
  }
}

struct Journal {
  std::vector<RecordFile> entries;
  std::string problem;
  bool is_out_of_reach = false;  ///< It may well be sound, and be readable later.
  bool ends_mid_line = false;    ///< No problem for a reader: a writer may be at work.
};

Journal read_journal(const std::string& path) {
  Journal journal;
  std::string text;
  try {
    if (const auto file = File::open_if_present(path)) text = file->read(kMaxJsonBytes);
  } catch (const Error& error) {
    journal.problem = fmt::format("{} is skipped: {}", path, error.what());
    journal.is_out_of_reach = error.kind() == ErrorKind::file;
  }
  const int64_t written = time_written(path);
  ExpandedSize size;
  size_t begin = 0;
  for (size_t number = 1; begin < text.size(); ++number) {
    const size_t end = std::min(text.find('\n', begin), text.size());
    const std::string_view line = trimmed(std::string_view(text).substr(begin, end - begin));
    try {
      // Garbage may have millions of lines, and rejecting each in words would take minutes.
      const bool is_more_garbage =
          !journal.problem.empty() && line.find(kRecordFormat) == std::string_view::npos;
      if (!line.empty() && !is_more_garbage) {
        RecordFile entry = parse_record_file(line);
        size.add(entry);
        correct_future_dates(entry, written);
        journal.entries.push_back(std::move(entry));
      }
    } catch (const Error& error) {
      if (end == text.size()) {
        journal.ends_mid_line = true;
      } else if (journal.problem.empty()) {
        journal.problem = fmt::format("line {} of {} is skipped: {}", number, path, error.what());
      }
    }
    begin = end + 1;
  }
  return journal;
}

/// Rejects what a reader would.
std::string to_readable_json(const RecordFile& file) {
  ExpandedSize().add(file);
  std::string text = to_json(file);
  require_within_json_limits(text);
  return text;
}

/// Adds to the first of NAME.json, NAME-2.json and so on that can be read and has room.
size_t add_to_file(const std::string& first_path, std::span<const RecordFile> journal,
                   std::span<const RecordFile> additions) {
  const std::string stem = first_path.substr(0, first_path.rfind('.'));
  for (int copy = 1; copy <= kMostFilesOfADevice; ++copy) {
    const std::string path = copy == 1 ? first_path : fmt::format("{}-{}.json", stem, copy);
    const bool is_new = is_absent(path);
    size_t added = 0;
    std::string text;
    try {
      RecordFile file = is_new ? RecordFile{(journal.empty() ? additions : journal).front().device}
                               : read_records(path);
      const size_t folded = journal.empty() ? 0 : merge(file, journal, Repeats::of_latest);
      if (!additions.empty()) added = merge(file, additions, Repeats::of_any);
      if (folded + added == 0) return 0;
      text = to_readable_json(file);
    } catch (const Error& error) {
      if (is_new) reject("the new records do not fit one file, {}: {}", path, error.what());
      log::warn("{} is left as it is: {}", path, error.what());
      continue;
    }
    publish_file(path, text, Durability::lasting);
    return added;
  }
  fail(ErrorKind::file, "neither {} nor the files numbered after it can take records", first_path);
}

/// Writes the journal and `additions` into the file. The caller holds the lock.
size_t rewrite(const std::string& path, std::span<const RecordFile> additions) {
  const std::string journal_path = journal_of(path);
  const Journal journal = read_journal(journal_path);
  const size_t added = journal.entries.empty() && additions.empty()
                           ? 0
                           : add_to_file(path, journal.entries, additions);
  if (journal.is_out_of_reach) return added;

  if (journal.problem.empty() && !journal.ends_mid_line) {
    remove_file(journal_path);
  } else {
    const std::string kept = journal_path + ".damaged-" + digest(fingerprint_of(path)).substr(0, 8);
    log::warn("part of {} cannot be read; it is kept as {}", journal_path, kept);
    rename_file(journal_path, kept);
  }
  return added;
}

}  // namespace

std::vector<std::string> record_paths_in(const std::string& folder) {
  // Without the extension, so that NAME.json comes before NAME-2.json.
  const auto by_stem = [](std::string_view a, std::string_view b) {
    return a.substr(0, a.rfind('.')) < b.substr(0, b.rfind('.'));
  };
  std::set<std::string, decltype(by_stem)> paths;
  std::error_code error;
  for (fs::directory_iterator it(to_path(folder), error), end; it != end; it.increment(error)) {
    const std::string name = to_utf8(it->path().filename());
    if (name.starts_with('.') || name == kOverridesFile || name == kIdentityFile) continue;
    const std::string path = path_in(folder, name);
    if (name.ends_with(".json")) paths.insert(path);
    if (name.ends_with(".jsonl")) paths.insert(path.substr(0, path.size() - 1));
  }
  if (error && error != std::errc::no_such_file_or_directory) {
    log::warn("cannot list {}: {}", folder, error.message());
  }
  return {paths.begin(), paths.end()};
}

std::string fingerprint_of(const std::string& path) {
  std::string fingerprint;
  for (const std::string& part : {journal_of(path), path}) {
    const FileStatus status = status_of(part).value_or(FileStatus{});
    fingerprint += fmt::format("{} {} {};", status.id, status.size, status.changed);
  }
  return fingerprint;
}

LoadedFile load_records(const std::string& path) {
  // The journal first: if it is folded in between, its records are seen twice rather than never.
  const Journal journal = read_journal(journal_of(path));
  LoadedFile loaded;
  if (!journal.entries.empty()) loaded.content.device = journal.entries.front().device;
  try {
    if (!is_absent(path)) loaded.content = read_records(path);
  } catch (const Error& error) {
    loaded.problems.push_back(fmt::format("{} is skipped: {}", path, error.what()));
  }
  if (!journal.problem.empty()) loaded.problems.push_back(journal.problem);
  if (!journal.entries.empty()) merge(loaded.content, journal.entries, Repeats::of_latest);
  if (const std::string problem = loaded.content.date_problem(); !problem.empty()) {
    loaded.problems.push_back(fmt::format("in {} or its journal, {}", path, problem));
  }
  return loaded;
}

std::string file_name_of(const DeviceInfo& info) {
  const DeviceStrings& device = info.strings;
  std::string name;
  for (const char c : lowercase(device.name.substr(0, 48) + " " + device.platform.substr(0, 32))) {
    if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9')) {
      name += c;
    } else if (!name.empty() && name.back() != '-') {
      name += '-';
    }
  }
  if (!name.empty() && name.back() != '-') name += '-';

  // Each record has its own driver version, so an upgrade need not start a new file.
  std::string description(name_of(device.type));
  for (const auto& [key, member] : kDeviceStringFields) {
    if (member != &DeviceStrings::driver_version) description += json_string(device.*member);
  }
  // Only PoCL's strings name a CPU's instruction set.
  if (device.type == DeviceType::cpu && info.limits.vector_bytes == 64 &&
      device.platform != kPoclPlatform) {
    description += "AVX-512";
  }
  return name + digest(description).substr(0, 8) + ".json";
}

void append_records(const std::string& folder, const RecordFile& records) {
  std::string line = to_readable_json(records);
  std::erase(line, '\n');

  const FileLock lock = lock_for_writing(folder);
  const std::string path = path_of(folder, records.device);
  // First, so that the new line is not set aside with a journal that is too large to read.
  const int64_t enough = std::clamp(size_of(path), kSmallJournalBytes, kLargeJournalBytes);
  try {
    if (size_of(journal_of(path)) > enough) rewrite(path, {});
  } catch (const Error& error) {
    log::debug("the records stay in their journal: {}", error.what());
  }
  append_line(journal_of(path), line + '\n');
}

void fold_journal(const std::string& folder, const DeviceInfo& device) {
  const FileLock lock = lock_for_writing(folder);
  rewrite(path_of(folder, device), {});
}

size_t merge_records(const std::string& folder, std::span<const RecordFile> files) {
  std::map<std::string, std::vector<RecordFile>> by_path;
  for (const RecordFile& file : files) {
    correct_future_dates(by_path[path_of(folder, file.device)].emplace_back(file), time_now());
  }

  const FileLock lock = lock_for_writing(folder);
  size_t added = 0;
  for (const auto& [path, additions] : by_path) added += rewrite(path, additions);
  return added;
}

}  // namespace temper::impl
