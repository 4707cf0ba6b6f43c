#include "os/cache_folder.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <vector>

#include <chrono>
#include "core/error.hpp"
#include "core/hash.hpp"
#include "core/text.hpp"
#include "os/log.hpp"
#include "os/native_files.hpp"
#include "os/paths.hpp"
#include "os/settings.hpp"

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
constexpr std::chrono::hours kUseResolution(1);

int64_t bytes_on_disk(int64_t size) { return round_up(std::max<int64_t>(size, 1), 4 * kKiB); }

/// An entry or its draft. The user may have named a folder that holds other files too.
bool is_ours(std::string_view name) {
  const size_t digits = std::min(name.find_first_not_of("0123456789abcdef"), name.size());
  return digits == kDigestLength &&
         (digits == name.size() || (name[digits] == '.' && name.ends_with(".tmp")));
}

bool is_marked_as_used(const File& entry) {
  const std::chrono::microseconds marked(entry.status().written);
  return std::chrono::system_clock::now().time_since_epoch() - marked <= kUseResolution;
}

/// Follows an entry's content. With the key in it, one entry cannot pass for another.
std::string seal_of(std::string_view key, std::string_view content) {
  return digest(digest(content).append(key));
}

struct Entry {
  int64_t last_used;
  int64_t bytes;
  std::string path;
};

std::vector<Entry> entries_in(const std::string& folder) {
  std::vector<Entry> entries;
  for (const std::string_view shelf : kShelfNames) {
    std::error_code absent;
    const std::string shelf_path = path_in(folder, shelf);
    for (fs::directory_iterator it(to_path(shelf_path), absent), end; it != end;
         it.increment(absent)) {
      const std::string name = to_utf8(it->path().filename());
      const std::string path = path_in(shelf_path, name);
      const auto status = is_ours(name) ? status_of(path, Links::not_followed) : std::nullopt;
      if (status && status->is_own)
        entries.push_back({status->written, bytes_on_disk(status->size), path});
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
  // Entries hold code that will run.
  if (!file->is_trusted()) reject("another user could have written {}", path_of(key));
  if (!is_marked_as_used(*file)) file->touch();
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
  return path_in(path_in(path_, kShelfNames.at(static_cast<size_t>(shelf_))), digest(key));
}

void CacheFolder::trim_to(int64_t bytes) const {
  std::vector<Entry> entries = entries_in(path_);
  std::ranges::sort(entries, std::greater(), &Entry::last_used);
  for (const Entry& entry : entries) {
    bytes -= entry.bytes;
    if (bytes < 0) native::remove(entry.path);
  }
}

}  // namespace temper::impl
