#include "os/windows/win32.hpp"

namespace temper::impl {

std::wstring to_utf16(std::string_view text) {
  const auto size = static_cast<int>(text.size());
  std::wstring result(size, L'\0');
  result.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, result.data(), size));
  return result;
}

std::string from_utf16(std::wstring_view text) {
  constexpr size_t kMostBytesPerUnit = 3;
  std::string result(kMostBytesPerUnit * text.size(), '\0');
  result.resize(WideCharToMultiByte(CP_UTF8, 0, text.data(), static_cast<int>(text.size()),
                                    result.data(), static_cast<int>(result.size()), nullptr,
                                    nullptr));
  return result;
}

}  // namespace temper::impl
