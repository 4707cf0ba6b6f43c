#include "dispatch/timing.hpp"

#include <algorithm>
#include <utility>

namespace temper::impl {
namespace {

/// One contender's rounds.
class Series {
 public:
  explicit Series(const Round& round) : round_(&round) {}

  /// A round that turns out far too short only shows how many calls the next one needs.
  void add_round(double seconds_per_round) {
    for (;;) {
      const double seconds = (*round_)(calls_);
      const int64_t made = std::exchange(calls_, calls_per_round(seconds_per_round, seconds));
      if (calls_ < 2 * made) return times_.push_back(seconds);
    }
  }

  const std::vector<double>& times() const { return times_; }
  double best() const { return std::ranges::min(times_); }

 private:
  const Round* round_;
  int64_t calls_ = 1;
  std::vector<double> times_;
};

}  // namespace

Round round_of(std::function<void()> call, std::function<void()> finish) {
  return [call = std::move(call), finish = std::move(finish)](int64_t calls) {
    if (calls > 1) call();
    finish();
    const Stopwatch stopwatch;
    for (int64_t i = 0; i < calls; ++i) call();
    finish();
    return stopwatch.seconds() / static_cast<double>(calls);
  };
}

int64_t calls_per_round(double seconds_per_round, double seconds_per_call) {
  constexpr double kShortestCall = 1e-7;
  return std::max<int64_t>(
      1, static_cast<int64_t>(seconds_per_round / std::max(seconds_per_call, kShortestCall)));
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values.at((values.size() - 1) / 2);
}

std::vector<double> time_together(std::span<const Round> contenders, const TimingMethod& method) {
  std::vector<Series> all(contenders.begin(), contenders.end());
  std::vector<Series*> running;
  running.reserve(all.size());
  for (Series& series : all) running.push_back(&series);

  for (int round = 1; round <= method.rounds && !running.empty(); ++round) {
    for (Series* series : running) series->add_round(method.seconds_per_round);
    std::ranges::reverse(running);
    if (round < 2) continue;
    const double limit = method.drop_ratio * std::ranges::min(running, {}, &Series::best)->best();
    std::erase_if(running, [&](const Series* series) { return series->best() > limit; });
  }

  std::vector<double> medians;
  medians.reserve(all.size());
  for (const Series& series : all) medians.push_back(median(series.times()));
  return medians;
}

double time_calls(const std::function<void()>& call, const std::function<void()>& finish,
                  const TimingMethod& method) {
  call();
  const Round round = round_of(call, finish);
  return time_together({&round, 1}, method).front();
}

}  // namespace temper::impl
