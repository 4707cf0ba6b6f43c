#include "os/native_files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "os/paths.hpp"
#include "os/posix/retry.hpp"

namespace temper::impl {
namespace {

int descriptor(FileHandle file) { return static_cast<int>(file); }

int64_t microseconds(const timespec& time) { return time.tv_sec * 1'000'000 + time.tv_nsec / 1000; }

FileStatus converted(const struct stat& status) {
#ifdef __APPLE__
  const timespec written = status.st_mtimespec, changed = status.st_ctimespec;
#else
  const timespec written = status.st_mtim, changed = status.st_ctim;
#endif
  return {.id = status.st_ino,
          .size = status.st_size,
          .written = microseconds(written),
          .changed = microseconds(changed),
          .is_regular = S_ISREG(status.st_mode),
          .is_own = status.st_uid == geteuid()};
}

int flags_of(OpenMode mode) {
  switch (mode) {
    case OpenMode::read: return O_RDONLY | O_NONBLOCK;
    case OpenMode::read_and_append: return O_RDWR | O_CREAT | O_APPEND | O_NONBLOCK;
    case OpenMode::read_any: return O_RDONLY;
    case OpenMode::append_to_any: return O_WRONLY | O_CREAT | O_APPEND;
    default: return O_WRONLY | O_CREAT | O_EXCL;
  }
}

/// Makes a renaming outlast a power cut, on the file systems that can.
void flush_folder(const std::filesystem::path& folder) {
  const int opened = open((folder / ".").c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (opened < 0) return;
  fsync(opened);
  close(opened);
}

}  // namespace

std::optional<FileStatus> status_of(const std::string& path, Links links) {
  struct stat status = {};
  const int flags = links == Links::followed ? 0 : AT_SYMLINK_NOFOLLOW;
  if (fstatat(AT_FDCWD, path.c_str(), &status, flags) != 0) return std::nullopt;
  return converted(status);
}

bool is_writable_folder(const std::string& path) {
  return access(path_in(path, ".").c_str(), W_OK) == 0;
}

std::string lock_file_of(const std::string& path) { return path; }

namespace native {

std::error_code last_error() { return {errno, std::generic_category()}; }

FileHandle open(const std::string& path, OpenMode mode) {
  return ::open(path.c_str(), flags_of(mode) | O_NOCTTY | O_CLOEXEC,
                mode == OpenMode::create_private ? 0600 : 0666);
}

void close(FileHandle file) { ::close(descriptor(file)); }

std::optional<FileStatus> status(FileHandle file) {
  struct stat found = {};
  if (fstat(descriptor(file), &found) != 0) return std::nullopt;
  return converted(found);
}

int64_t read(FileHandle file, std::span<char> bytes) {
  return uninterrupted([&] { return ::read(descriptor(file), bytes.data(), bytes.size()); });
}

// Beyond `ulimit -f` this only fails. The signal would end the caller's program.
int64_t write(FileHandle file, std::string_view bytes) {
  sigset_t too_large;
  sigset_t before;
  sigemptyset(&too_large);
  sigaddset(&too_large, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &too_large, &before);
  const int64_t written =
      uninterrupted([&] { return ::write(descriptor(file), bytes.data(), bytes.size()); });
  const int cause = errno;
  sigset_t pending;
  if (written < 0 && cause == EFBIG && sigpending(&pending) == 0 &&
      sigismember(&pending, SIGXFSZ) == 1) {
    int taken = 0;
    sigwait(&too_large, &taken);
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  errno = cause;
  return written;
}

bool seek(FileHandle file, int64_t position) {
  return lseek(descriptor(file), position, SEEK_SET) >= 0;
}

bool truncate(FileHandle file, int64_t size) { return ftruncate(descriptor(file), size) == 0; }

bool flush(FileHandle file) { return fsync(descriptor(file)) == 0; }

void touch(FileHandle file) { futimens(descriptor(file), nullptr); }

// Root may run code anyway, and fills the caches of images.
bool is_trusted(FileHandle file) {
  struct stat found = {};
  return fstat(descriptor(file), &found) == 0 && (found.st_uid == geteuid() || found.st_uid == 0) &&
         (found.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

bool lock(FileHandle file) {
  return uninterrupted([&] { return flock(descriptor(file), LOCK_EX); }) == 0;
}

void unlock(FileHandle file) { flock(descriptor(file), LOCK_UN); }

bool make_folder(const std::string& path, Durability durability) {
  return mkdir(path.c_str(), durability == Durability::lasting ? 0777 : 0700) == 0 ||
         errno == EEXIST;
}

bool rename(const std::string& from, const std::string& to, Durability durability) {
  if (std::rename(from.c_str(), to.c_str()) != 0) return false;
  if (durability == Durability::lasting) flush_folder(to_path(to).parent_path());
  return true;
}

bool remove(const std::string& path) { return std::remove(path.c_str()) == 0; }

// Faulting the pages in all at once takes half as long as one by one.
void prepare_pages([[maybe_unused]] std::span<char> memory) {
#ifdef MADV_POPULATE_WRITE
  const size_t into_page = reinterpret_cast<uintptr_t>(memory.data()) % getpagesize();
  madvise(memory.data() - into_page, memory.size() + into_page, MADV_POPULATE_WRITE);
#endif
}

}  // namespace native
}  // namespace temper::impl
