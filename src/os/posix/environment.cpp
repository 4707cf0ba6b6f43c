#include "os/environment.hpp"

#include <unistd.h>

#include <cstdlib>
#include <thread>

#ifdef __linux__
#include <sched.h>
#include <sys/auxv.h>
#endif

namespace temper::impl {
namespace {

#ifdef __APPLE__
constexpr const char* kDataUnderHome = "/Library/Application Support";
constexpr const char* kCacheUnderHome = "/Library/Caches";
#else
constexpr const char* kDataUnderHome = "/.local/share";
constexpr const char* kCacheUnderHome = "/.cache";
#endif

bool has_more_rights_than_caller() {
#ifdef __linux__
  return getauxval(AT_SECURE) != 0;
#else
  return issetugid() != 0;
#endif
}

std::string folder(const std::string& chosen, const char* under_home) {
  // The XDG specification says to ignore relative paths.
  if (chosen.starts_with('/')) return chosen + "/temper";
  const std::string home = environment_variable("HOME");
  return home.empty() ? "" : home + under_home + "/temper";
}

}  // namespace

std::string environment_variable(const char* name) {
  const char* value = has_more_rights_than_caller() ? nullptr : std::getenv(name);
  return value != nullptr ? value : "";
}

void set_environment_variable(const char* name, const std::string& value) {
  if (value.empty()) {
    unsetenv(name);
  } else {
    setenv(name, value.c_str(), /*overwrite=*/1);
  }
}

UserFolders user_folders() {
  return {.data = folder(environment_variable("XDG_DATA_HOME"), kDataUnderHome),
          .cache = folder(environment_variable("XDG_CACHE_HOME"), kCacheUnderHome)};
}

int64_t usable_cores() {
#ifdef __linux__
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
#else
  return std::thread::hardware_concurrency();
#endif
}

int64_t process_id() { return getpid(); }

}  // namespace temper::impl
