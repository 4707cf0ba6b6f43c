#include "core/settings.hpp"

#include <cstdlib>

#include "core/text.hpp"

namespace temper::impl {
namespace {

std::string variable(const char* name) {
  // Some name code to load, which a set-user-ID program must not take from its caller.
  const char* value = secure_getenv(name);
  return value != nullptr ? value : "";
}

std::string folder(const char* own_name, const char* xdg_name, const char* under_home) {
  if (std::string own = variable(own_name); !own.empty()) return own;
  // The XDG specification says to ignore relative paths.
  if (const std::string xdg = variable(xdg_name); xdg.starts_with('/')) return xdg + "/temper";
  const std::string home = variable("HOME");
  return home.empty() ? "" : home + under_home + "/temper";
}

}  // namespace

Settings Settings::from_environment() {
  const std::string cuda_home = variable("CUDA_HOME");
  return {
      .device = std::string(trimmed(variable("TEMPER_DEVICE"))),
      .database_dir = folder("TEMPER_DB_DIR", "XDG_DATA_HOME", "/.local/share"),
      .cache_dir = folder("TEMPER_CACHE_DIR", "XDG_CACHE_HOME", "/.cache"),
      .cache_mib = std::string(trimmed(variable("TEMPER_CACHE_MIB"))),
      .log = std::string(trimmed(variable("TEMPER_LOG"))),
      .record = variable("TEMPER_RECORD"),
      .tune = std::string(trimmed(variable("TEMPER_TUNE"))),
      .cuda_home = cuda_home.empty() ? variable("CUDA_PATH") : cuda_home,
  };
}

}  // namespace temper::impl
