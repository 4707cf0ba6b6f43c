#include "dispatch/timing.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <vector>

namespace temper::impl {

double time_calls(const std::function<void()>& call, const std::function<void()>& finish,
                  const TimingMethod& method) {
  const auto seconds_per_call = [&](int64_t calls) {
    const auto start = std::chrono::steady_clock::now();
    for (int64_t i = 0; i < calls; ++i) call();
    finish();
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    return taken.count() / static_cast<double>(calls);
  };

  double latest = seconds_per_call(1);
  std::vector<double> rounds(method.rounds);
  for (double& round : rounds) {
    const auto calls = static_cast<int64_t>(method.seconds_per_round / latest);
    round = latest = seconds_per_call(std::max<int64_t>(calls, 1));
  }
  std::ranges::sort(rounds);
  return rounds[rounds.size() / 2];
}

}  // namespace temper::impl
