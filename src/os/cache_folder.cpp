#include "os/cache_folder.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <filesystem>
#include <vector>

#include "core/error.hpp"
#include "core/hash.hpp"
#include "core/log.hpp"
#include "core/settings.hpp"
#include "core/text.hpp"

namespace temper::impl {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 2> kShelfNames = {"kernels", "index"};
constexpr int64_t kUsualLimitMib = 1024;

// Measuring a full folder takes long. So a writer leaves an eighth of the limit free, and then
// stores up to an eighth of that unmeasured: eight writers at once stay within the limit.
constexpr int64_t kFreeShare = 8;
constexpr int64_t kAllowanceShare = 64;

/// An entry's time says when it was last used, to within this.
constexpr time_t kUseResolutionSeconds = 3600;

int64_t bytes_on_disk(int64_t size) { return round_up(std::max<int64_t>(size, 1), 4 * kKiB); }

/// An entry or its draft. The user may have named a folder that holds other files too.
bool is_ours(std::string_view name) {
  const size_t digits = std::min(name.find_first_not_of("0123456789abcdef"), name.size());
  return digits == kDigestLength &&
         (digits == name.size() || (name[digits] == '.' && name.ends_with(".tmp")));
}

/// Entries hold code that will run. Root may do that anyway, and fills the caches of images.
bool is_trusted(const struct stat& status) {
  return (status.st_uid == geteuid() || status.st_uid == 0) &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

/// Follows an entry's content. With the key in it, one entry cannot pass for another.
std::string seal_of(std::string_view key, std::string_view content) {
  return digest(digest(content).append(key));
}

struct Entry {
  std::pair<time_t, int64_t> last_used;
  int64_t bytes;
  std::string path;
};

std::vector<Entry> entries_in(const fs::path& folder) {
  std::vector<Entry> entries;
  for (const std::string_view shelf : kShelfNames) {
    std::error_code absent;
    for (fs::directory_iterator it(folder / shelf, absent), end; it != end; it.increment(absent)) {
      struct stat status = {};
      if (is_ours(it->path().filename().native()) && lstat(it->path().c_str(), &status) == 0 &&
          status.st_uid == geteuid()) {
        entries.push_back({{status.st_mtim.tv_sec, status.st_mtim.tv_nsec},
                           bytes_on_disk(status.st_size),
                           it->path()});
      }
    }
  }
  return entries;
}

}  // namespace

int64_t cache_limit_bytes() {
  static const int64_t mebibytes = [] {
    const std::string text = Settings::from_environment().cache_mib;
    if (text.empty()) return kUsualLimitMib;
    if (const auto value = parse_number<uint32_t>(text)) return int64_t{*value};
    log::warn("TEMPER_CACHE_MIB is '{}', not a whole number of MiB such as 500; using {}", text,
              kUsualLimitMib);
    return kUsualLimitMib;
  }();
  return mebibytes * kMiB;
}

CacheFolder::CacheFolder(const std::string& path, Shelf shelf, int64_t limit_bytes)
    : path_(made_absolute(path)), shelf_(shelf), limit_bytes_(limit_bytes) {}

std::optional<std::string> CacheFolder::find(std::string_view key) const try {
  const std::optional<File> file =
      path_.empty() ? std::nullopt : File::open_if_present(path_of(key));
  if (!file) return std::nullopt;
  if (!is_trusted(file->status())) reject("another user could have written {}", path_of(key));
  if (file->status().st_mtime < std::time(nullptr) - kUseResolutionSeconds) {
    futimens(file->descriptor(), nullptr);
  }
  std::string entry = file->read(kLargestFileBytes);
  const size_t size = entry.size() - std::min(entry.size(), kDigestLength);
  if (!entry.ends_with(seal_of(key, {entry.data(), size}))) reject("{} is damaged", path_of(key));
  entry.resize(size);
  return entry;
} catch (const Error& error) {
  log::debug("cache: {}", error.what());
  return std::nullopt;
}

void CacheFolder::store(std::string_view key, std::string_view content) const {
  if (path_.empty()) return;
  const std::string entry = std::string(content) + seal_of(key, content);
  const int64_t bytes = bytes_on_disk(std::ssize(entry));
  const int64_t room_for_others = limit_bytes_ - limit_bytes_ / kFreeShare - bytes;
  if (room_for_others < 0) {
    log::debug("cache: TEMPER_CACHE_MIB leaves no room for {} bytes", bytes);
    return;
  }
  if (allowance_.fetch_sub(bytes) < bytes) {
    trim_to(room_for_others);
    allowance_ = limit_bytes_ / kAllowanceShare - bytes;
  }
  try {
    publish_file(path_of(key), entry, Durability::disposable);
  } catch (const Error& error) {
    log::debug("cache: {}", error.what());
  }
}

std::string CacheFolder::path_of(std::string_view key) const {
  return fs::path(path_) / kShelfNames.at(static_cast<size_t>(shelf_)) / digest(key);
}

void CacheFolder::trim_to(int64_t bytes) const {
  std::vector<Entry> entries = entries_in(path_);
  std::ranges::sort(entries, std::greater(), &Entry::last_used);
  for (const Entry& entry : entries) {
    bytes -= entry.bytes;
    if (bytes < 0) unlink(entry.path.c_str());
  }
}

}  // namespace temper::impl
