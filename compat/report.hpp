#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace temper::compat {

/// The lines that one library adds to the file that TEMPER_REPORT names.
class Report {
 public:
  /// `place` is "host" or a device's id.
  void add(std::string_view function, std::string_view place, int64_t calls) {
    lines_.append(function).append(" ").append(place).append(" " + std::to_string(calls) + "\n");
  }

  /// Calls `warn` with a message if it fails.
  template <typename Warn>
  void append_to(const std::string& path, const Warn& warn) const {
    if (lines_.empty()) return;
    // In one write, since many processes may share the file.
    const int file = open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0 || write(file, lines_.data(), lines_.size()) != std::ssize(lines_)) {
      const char* cause = std::strerror(errno);
      warn(("cannot write the report to " + path + ": " + cause).c_str());
    }
    if (file >= 0) close(file);
  }

 private:
  std::string lines_;
};

}  // namespace temper::compat
