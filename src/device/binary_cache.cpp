#include "device/binary_cache.hpp"

#include "core/error.hpp"
#include "core/hash.hpp"
#include "core/log.hpp"

namespace temper::impl {
namespace {

/// An entry is this line and the binary. With the key in it, one entry cannot pass for another.
std::string seal_of(std::string_view key, std::string_view binary) {
  return digest(digest(binary).append(key)) + '\n';
}

}  // namespace

std::optional<std::string> BinaryCache::find(std::string_view key) const {
  const std::optional<File> file = folder_.open(CacheFolder::Shelf::kernels, key);
  if (!file) return std::nullopt;
  try {
    const std::string entry = file->read(kLargestFileBytes);
    std::string binary = entry.substr(entry.find('\n') + 1);
    if (entry.starts_with(seal_of(key, binary))) return binary;
    log::debug("cache: the entry {} is damaged", digest(key));
  } catch (const Error& error) {
    log::debug("cache: {}", error.what());
  }
  return std::nullopt;
}

void BinaryCache::store(std::string_view key, std::string_view binary) const {
  folder_.store(CacheFolder::Shelf::kernels, key, seal_of(key, binary).append(binary));
}

}  // namespace temper::impl
