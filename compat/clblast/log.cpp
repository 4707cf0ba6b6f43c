#include "compat/clblast/log.hpp"

#include <strings.h>

#include <cstdio>
#include <cstdlib>

namespace temper::clblast_face {
namespace {

bool log_level_is(const char* name) {
  const char* level = std::getenv("TEMPER_LOG");
  return level != nullptr && strcasecmp(level, name) == 0;
}

}  // namespace

void log_debug(const char* message) noexcept {
  if (log_level_is("debug")) std::fprintf(stderr, "temper: clblast: %s\n", message);
}

void log_warning(const char* message) noexcept {
  if (!log_level_is("off")) std::fprintf(stderr, "temper: warning: clblast: %s\n", message);
}

}  // namespace temper::clblast_face
