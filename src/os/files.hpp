#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/arithmetic.hpp"

namespace temper::impl {

/// Bounds a read whose caller knows no better limit.
constexpr int64_t kLargestFileBytes = 256 * kMiB;

/// An open file. Failures have ErrorKind::file, and name the path and the cause.
class File {
 public:
  /// With the flags and mode of open(2). Refuses a pipe or a device, and never waits for one.
  static File open_regular(const std::string& path, int flags, mode_t mode = 0666);

  /// The same for reading, but nothing if there is no such file.
  static std::optional<File> open_if_present(const std::string& path);

  /// Takes over the result of open(2), and fails if that did. `purpose` is "read" or "write".
  File(int descriptor, const std::string& path, std::string_view purpose);
  File(File&& other) noexcept;
  ~File();

  int descriptor() const { return descriptor_; }

  /// As it was on opening.
  const struct stat& status() const { return status_; }

  /// To the end. Rejects more than `most_bytes` as bad input, unread where the size is known.
  std::string read(int64_t most_bytes) const;

  /// All of it, or fails having written a part.
  void write(std::string_view content) const;

 private:
  void require_regular(std::string_view purpose) const;

  int descriptor_;
  std::string path_;
  struct stat status_ = {};
};

/// Keeps out others who lock the same file, which it creates if need be. The operating system
/// releases it if the process dies.
class FileLock {
 public:
  explicit FileLock(const std::string& path);
  ~FileLock();

 private:
  std::optional<File> file_;
};

/// The whole file, which may be a pipe. Fails as File does.
std::string read_file(const std::string& path, int64_t most_bytes = kLargestFileBytes);

enum class Durability {
  disposable,  ///< A cache entry: private to the user, as are its folders, and not worth a flush.
  lasting,     ///< The user's data: flushed to disk before and after it replaces the old file.
};

/// Replaces `path` in one step, so that a reader sees all of the old file or all of the new.
/// Creates missing folders. Fails with ErrorKind::file and leaves the old file as it was.
/// A process that is killed meanwhile leaves a draft, PATH.*.tmp.
void publish_file(const std::string& path, std::string_view content, Durability durability);

/// So that a program may change its working folder. An empty path stays empty.
std::string made_absolute(const std::string& path);

}  // namespace temper::impl
