#include "cli/support/progress.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "core/log.hpp"
#include "core/text.hpp"

namespace temper::impl::cli {
namespace {

constexpr std::string_view kEraseLine = "\r\x1b[K";

size_t terminal_columns() {
  winsize size = {};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

Progress::Progress()
    : on_terminal_(isatty(STDERR_FILENO) == 1 && !log::enabled(log::Level::debug)) {}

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
    line = fmt::format("[{:-<{}}] {}", filled, kWidth, line).substr(0, terminal_columns() - 1);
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
