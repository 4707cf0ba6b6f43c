#include "workload/recorder.hpp"

#include <map>
#include <sstream>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"
#include "os/environment.hpp"
#include "os/files.hpp"
#include "os/lifetime.hpp"
#include "os/log.hpp"
#include "os/paths.hpp"
#include "os/settings.hpp"
#include "os/signals.hpp"
#include "workload/workload.hpp"

namespace temper::impl {
namespace {

constexpr std::string_view kHeader =
    "routine,type,m,n,k,trans_a,trans_b,batch,out_type,mode,align_a,align_b,align_c,operands,count";

/// The first problems are written at once. Beyond these, a program's sizes may never repeat, and
/// written ones are forgotten.
constexpr size_t kPromptProblems = 256;
constexpr size_t kRememberedProblems = 4096;

using Counts = std::map<std::string, int64_t, std::less<>>;

/// All of the problem's row but the count.
std::string cells_of(const Problem& problem) {
  const auto [routine, shape, alignments, count, details] = row_of(problem);
  return fmt::format("{},{},{},{},{},{},{},{},{},{},{},{},{},{},", routine, name_of(shape.type),
                     shape.m, shape.n, shape.k, static_cast<char>(shape.trans_a),
                     static_cast<char>(shape.trans_b), shape.batch, name_of(shape.out_type),
                     name_of(shape.mode), alignments[0], alignments[1], alignments[2], details);
}

/// Adds to the rows under the recorder's own header. Any other line stays as it is.
std::string with_counts(const std::string& text, Counts counts) {
  std::string result;
  bool is_own_table = false;
  bool has_header = false;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line); result += line + "\n") {
    if (!trimmed(line).starts_with('#') && lowercase(line).find("routine") != std::string::npos) {
      has_header = true;
      is_own_table = trimmed(line) == kHeader;
    }
    const size_t last_cell = line.rfind(',') + 1;
    const auto row = counts.find(std::string_view(line).substr(0, last_cell));
    const auto count = parse_number<int64_t>(trimmed(std::string_view(line).substr(last_cell)));
    if (is_own_table && row != counts.end() && count) {
      line = row->first + std::to_string(*count + row->second);
      counts.erase(row);
    }
  }
  if (!has_header && !trimmed(text).empty()) fail(ErrorKind::file, "it is not a workload file");
  if (!is_own_table && !counts.empty()) result += fmt::format("{}\n", kHeader);
  for (const auto& [row, count] : counts) result += fmt::format("{}{}\n", row, count);
  return result;
}

}  // namespace

// The path is fixed now, so that a program may change its working folder and a link stays a link.
Recorder::Recorder(const std::string& path) : path_(with_links_followed(path)) {
  writer_ = start_thread_without_signals([this] { write_every_second(); });
}

Recorder::~Recorder() { stop(); }

Recorder* Recorder::shared() {
  // Never destroyed: other threads may still call, and a forked child has no writer to join.
  static Recorder* const recorder = []() -> Recorder* {
    const std::string path = Settings::from_environment().record;
    if (path.empty()) return nullptr;
    static const int64_t owner = process_id();
    std::atexit([] {
      if (process_id() == owner) shared()->stop();
    });
    return new Recorder(path);
  }();
  return recorder;
}

void record(const Call& call) {
  Recorder* recorder = Recorder::shared();
  if (recorder != nullptr && !changes_nothing(call)) recorder->note(call.problem);
}

void Recorder::note(const Problem& problem) {
  std::unique_lock lock(mutex_);
  const auto [entry, is_new] = unwritten_.try_emplace(problem, 0);
  ++entry->second;
  const bool write_now = is_new && unwritten_.size() <= kPromptProblems;
  lock.unlock();
  if (write_now) write();
}

void Recorder::write_every_second() {
  std::unique_lock lock(mutex_);
  while (!stop_requested_.wait_for(lock, std::chrono::seconds(1), [this] { return stopping_; })) {
    lock.unlock();
    write();
    lock.lock();
  }
}

void Recorder::write() {
  const std::lock_guard writing(writing_);
  try {
    Counts counts;
    std::unique_lock lock(mutex_);
    for (auto& [problem, count] : unwritten_) {
      if (count > 0) counts[cells_of(problem)] += std::exchange(count, 0);
    }
    while (unwritten_.size() > kRememberedProblems) unwritten_.erase(unwritten_.begin());
    lock.unlock();
    if (counts.empty()) return;

    const FileLock file_lock(lock_file_of(path_));
    const std::string text = is_absent(path_) ? "" : read_file(path_);
    publish_file(path_, with_counts(text, std::move(counts)), Durability::lasting);
  } catch (const std::exception& error) {
    if (!std::exchange(has_warned_, true))
      log::warn("cannot record to {}: {}", path_, error.what());
  }
}

void Recorder::stop() {
  if (have_other_threads_ended()) {
    if (std::try_lock(writing_, mutex_) != -1) return;  // One of them ended with a lock.
    writing_.unlock();
    mutex_.unlock();
    return write();
  }
  std::unique_lock lock(mutex_);
  stopping_ = true;
  lock.unlock();
  stop_requested_.notify_one();
  writer_.join();
  write();
}

}  // namespace temper::impl
