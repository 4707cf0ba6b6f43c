#pragma once

#include <cstdint>
#include <string>

// What the process is given to run with. Here, as everywhere in Temper, text and paths are UTF-8.
namespace temper::impl {

/// Empty if it is not set. Some variables name code to load, so a set-user-ID program sees none.
std::string environment_variable(const char* name);

/// An empty value removes it.
void set_environment_variable(const char* name, const std::string& value);

/// Where this system's users expect a program's files. Both are empty for a user without a home.
struct UserFolders {
  std::string data;
  std::string cache;
};
UserFolders user_folders();

/// The cores that this process may run on.
int64_t usable_cores();

int64_t process_id();

}  // namespace temper::impl
