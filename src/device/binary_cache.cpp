#include "device/binary_cache.hpp"

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/hash.hpp"
#include "core/log.hpp"

namespace temper::impl {

// An entry is the binary's digest, a line break, and the binary.

std::optional<std::string> BinaryCache::find(std::string_view key) const {
  if (folder_.empty()) return std::nullopt;
  try {
    const std::string entry = read_file(path_of(key));
    std::string binary = entry.substr(entry.find('\n') + 1);
    if (entry.starts_with(digest(binary) + '\n')) return binary;
    log::debug("cache: {} is damaged", path_of(key));
  } catch (const Error& error) {
    log::debug("cache: {}", error.what());
  }
  return std::nullopt;
}

void BinaryCache::store(std::string_view key, std::string_view binary) const {
  if (folder_.empty()) return;
  try {
    publish_file(path_of(key), (digest(binary) + '\n').append(binary), Durability::disposable);
  } catch (const Error& error) {
    log::debug("cache: {}", error.what());
  }
}

std::string BinaryCache::path_of(std::string_view key) const {
  return fmt::format("{}/kernels/{}", folder_, digest(key));
}

}  // namespace temper::impl
