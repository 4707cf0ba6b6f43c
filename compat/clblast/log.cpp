#include "compat/clblast/log.hpp"

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace temper::clblast_face {
namespace {

bool log_level_is(std::string_view name) {
  const char* level = std::getenv("TEMPER_LOG");
  return level != nullptr && std::ranges::equal(std::string_view(level), name, {},
                                                [](unsigned char c) { return std::tolower(c); });
}

}  // namespace

void log_debug(const char* message) noexcept {
  if (log_level_is("debug")) std::fprintf(stderr, "temper: clblast: %s\n", message);
}

void log_warning(const char* message) noexcept {
  if (!log_level_is("off")) std::fprintf(stderr, "temper: warning: clblast: %s\n", message);
}

}  // namespace temper::clblast_face
