#pragma once

#include <filesystem>
#include <string>
#include <string_view>

// Temper keeps paths as UTF-8. On Windows, std::filesystem would take a plain string for text in
// the system's code page, so every path goes to it and comes back through these.
namespace temper::impl {

inline std::filesystem::path to_path(std::string_view utf8) {
  return std::u8string(utf8.begin(), utf8.end());
}

inline std::string to_utf8(const std::filesystem::path& path) {
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}

/// Every system takes this separator, so that a file's path is spelled the same on all.
inline std::string path_in(std::string folder, std::string_view name) {
  if (!folder.empty() && !folder.ends_with('/')) folder += '/';
  return folder.append(name);
}

/// So that a program may change its working folder. An empty path stays empty.
std::string made_absolute(const std::string& path);

/// The same, after the links that exist.
std::string with_links_followed(const std::string& path);

}  // namespace temper::impl
