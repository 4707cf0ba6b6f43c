#include "os/settings.hpp"

#include "core/text.hpp"
#include "os/environment.hpp"

namespace temper::impl {
namespace {

std::string variable_or(const char* name, const std::string& otherwise) {
  const std::string value = environment_variable(name);
  return value.empty() ? otherwise : value;
}

std::string word_in(const char* name) { return std::string(trimmed(environment_variable(name))); }

}  // namespace

Settings Settings::from_environment() {
  const UserFolders usual = user_folders();
  return {
      .device = word_in("TEMPER_DEVICE"),
      .database_dir = variable_or("TEMPER_DB_DIR", usual.data),
      .cache_dir = variable_or("TEMPER_CACHE_DIR", usual.cache),
      .cache_mib = word_in("TEMPER_CACHE_MIB"),
      .compile_threads = word_in("TEMPER_COMPILE_THREADS"),
      .log = word_in("TEMPER_LOG"),
      .record = environment_variable("TEMPER_RECORD"),
      .tune = word_in("TEMPER_TUNE"),
      .cuda_home = variable_or("CUDA_HOME", environment_variable("CUDA_PATH")),
  };
}

}  // namespace temper::impl
