#include "os/environment.hpp"

#include <cstdlib>
#include <thread>

#include "os/windows/win32.hpp"

namespace temper::impl {

std::string environment_variable(const char* name) {
  return from_utf16(text_from([&](wchar_t* value, DWORD capacity) {
    return GetEnvironmentVariableW(to_utf16(name).c_str(), value, capacity);
  }));
}

// This changes the C library's copy too.
void set_environment_variable(const char* name, const std::string& value) {
  _wputenv_s(to_utf16(name).c_str(), to_utf16(value).c_str());
}

UserFolders user_folders() {
  // Records describe this machine's devices, so they do not roam with the user.
  const std::string local = environment_variable("LOCALAPPDATA");
  if (local.empty()) return {};
  return {.data = local + "\\temper\\records", .cache = local + "\\temper\\cache"};
}

int64_t usable_cores() { return std::thread::hardware_concurrency(); }

int64_t process_id() { return GetCurrentProcessId(); }

}  // namespace temper::impl
