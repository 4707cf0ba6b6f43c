#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <string>

namespace temper::impl::cli {

/// Judges a run by the noise of its rows; see noise_of.
class NoiseTally {
 public:
  template <typename Rows>
  explicit NoiseTally(const Rows& rows) {
    for (const auto& row : rows) {
      timed_rows_ += row.noise.has_value();
      noisy_rows_ += row.noise > kMostNoise;
    }
  }

  /// An idle machine disturbs a row now and then too.
  bool is_too_noisy() const { return 4 * noisy_rows_ > timed_rows_; }

  std::string finding() const {
    return fmt::format(
        "The machine was too noisy to trust these times: on {} of {} rows, rounds of the same "
        "calls "
        "differed by more than {:.0f}%. Run the command again when the machine is idle.",
        noisy_rows_, timed_rows_, 100 * kMostNoise);
  }

 private:
  static constexpr double kMostNoise = 0.1;

  size_t timed_rows_ = 0;
  size_t noisy_rows_ = 0;
};

}  // namespace temper::impl::cli
