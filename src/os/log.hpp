#pragma once

#include <fmt/core.h>

#include <string_view>
#include <utility>

namespace temper::impl::log {

enum class Level { debug, warning, off };

/// Whether TEMPER_LOG asks for messages of this level.
bool enabled(Level level);

/// Writes one line to standard error, with control characters made visible.
void write(Level level, std::string_view message);

template <typename... Args>
void debug(fmt::format_string<Args...> message, Args&&... args) {
  if (enabled(Level::debug)) write(Level::debug, fmt::format(message, std::forward<Args>(args)...));
}

template <typename... Args>
void warn(fmt::format_string<Args...> message, Args&&... args) {
  if (enabled(Level::warning)) {
    write(Level::warning, fmt::format(message, std::forward<Args>(args)...));
  }
}

}  // namespace temper::impl::log
