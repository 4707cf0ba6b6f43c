#include "cli/support/progress.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "os/log.hpp"
#include "os/terminal.hpp"

namespace temper::impl::cli {
namespace {

constexpr std::string_view kEraseLine = "\r\x1b[K";

size_t line_length() {
  const size_t columns = terminal_columns().value_or(0);
  return (columns > 0 ? columns : 80) - 1;
}

}  // namespace

Progress::Progress() : on_terminal_(terminal_columns() && !log::enabled(log::Level::debug)) {}

Progress::~Progress() {
  if (has_bar_) std::fputs(kEraseLine.data(), stderr);
}

bool Progress::is_due() const {
  return on_terminal_ ? !has_bar_ || since_shown_.seconds() > 0.1 : since_shown_.seconds() > 5;
}

void Progress::show(double fraction, std::string_view text) {
  if (!is_due()) return;
  since_shown_ = {};
  fraction = std::clamp(fraction, 0.0, 1.0);
  std::string line = fmt::format("{:3.0f}% {}", 100 * fraction, printable(text));
  if (on_terminal_) {
    constexpr size_t kWidth = 16;
    const std::string filled(static_cast<size_t>(fraction * kWidth), '#');
    line = fmt::format("[{:-<{}}] {}", filled, kWidth, line).substr(0, line_length());
    line.insert(0, kEraseLine);
    has_bar_ = true;
  } else {
    line += '\n';
  }
  std::fputs(line.c_str(), stderr);
}

std::function<void(size_t, size_t)> Progress::counter(std::string_view what) {
  return [this, what](size_t done, size_t total) {
    show(static_cast<double>(done) / static_cast<double>(total),
         fmt::format("{} of {} {}", done, total, what));
  };
}

}  // namespace temper::impl::cli
