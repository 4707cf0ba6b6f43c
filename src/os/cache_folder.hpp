#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "os/files.hpp"

namespace temper::impl {

/// TEMPER_CACHE_MIB, in bytes.
int64_t cache_limit_bytes();

/// Disposable files that are private to their user, and together stay below a limit on size. A
/// folder that cannot be read or written is merely empty. Threads and processes may share one.
class CacheFolder {
 public:
  enum class Shelf { kernels, index };

  /// An empty path turns the cache off. The limit is that of all shelves together.
  CacheFolder(const std::string& path, Shelf shelf, int64_t limit_bytes = cache_limit_bytes());

  bool exists() const { return !path_.empty() && limit_bytes_ > 0; }

  /// Nothing if the entry is missing or damaged, or if another user could have written it.
  std::optional<std::string> find(std::string_view key) const;

  /// Makes room by removing the entries that have gone unused for longest.
  void store(std::string_view key, std::string_view content) const;

 private:
  std::string path_of(std::string_view key) const;
  void trim_to(int64_t bytes) const;

  std::string path_;
  Shelf shelf_;
  int64_t limit_bytes_;
  /// How much more may be stored before the folder is measured again.
  mutable std::atomic<int64_t> allowance_ = 0;
};

}  // namespace temper::impl
