#include "verify/timing.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "families/hardware/gpu_model.hpp"
#include "verify/trial.hpp"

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

  /// For each of this one's rounds, its time over the other's.
  std::vector<double> ratios_to(const std::vector<double>& other) const {
    std::vector<double> ratios = times_;
    for (size_t i = 0; i < ratios.size(); ++i) ratios[i] /= other[i];
    return ratios;
  }

 private:
  const Round* round_;
  int64_t calls_ = 1;
  std::vector<double> times_;
};

struct Heat {
  Heat(std::span<const Round> contenders, const TimingMethod& method, double drop_ratio)
      : all(contenders.begin(), contenders.end()) {
    for (Series& series : all) running.push_back(&series);
    for (int round = 1; round <= method.rounds; ++round) {
      double& least = fastest.emplace_back(HUGE_VAL);
      for (Series* series : running) {
        series->add_round(method.seconds_per_round);
        least = std::min(least, series->times().back());
      }
      std::ranges::reverse(running);
      std::erase_if(running, [&](const Series* series) {
        return round >= 2 && std::ranges::min(series->ratios_to(fastest)) > drop_ratio;
      });
    }
  }

  std::vector<Series> all;
  std::vector<Series*> running;
  std::vector<double> fastest;  ///< By round.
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

Round round_of(Launcher& launcher, const Executable& executable, Trial& trial) {
  // Smaller operands are mostly results of the call before, which the cache still holds.
  if (!is_cpu(launcher.target()) && bytes_of(trial.problem()) >= kMiB)
    trial.replicate(std::min(4 * gpu_model_of(launcher.target().device).cache_bytes, 256 * kMiB));
  const auto call = [&, executable] {
    launcher.launch(executable, trial.arguments());
    trial.rotate();
  };
  Round wall = round_of(call, [&] { launcher.stream().finish(); });
  // The host would hide what a small product costs in a graph, or behind other work. Its few
  // launches are cheap through CUDA; elsewhere, and for other kinds, their cost is part of the
  // choice.
  if (launcher.target().device.backend() != Backend::cuda ||
      trial.problem().as<MatMul>() == nullptr)
    return wall;
  const Round on_device =
      device_round_of([&, executable] { launcher.launch(executable, trial.arguments()); },
                      launcher.stream(), trial);
  return [=](int64_t calls) { return calls > 1 ? on_device(calls) : wall(1); };
}

Round device_round_of(std::function<void()> call, Stream& stream, Trial& trial) {
  return [call = std::move(call), &stream, &trial](int64_t wanted) {
    // A driver queues only so many launches. Several calls hide the time that the first waits.
    const int64_t calls = std::clamp<int64_t>(wanted, 2, 200);
    stream.finish();
    return stream.time_on_device([&] {
      for (int64_t i = 0; i < calls; ++i) {
        call();
        trial.rotate();
      }
    }) / static_cast<double>(calls);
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

double noise_of(std::vector<double> times) {
  std::ranges::sort(times);
  const size_t last = times.size() - 1;
  return (times.at(4 * last / 5) - times[last / 5]) / times[last / 2];
}

std::vector<double> time_together(std::span<const Round> contenders, const TimingMethod& method,
                                  double* noise) {
  const Heat heat(contenders, method, HUGE_VAL);
  std::vector<double> times;
  std::vector<double> noises;
  for (const Series& series : heat.all) {
    times.push_back(median(series.times()));
    noises.push_back(noise_of(series.times()));
  }
  if (noise != nullptr && !noises.empty()) *noise = median(noises);
  return times;
}

std::vector<double> time_in_contest(std::span<const Round> contenders, const TimingMethod& method,
                                    double drop_ratio, double* noise) {
  if (contenders.empty()) return {};
  const Heat heat(contenders, method, drop_ratio);
  const Series* winner = std::ranges::min(heat.running, {}, [&](const Series* series) {
    return median(series->ratios_to(heat.fastest));
  });
  if (noise != nullptr) *noise = noise_of(winner->times());
  std::vector<double> times;
  times.reserve(heat.all.size());
  for (const Series& series : heat.all) {
    times.push_back(median(winner->times()) * median(series.ratios_to(winner->times())));
  }
  return times;
}

}  // namespace temper::impl
