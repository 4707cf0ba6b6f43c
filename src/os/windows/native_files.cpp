#include "os/native_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <random>

#include "os/windows/access_rights.hpp"
#include "os/windows/win32.hpp"

namespace temper::impl {
namespace {

using namespace std::chrono_literals;

/// Files are opened without FILE_SHARE_DELETE, so that none is removed while it is in use.
constexpr DWORD kSharing = FILE_SHARE_READ | FILE_SHARE_WRITE;

/// Windows refuses to replace a file while a reader or a virus scanner has it open, and to open one
/// that is being replaced. It often reports either as a denial of access, which may also be for
/// good. So `attempt` is repeated, after such a denial for `patience`.
template <typename Attempt>
bool once_unused(std::chrono::milliseconds patience, const Attempt& attempt) {
  const auto start = std::chrono::steady_clock::now();
  while (!attempt()) {
    const DWORD cause = GetLastError();
    const auto waited = std::chrono::steady_clock::now() - start;
    const bool may_pass = (cause == ERROR_SHARING_VIOLATION && waited < 10s) ||
                          (cause == ERROR_ACCESS_DENIED && waited < patience);
    if (may_pass) Sleep(1);
    SetLastError(cause);
    if (!may_pass) return false;
  }
  return true;
}

HANDLE open_file(const std::string& path, DWORD access, DWORD creation, DWORD flags = 0,
                 SECURITY_ATTRIBUTES* security = nullptr) {
  const std::wstring name = to_utf16(path);
  HANDLE file = INVALID_HANDLE_VALUE;
  once_unused(100ms, [&] {
    file = CreateFileW(name.c_str(), access, kSharing, security, creation,
                       flags | FILE_FLAG_BACKUP_SEMANTICS, nullptr);
    return file != INVALID_HANDLE_VALUE;
  });
  return file;
}

int64_t microseconds(LARGE_INTEGER ticks_since_1601) {
  constexpr int64_t kSecondsTo1970 = 11'644'473'600;
  return ticks_since_1601.QuadPart / 10 - kSecondsTo1970 * 1'000'000;
}

DWORD part_of(size_t bytes) { return static_cast<DWORD>(std::min<size_t>(bytes, 16 * kMiB)); }

/// Locks keep readers out too, so this one covers a byte that no file has.
OVERLAPPED locked_place() {
  OVERLAPPED place = {};
  place.OffsetHigh = MAXLONG;
  return place;
}

}  // namespace

std::optional<FileStatus> status_of(const std::string& path, Links links) {
  HANDLE file = open_file(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING,
                          links == Links::followed ? 0 : FILE_FLAG_OPEN_REPARSE_POINT);
  if (file == INVALID_HANDLE_VALUE) return std::nullopt;
  return native::status(as_number(OwnedHandle(file).get()));
}

bool is_writable_folder(const std::string& path) {
  const OwnedHandle folder(open_file(path, FILE_ADD_FILE, OPEN_EXISTING));
  BY_HANDLE_FILE_INFORMATION found = {};
  return GetFileInformationByHandle(folder.get(), &found) &&
         (found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
}

std::string lock_file_of(const std::string& path) { return path + ".lock"; }

namespace native {

std::error_code last_error() { return {static_cast<int>(GetLastError()), std::system_category()}; }

FileHandle open(const std::string& path, OpenMode mode) {
  switch (mode) {
    case OpenMode::read:
    case OpenMode::read_any: return as_number(open_file(path, GENERIC_READ, OPEN_EXISTING));
    case OpenMode::read_and_append:
      return as_number(open_file(path, GENERIC_READ | GENERIC_WRITE, OPEN_ALWAYS));
    case OpenMode::append_to_any:
      return as_number(open_file(path, FILE_APPEND_DATA | FILE_READ_ATTRIBUTES, OPEN_ALWAYS));
    default:
      return as_number(open_file(path, GENERIC_WRITE | FILE_READ_ATTRIBUTES, CREATE_NEW, 0,
                                 mode == OpenMode::create_private ? private_access() : nullptr));
  }
}

void close(FileHandle file) { CloseHandle(as_handle(file)); }

std::optional<FileStatus> status(FileHandle file) {
  if (GetFileType(as_handle(file)) != FILE_TYPE_DISK) return FileStatus{};
  BY_HANDLE_FILE_INFORMATION found = {};
  FILE_BASIC_INFO times = {};
  if (!GetFileInformationByHandle(as_handle(file), &found) ||
      !GetFileInformationByHandleEx(as_handle(file), FileBasicInfo, &times, sizeof times)) {
    return std::nullopt;
  }
  const int64_t written = microseconds(times.LastWriteTime);
  return FileStatus{
      .id = uint64_t{found.nFileIndexHigh} << 32 | found.nFileIndexLow,
      .size = int64_t{found.nFileSizeHigh} << 32 | found.nFileSizeLow,
      .written = written,
      // FAT keeps no such time.
      .changed = times.ChangeTime.QuadPart != 0 ? microseconds(times.ChangeTime) : written,
      .is_regular = (found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) == 0,
      .is_own = true};  // Others' private files cannot be examined at all.
}

int64_t read(FileHandle file, std::span<char> bytes) {
  DWORD count = 0;
  if (ReadFile(as_handle(file), bytes.data(), part_of(bytes.size()), &count, nullptr)) return count;
  return GetLastError() == ERROR_BROKEN_PIPE ? 0 : -1;
}

int64_t write(FileHandle file, std::string_view bytes) {
  OVERLAPPED at_end = {};
  at_end.Offset = at_end.OffsetHigh = MAXDWORD;
  DWORD count = 0;
  if (!WriteFile(as_handle(file), bytes.data(), part_of(bytes.size()), &count, &at_end)) return -1;
  return count;
}

bool seek(FileHandle file, int64_t position) {
  return SetFilePointerEx(as_handle(file), {.QuadPart = position}, nullptr, FILE_BEGIN);
}

bool truncate(FileHandle file, int64_t size) {
  return seek(file, size) && SetEndOfFile(as_handle(file));
}

bool flush(FileHandle file) { return FlushFileBuffers(as_handle(file)); }

void touch(FileHandle file) {
  const std::wstring path = text_from([&](wchar_t* result, DWORD capacity) {
    return GetFinalPathNameByHandleW(as_handle(file), result, capacity, 0);
  });
  const OwnedHandle writable(CreateFileW(path.c_str(), FILE_WRITE_ATTRIBUTES, kSharing, nullptr,
                                         OPEN_EXISTING, 0, nullptr));
  FILETIME now = {};
  GetSystemTimeAsFileTime(&now);
  SetFileTime(writable.get(), nullptr, nullptr, &now);
}

bool is_trusted(FileHandle file) { return has_only_trusted_writers(as_handle(file)); }

bool lock(FileHandle file) {
  OVERLAPPED place = locked_place();
  return LockFileEx(as_handle(file), LOCKFILE_EXCLUSIVE_LOCK, 0, 1, 0, &place);
}

void unlock(FileHandle file) {
  OVERLAPPED place = locked_place();
  UnlockFileEx(as_handle(file), 0, 1, 0, &place);
}

bool make_folder(const std::string& path, Durability durability) {
  return CreateDirectoryW(to_utf16(path).c_str(),
                          durability == Durability::lasting ? nullptr : private_access()) ||
         GetLastError() == ERROR_ALREADY_EXISTS;
}

bool rename(const std::string& from, const std::string& to, Durability durability) {
  const bool lasting = durability == Durability::lasting;
  const std::wstring old_name = to_utf16(from), new_name = to_utf16(to);
  return once_unused(lasting ? 10'000ms : 1000ms, [&] {
    return MoveFileExW(old_name.c_str(), new_name.c_str(),
                       MOVEFILE_REPLACE_EXISTING | (lasting ? MOVEFILE_WRITE_THROUGH : 0));
  });
}

// A removed file keeps its name for as long as anyone is looking at its status. So it is renamed
// first, and a new file can take the name at once.
bool remove(const std::string& path) {
  const std::string aside = fmt::format("{}.{:x}.tmp", path, std::random_device()());
  if (!rename(path, aside, Durability::disposable)) return false;
  const std::wstring name = to_utf16(aside);
  return once_unused(100ms, [&] { return DeleteFileW(name.c_str()); });
}

void prepare_pages(std::span<char> /*memory*/) {}

}  // namespace native
}  // namespace temper::impl
