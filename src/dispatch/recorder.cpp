#include "dispatch/recorder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <charconv>
#include <csignal>
#include <filesystem>
#include <map>
#include <sstream>
#include <utility>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/settings.hpp"
#include "core/shape.hpp"
#include "core/text.hpp"
#include "os/files.hpp"

namespace temper::impl {
namespace {

constexpr std::string_view kHeader =
    "routine,type,m,n,k,trans_a,trans_b,batch,out_type,mode,align_a,align_b,align_c,count";

/// The first problems are written at once. Beyond these, a program's sizes may never repeat, and
/// written ones are forgotten.
constexpr size_t kPromptProblems = 256;
constexpr size_t kRememberedProblems = 4096;

using Counts = std::map<std::string, int64_t, std::less<>>;

/// All of the problem's row but the count.
std::string row_of(const Problem& problem) {
  const Shape shape = shape_of(problem);
  const Routine& routine = routine_of(problem);
  const Problem tight = problem_of(routine, shape);
  const auto cap = [](const Operand& operand, const Operand& if_tight) {
    return !operand.empty() && access_bytes(operand) < access_bytes(if_tight)
               ? access_bytes(operand)
               : kMaxAlignment;
  };
  return fmt::format("{},{},{},{},{},{},{},{},{},{},{},{},{},", routine.name, name_of(shape.type),
                     shape.m, shape.n, shape.k, static_cast<char>(shape.trans_a),
                     static_cast<char>(shape.trans_b), shape.batch, name_of(shape.out_type),
                     name_of(shape.mode), cap(problem.a, tight.a), cap(problem.b, tight.b),
                     cap(problem.c, tight.c));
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
    const std::string_view cell = trimmed(std::string_view(line).substr(last_cell));
    int64_t count = 0;
    if (is_own_table && row != counts.end() &&
        std::from_chars(cell.data(), cell.data() + cell.size(), count).ptr ==
            cell.data() + cell.size()) {
      line = row->first + std::to_string(count + row->second);
      counts.erase(row);
    }
  }
  if (!has_header && !trimmed(text).empty()) fail(ErrorKind::file, "it is not a workload file");
  if (!is_own_table && !counts.empty()) result += fmt::format("{}\n", kHeader);
  for (const auto& [row, count] : counts) result += fmt::format("{}{}\n", row, count);
  return result;
}

/// Holds the lock of the file that a path names, which it creates if need be.
class FileLock {
 public:
  explicit FileLock(const std::string& path) {
    // Whoever held the lock before may have replaced the file.
    struct stat held = {};
    struct stat current = {};
    do {
      release();
      descriptor_ = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
      const bool locked = descriptor_ >= 0 &&
                          TEMP_FAILURE_RETRY(flock(descriptor_, LOCK_EX)) == 0 &&
                          fstat(descriptor_, &held) == 0;
      if (!locked || !S_ISREG(held.st_mode)) {
        const std::string cause =
            locked ? "it is not a regular file" : std::generic_category().message(errno);
        release();
        fail(ErrorKind::file, "{}", cause);
      }
    } while (stat(path.c_str(), &current) != 0 || current.st_ino != held.st_ino);
  }
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock() { release(); }

 private:
  void release() {
    if (descriptor_ < 0) return;
    flock(descriptor_, LOCK_UN);  // A forked child would otherwise keep it.
    close(std::exchange(descriptor_, -1));
  }

  int descriptor_ = -1;
};

/// So that a program may change its working folder, and a link stays a link.
std::string resolved(const std::string& path) {
  std::error_code error;
  const auto result =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
  return error ? path : result.string();
}

}  // namespace

Recorder::Recorder(const std::string& path) : path_(resolved(path)) {
  // The program's signals belong to the program's threads.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  writer_ = std::thread([this] { write_every_second(); });
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

Recorder::~Recorder() { stop(); }

Recorder* Recorder::shared() {
  // Never destroyed: other threads may still call, and a forked child has no writer to join.
  static Recorder* const recorder = []() -> Recorder* {
    const std::string path = Settings::from_environment().record;
    if (path.empty()) return nullptr;
    static const pid_t owner = getpid();
    std::atexit([] {
      if (getpid() == owner) shared()->stop();
    });
    return new Recorder(path);
  }();
  return recorder;
}

void Recorder::note(const Problem& problem) {
  if (problem.a.empty()) return;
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
      if (count > 0) counts[row_of(problem)] += std::exchange(count, 0);
    }
    while (unwritten_.size() > kRememberedProblems) unwritten_.erase(unwritten_.begin());
    lock.unlock();
    if (counts.empty()) return;

    const FileLock file_lock(path_);
    publish_file(path_, with_counts(read_file(path_), std::move(counts)), Durability::lasting);
  } catch (const std::exception& error) {
    if (!std::exchange(has_warned_, true))
      log::warn("cannot record to {}: {}", path_, error.what());
  }
}

void Recorder::stop() {
  std::unique_lock lock(mutex_);
  stopping_ = true;
  lock.unlock();
  stop_requested_.notify_one();
  writer_.join();
  write();
}

}  // namespace temper::impl
