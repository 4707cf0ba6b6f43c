#include "os/terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

namespace temper::impl {

std::vector<std::string> begin_command(int count, const char* const* arguments) {
  return {arguments, arguments + count};
}

std::optional<size_t> terminal_columns() {
  if (isatty(STDERR_FILENO) != 1) return std::nullopt;
  winsize size = {};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  return size.ws_col;
}

}  // namespace temper::impl
