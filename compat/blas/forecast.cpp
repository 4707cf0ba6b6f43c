#include "compat/blas/forecast.hpp"

#include <algorithm>
#include <bit>

namespace temper::system_blas {
namespace {

constexpr double kSecondsToOpen = 0.1;

/// The device must be so many times faster, since both times are uncertain.
constexpr double kMargin = 1.2;

/// The host may have been busy when it was timed, so it gets this share of the time to try again.
constexpr double kShareOfRetrials = 0.02;

// A side that is underrated is never tried, so the host and a GPU are overrated. A CPU device
// shares the host's cores: it is rated so that it is tried only against an unoptimised BLAS.
constexpr double kHostOverrating = 2;
constexpr double kGpuFlops = 30e12;
constexpr double kGpuBytesPerSecond = 30e9;
constexpr double kCpuFlopsPerCore = 8e9;
constexpr double kCpuBytesPerSecond = 4e9;
constexpr double kDeviceLatency = 100e-6;
constexpr double kSecondsPerColumn = 2e-6;

}  // namespace

Forecast::Forecast(double host_flops_per_core, int64_t cores)
    : host_flops_(kHostOverrating * host_flops_per_core * static_cast<double>(cores)),
      cores_(cores) {}

double Forecast::Pace::slowness() const { return std::ranges::min(latest_); }

Forecast::SizeClass& Forecast::class_of(const Work& work) {
  const auto octave = [&](size_t i) {
    return static_cast<int>(std::bit_width(static_cast<uint64_t>(work.extents[i])));
  };
  return classes_[{work.routine, octave(0), octave(1), octave(2)}];
}

double Forecast::rough_seconds(const Work& work, Place place, bool device_is_cpu) const {
  if (place == Place::host) return work.flops / (host_flops_ * work.host_efficiency);
  const double flops = device_is_cpu ? kCpuFlopsPerCore * static_cast<double>(cores_) : kGpuFlops;
  return kDeviceLatency + static_cast<double>(work.columns) * kSecondsPerColumn +
         work.flops / flops +
         work.bytes / (device_is_cpu ? kCpuBytesPerSecond : kGpuBytesPerSecond);
}

bool Forecast::repays_opening(const Work& work) {
  const std::lock_guard lock(mutex_);
  return seconds_on_host_ + rough_seconds(work, Place::host, /*device_is_cpu=*/false) >
         kSecondsToOpen;
}

Place Forecast::choose(const Work& work, bool device_is_cpu) {
  const std::lock_guard lock(mutex_);
  const SizeClass& known = class_of(work);
  const double host = rough_seconds(work, Place::host, device_is_cpu) * known.host.slowness();
  const double device = rough_seconds(work, Place::device, device_is_cpu) * known.device.slowness();
  const bool retries =
      known.host.is_measured() && known.seconds_since_host * kShareOfRetrials > host;
  return device * kMargin < host && !retries ? Place::device : Place::host;
}

void Forecast::note(const Work& work, Place place, bool device_is_cpu, double seconds) {
  const std::lock_guard lock(mutex_);
  SizeClass& known = class_of(work);
  const double slowness = seconds / rough_seconds(work, place, device_is_cpu);
  if (place == Place::host) {
    known.host.note(slowness);
    known.seconds_since_host = 0;
    seconds_on_host_ += seconds;
  } else {
    known.device.note(slowness);
    known.seconds_since_host += seconds;
  }
}

}  // namespace temper::system_blas
