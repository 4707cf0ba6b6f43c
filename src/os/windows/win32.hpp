#pragma once

#define NOMINMAX 1
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

// The Windows API, and Temper's values in the forms that it takes.
namespace temper::impl {

std::wstring to_utf16(std::string_view text);
std::string from_utf16(std::wstring_view text);

inline HANDLE as_handle(intptr_t number) { return reinterpret_cast<HANDLE>(number); }
inline intptr_t as_number(HANDLE handle) { return reinterpret_cast<intptr_t>(handle); }

struct CloseAsHandle {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using OwnedHandle = std::unique_ptr<void, CloseAsHandle>;

/// The text that `fill(buffer, capacity)` gives, or none if it fails. Like many functions of
/// Windows, it returns the text's length, or at least `capacity` if there is too little room.
template <typename Fill>
std::wstring text_from(const Fill& fill) {
  for (std::wstring text(MAX_PATH, L'\0');; text.resize(2 * text.size())) {
    const DWORD length = fill(text.data(), static_cast<DWORD>(text.size()));
    if (length < text.size()) return text.substr(0, length);
  }
}

}  // namespace temper::impl
