#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include "core/arithmetic.hpp"

namespace temper::impl {

/// Bounds a read whose caller knows no better limit.
constexpr int64_t kLargestFileBytes = 256 * kMiB;

/// Fails with ErrorKind::file. `action` is "read" or "write".
[[noreturn]] void fail_to(std::string_view action, const std::string& path, std::error_code cause);

/// Times are in microseconds since 1970.
struct FileStatus {
  uint64_t id = 0;  ///< Tells a file from one that has replaced it.
  int64_t size = 0;
  int64_t written = 0;  ///< Programs can set this one.
  int64_t changed = 0;  ///< Of the content or anything else, by the file system's clock.
  bool is_regular = false;
  bool is_own = false;  ///< Whether it is this user's to remove.
};

enum class Links { followed, not_followed };

std::optional<FileStatus> status_of(const std::string& path, Links links = Links::followed);

/// A file that cannot be examined, or a link to one that is away, does not count as absent.
bool is_absent(const std::string& path);

/// Whether this user may add files to it.
bool is_writable_folder(const std::string& path);

/// A descriptor, or a HANDLE of Windows.
using FileHandle = intptr_t;

/// The first two take only a regular file, and never wait for a pipe or a device.
enum class OpenMode {
  read,
  read_and_append,  ///< Creates the file if need be.
  read_any,
  append_to_any,   ///< Creates it too.
  create,          ///< Fails if the file exists.
  create_private,  ///< The same, with no access for other users.
};

/// An open file. Failures have ErrorKind::file, and name the path and the cause.
class File {
 public:
  static File open(const std::string& path, OpenMode mode);

  /// For OpenMode::read, but nothing if there is no such file.
  static std::optional<File> open_if_present(const std::string& path);

  /// Takes over what the system has just opened, and fails if that did.
  File(FileHandle handle, const std::string& path, OpenMode mode);
  File(File&& other) noexcept;
  ~File();

  FileHandle handle() const { return handle_; }

  /// As it was on opening.
  const FileStatus& status() const { return status_; }

  /// Whether only this user, or the system's administrator, can have written it.
  bool is_trusted() const;

  /// To the end. Rejects more than `most_bytes` as bad input, unread where the size is known.
  std::string read(int64_t most_bytes) const;

  char byte_at(int64_t position) const;

  /// All of it, or fails having written a part.
  void write(std::string_view content) const;

  /// These two do nothing if they cannot.
  void truncate(int64_t size) const;
  void touch() const;

 private:
  FileHandle handle_;
  std::string path_;
  FileStatus status_;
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

/// What to lock while replacing `path`: the file itself, where an open one can be replaced.
std::string lock_file_of(const std::string& path);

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

/// Both fail as File does. A file that is absent counts as removed.
void rename_file(const std::string& from, const std::string& to);
void remove_file(const std::string& path);

}  // namespace temper::impl
