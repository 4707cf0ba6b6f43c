#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <string_view>
#include "os/files.hpp"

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
    try {
      // In one write, since many processes may share the file.
      impl::File::open(path, impl::OpenMode::append_to_any).write(lines_);
    } catch (const std::exception& error) {
      warn((std::string("the report is lost: ") + error.what()).c_str());
    }
  }

 private:
  std::string lines_;
};

}  // namespace temper::compat
