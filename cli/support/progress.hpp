#pragma once

#include <functional>
#include <string_view>

#include "verify/timing.hpp"

namespace temper::impl::cli {

/// Shows how far work has come, on standard error: as a bar on a terminal, and otherwise as a plain
/// line every few seconds.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();  ///< Erases the bar.

  /// Whether show() would print, for callers whose text is costly to make.
  bool is_due() const;

  void show(double fraction, std::string_view text);

  /// Shows "3 of 8 <what>" when called with 3 and 8.
  std::function<void(size_t, size_t)> counter(std::string_view what);

 private:
  bool on_terminal_;
  bool has_bar_ = false;
  Stopwatch since_shown_;
};

}  // namespace temper::impl::cli
