#include "os/log.hpp"

#include <cstdio>

#include "core/text.hpp"
#include "os/settings.hpp"

namespace temper::impl::log {

bool enabled(Level level) {
  static const Level threshold = [] {
    const std::string name = lowercase(Settings::from_environment().log);
    if (name == "debug") return Level::debug;
    return name == "off" ? Level::off : Level::warning;
  }();
  return level >= threshold;
}

void write(Level level, std::string_view message) {
  const std::string line =
      fmt::format("temper: {}{}\n", level == Level::warning ? "warning: " : "", printable(message));
  std::fputs(line.c_str(), stderr);
}

}  // namespace temper::impl::log
