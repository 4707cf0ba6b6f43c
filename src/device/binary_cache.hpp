#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "os/cache_folder.hpp"

namespace temper::impl {

/// Compiled kernels on disk, a file each. A cache that cannot be read or written is merely empty.
class BinaryCache {
 public:
  /// An empty name turns the cache off.
  explicit BinaryCache(const std::string& folder) : folder_(folder) {}

  /// Nothing if the entry is missing or damaged.
  std::optional<std::string> find(std::string_view key) const;
  void store(std::string_view key, std::string_view binary) const;

 private:
  CacheFolder folder_;
};

}  // namespace temper::impl
