#include "os/paths.hpp"

#include <algorithm>

#include "os/windows/win32.hpp"

// MinGW's std::filesystem knows neither links nor the names of network shares.
namespace temper::impl {

std::string made_absolute(const std::string& path) {
  std::string absolute = from_utf16(text_from([&](wchar_t* result, DWORD capacity) {
    return GetFullPathNameW(to_utf16(path).c_str(), capacity, result, nullptr);
  }));
  // After this prefix, Windows takes no other separator.
  if (!absolute.starts_with(R"(\\?\)")) std::ranges::replace(absolute, '\\', '/');
  return absolute.empty() ? path : absolute;
}

std::string with_links_followed(const std::string& path) {
  const OwnedHandle file(CreateFileW(to_utf16(path).c_str(), 0, 0, nullptr, OPEN_EXISTING,
                                     FILE_FLAG_BACKUP_SEMANTICS, nullptr));
  const std::string target = from_utf16(text_from([&](wchar_t* result, DWORD capacity) {
    return GetFinalPathNameByHandleW(file.get(), result, capacity, 0);
  }));
  return target.empty() ? made_absolute(path) : target;
}

}  // namespace temper::impl
