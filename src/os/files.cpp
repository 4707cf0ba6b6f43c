#include "os/files.hpp"

#include <algorithm>
#include <random>
#include <utility>

#include "core/error.hpp"
#include "os/environment.hpp"
#include "os/native_files.hpp"
#include "os/paths.hpp"

namespace temper::impl {
namespace {

constexpr FileHandle kNoFile = -1;

bool means_absent(std::error_code cause) {
  return cause == std::errc::no_such_file_or_directory || cause == std::errc::not_a_directory;
}

std::string zeroed_bytes(size_t size) {
  std::string bytes;
  bytes.reserve(size);
  native::prepare_pages({bytes.data(), size});
  bytes.resize(size);
  return bytes;
}

void make_folders(const std::filesystem::path& folder, Durability durability,
                  const std::string& for_file) {
  if (folder.empty() || status_of(to_utf8(folder))) return;
  if (folder.has_relative_path()) make_folders(folder.parent_path(), durability, for_file);
  if (!native::make_folder(to_utf8(folder), durability)) {
    fail_to("write", for_file, native::last_error());
  }
}

}  // namespace

void fail_to(std::string_view action, const std::string& path, std::error_code cause) {
  // The portable condition, so that a cause reads the same on every system.
  fail(ErrorKind::file, "cannot {} {}: {}", action, path,
       cause.default_error_condition().message());
}

bool is_absent(const std::string& path) {
  return !status_of(path, Links::not_followed) && means_absent(native::last_error());
}

File::File(FileHandle handle, const std::string& path, OpenMode mode) : handle_(handle) {
  const std::optional<FileStatus> status =
      handle != kNoFile ? native::status(handle) : std::nullopt;
  const std::error_code cause = native::last_error();
  const bool must_be_regular = mode == OpenMode::read || mode == OpenMode::read_and_append;
  if (status && (status->is_regular || !must_be_regular)) {
    path_ = path;
    status_ = *status;
    return;
  }
  if (handle != kNoFile) native::close(handle);
  const char* action = mode == OpenMode::read || mode == OpenMode::read_any ? "read" : "write";
  if (!status) fail_to(action, path, cause);
  fail(ErrorKind::file, "cannot {} {}: it is not a regular file", action, path);
}

File::File(File&& other) noexcept
    : handle_(std::exchange(other.handle_, kNoFile)),
      path_(std::move(other.path_)),
      status_(other.status_) {}

File::~File() {
  if (handle_ != kNoFile) native::close(handle_);
}

File File::open(const std::string& path, OpenMode mode) {
  return {native::open(path, mode), path, mode};
}

std::optional<File> File::open_if_present(const std::string& path) {
  const FileHandle handle = native::open(path, OpenMode::read);
  if (handle == kNoFile && means_absent(native::last_error())) return std::nullopt;
  return File(handle, path, OpenMode::read);
}

bool File::is_trusted() const { return native::is_trusted(handle_); }

std::string File::read(int64_t most_bytes) const {
  const auto require_within_limit = [&](int64_t bytes) {
    if (bytes <= most_bytes) return;
    reject("cannot read {}: it is larger than the limit of {} MiB", path_, most_bytes / kMiB);
  };
  require_within_limit(status_.size);
  // One byte more, so that a file of known size ends before the string has to grow.
  std::string content = zeroed_bytes(status_.size + 1);
  int64_t size = 0;
  while (const int64_t count = native::read(handle_, std::span(content).subspan(size))) {
    if (count < 0) fail_to("read", path_, native::last_error());
    require_within_limit(size += count);
    if (size == std::ssize(content)) content.resize(std::min(2 * size, most_bytes + 1));
  }
  content.resize(size);
  return content;
}

char File::byte_at(int64_t position) const {
  char byte = 0;
  if (!native::seek(handle_, position) || native::read(handle_, {&byte, 1}) != 1) {
    fail_to("read", path_, native::last_error());
  }
  return byte;
}

void File::write(std::string_view content) const {
  while (!content.empty()) {
    const int64_t written = native::write(handle_, content);
    if (written < 0) fail_to("write", path_, native::last_error());
    content.remove_prefix(written);
  }
}

void File::truncate(int64_t size) const { native::truncate(handle_, size); }

void File::touch() const { native::touch(handle_); }

FileLock::FileLock(const std::string& path) {
  // Whoever held the lock before may have replaced the file.
  std::optional<FileStatus> current;
  do {
    if (file_) native::unlock(file_->handle());
    file_.emplace(File::open(path, OpenMode::read_and_append));
    if (!native::lock(file_->handle())) fail_to("write", path, native::last_error());
    current = status_of(path);
  } while (!current || current->id != file_->status().id);
}

// Closing would not be enough while a child that another thread forked shares the descriptor.
FileLock::~FileLock() { native::unlock(file_->handle()); }

std::string read_file(const std::string& path, int64_t most_bytes) {
  return File::open(path, OpenMode::read_any).read(most_bytes);
}

void publish_file(const std::string& path, std::string_view content, Durability durability) {
  const bool lasting = durability == Durability::lasting;
  make_folders(to_path(path).parent_path(), durability, path);

  const std::string draft =
      fmt::format("{}.{}-{:x}.tmp", path, process_id(), std::random_device()());
  const OpenMode mode = lasting ? OpenMode::create : OpenMode::create_private;
  std::optional<File> file(std::in_place, native::open(draft, mode), path, mode);
  try {
    file->write(content);
    if (lasting && !native::flush(file->handle())) fail_to("write", path, native::last_error());
    file.reset();
    if (!native::rename(draft, path, durability)) fail_to("write", path, native::last_error());
  } catch (const Error&) {
    file.reset();
    native::remove(draft);
    throw;
  }
}

void rename_file(const std::string& from, const std::string& to) {
  if (!native::rename(from, to, Durability::lasting)) fail_to("write", from, native::last_error());
}

void remove_file(const std::string& path) {
  if (native::remove(path)) return;
  const std::error_code cause = native::last_error();
  if (!means_absent(cause)) fail_to("write", path, cause);
}

}  // namespace temper::impl
