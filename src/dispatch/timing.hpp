#pragma once

#include <functional>

namespace temper::impl {

struct TimingMethod {
  int rounds = 5;
  double seconds_per_round = 0.02;  ///< A round has as many calls as fit, and at least one.
};

/// Wall time per call of back-to-back calls: the median over the rounds, after one call to warm up.
/// `finish` waits for all that `call` has started.
double time_calls(const std::function<void()>& call, const std::function<void()>& finish,
                  const TimingMethod& method = {});

}  // namespace temper::impl
