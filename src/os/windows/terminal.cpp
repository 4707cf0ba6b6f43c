#include "os/terminal.hpp"

#include <cstdlib>

#include "os/windows/win32.hpp"
// This one needs the header above.
#include <shellapi.h>

namespace temper::impl {
namespace {

HANDLE console() { return GetStdHandle(STD_ERROR_HANDLE); }

/// The console outlives the command, so its settings are put back.
void prepare_console() {
  static const UINT code_page = GetConsoleOutputCP();
  static DWORD mode = 0;
  SetConsoleOutputCP(CP_UTF8);
  if (GetConsoleMode(console(), &mode)) {
    SetConsoleMode(console(), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  }
  std::atexit([] {
    SetConsoleOutputCP(code_page);
    if (mode != 0) SetConsoleMode(console(), mode);
  });
}

}  // namespace

// Those of main have lost every letter that the system's code page lacks.
std::vector<std::string> begin_command(int count, const char* const* /*arguments*/) {
  prepare_console();
  wchar_t** const words = CommandLineToArgvW(GetCommandLineW(), &count);
  if (words == nullptr) throw std::bad_alloc();
  std::vector<std::string> arguments(count);
  for (int i = 0; i < count; ++i) arguments[i] = from_utf16(words[i]);
  LocalFree(static_cast<void*>(words));
  return arguments;
}

std::optional<size_t> terminal_columns() {
  CONSOLE_SCREEN_BUFFER_INFO screen = {};
  if (!GetConsoleScreenBufferInfo(console(), &screen)) return std::nullopt;
  return screen.srWindow.Right - screen.srWindow.Left + 1;
}

}  // namespace temper::impl
