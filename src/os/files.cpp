#include "os/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <random>
#include <system_error>
#include <utility>

#include "core/error.hpp"

namespace temper::impl {
namespace {

namespace fs = std::filesystem;

constexpr int kWithoutWaiting = O_NONBLOCK | O_NOCTTY | O_CLOEXEC;

[[noreturn]] void fail_to(std::string_view action, const std::string& path, int cause) {
  fail(ErrorKind::file, "cannot {} {}: {}", action, path, std::generic_category().message(cause));
}

/// As write(2), but beyond `ulimit -f` it only fails. The signal would end the caller's program.
ssize_t write_without_signal(int descriptor, std::string_view content) {
  sigset_t too_large;
  sigset_t before;
  sigemptyset(&too_large);
  sigaddset(&too_large, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &too_large, &before);
  const ssize_t written = TEMP_FAILURE_RETRY(write(descriptor, content.data(), content.size()));
  const int cause = errno;
  constexpr timespec kNoWait = {};
  if (written < 0 && cause == EFBIG) sigtimedwait(&too_large, nullptr, &kNoWait);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  errno = cause;
  return written;
}

/// Faults the pages in all at once, which takes half as long as one by one.
std::string zeroed_bytes(size_t size) {
  std::string bytes;
  bytes.reserve(size);
#ifdef MADV_POPULATE_WRITE
  const size_t into_page = reinterpret_cast<uintptr_t>(bytes.data()) % getpagesize();
  madvise(bytes.data() - into_page, size + into_page, MADV_POPULATE_WRITE);
#endif
  bytes.resize(size);
  return bytes;
}

void make_folders(const fs::path& folder, mode_t mode, const std::string& for_file) {
  if (folder.empty() || access(folder.c_str(), F_OK) == 0) return;
  if (folder.has_relative_path()) make_folders(folder.parent_path(), mode, for_file);
  if (mkdir(folder.c_str(), mode) != 0 && errno != EEXIST) fail_to("write", for_file, errno);
}

/// Makes a renaming outlast a power cut, on the file systems that can.
void flush_folder(const fs::path& folder) {
  const int descriptor = open((folder / ".").c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;
  fsync(descriptor);
  close(descriptor);
}

}  // namespace

File::File(int descriptor, const std::string& path, std::string_view purpose)
    : descriptor_(descriptor) {
  if (descriptor_ < 0 || fstat(descriptor_, &status_) != 0) {
    const int cause = errno;
    if (descriptor_ >= 0) close(descriptor_);
    fail_to(purpose, path, cause);
  }
  path_ = path;
}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)),
      path_(std::move(other.path_)),
      status_(other.status_) {}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

File File::open_regular(const std::string& path, int flags, mode_t mode) {
  const std::string_view purpose = (flags & O_ACCMODE) == O_RDONLY ? "read" : "write";
  File file(open(path.c_str(), flags | kWithoutWaiting, mode), path, purpose);
  file.require_regular(purpose);
  return file;
}

std::optional<File> File::open_if_present(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | kWithoutWaiting);
  if (descriptor < 0 && (errno == ENOENT || errno == ENOTDIR)) return std::nullopt;
  File file(descriptor, path, "read");
  file.require_regular("read");
  return file;
}

void File::require_regular(std::string_view purpose) const {
  if (S_ISREG(status_.st_mode)) return;
  fail(ErrorKind::file, "cannot {} {}: it is not a regular file", purpose, path_);
}

std::string File::read(int64_t most_bytes) const {
  const auto require_within_limit = [&](int64_t bytes) {
    if (bytes <= most_bytes) return;
    reject("cannot read {}: it is larger than the limit of {} MiB", path_, most_bytes / kMiB);
  };
  require_within_limit(status_.st_size);
  // One byte more, so that a file of known size ends before the string has to grow.
  std::string content = zeroed_bytes(status_.st_size + 1);
  ssize_t size = 0;
  while (const ssize_t count =
             TEMP_FAILURE_RETRY(::read(descriptor_, &content[size], content.size() - size))) {
    if (count < 0) fail_to("read", path_, errno);
    require_within_limit(size += count);
    if (size == std::ssize(content)) content.resize(std::min(2 * size, most_bytes + 1));
  }
  content.resize(size);
  return content;
}

void File::write(std::string_view content) const {
  while (!content.empty()) {
    const ssize_t written = write_without_signal(descriptor_, content);
    if (written < 0) fail_to("write", path_, errno);
    content.remove_prefix(written);
  }
}

FileLock::FileLock(const std::string& path) {
  // Whoever held the lock before may have replaced the file.
  struct stat current = {};
  do {
    if (file_) flock(file_->descriptor(), LOCK_UN);
    const int descriptor = file_.emplace(File::open_regular(path, O_RDWR | O_CREAT)).descriptor();
    if (TEMP_FAILURE_RETRY(flock(descriptor, LOCK_EX)) != 0) fail_to("write", path, errno);
  } while (stat(path.c_str(), &current) != 0 || current.st_ino != file_->status().st_ino);
}

// Closing would not be enough while a child that another thread forked shares the descriptor.
FileLock::~FileLock() { flock(file_->descriptor(), LOCK_UN); }

std::string read_file(const std::string& path, int64_t most_bytes) {
  return File(open(path.c_str(), O_RDONLY | O_NOCTTY | O_CLOEXEC), path, "read").read(most_bytes);
}

void publish_file(const std::string& path, std::string_view content, Durability durability) {
  const bool lasting = durability == Durability::lasting;
  const fs::path folder = fs::path(path).parent_path();
  make_folders(folder, lasting ? 0777 : 0700, path);

  const std::string draft = fmt::format("{}.{}-{:x}.tmp", path, getpid(), std::random_device()());
  const File file(
      open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, lasting ? 0666 : 0600), path,
      "write");
  try {
    file.write(content);
    if ((lasting && fsync(file.descriptor()) != 0) ||
        std::rename(draft.c_str(), path.c_str()) != 0) {
      fail_to("write", path, errno);
    }
  } catch (const Error&) {
    std::remove(draft.c_str());
    throw;
  }
  if (lasting) flush_folder(folder);
}

std::string made_absolute(const std::string& path) {
  std::error_code error;
  const fs::path absolute = fs::absolute(path, error);
  return error ? path : absolute.lexically_normal().string();
}

}  // namespace temper::impl
