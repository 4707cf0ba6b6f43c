#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <mutex>
#include <tuple>

namespace temper::system_blas {

/// What decides how long a call takes.
struct Work {
  const void* routine = nullptr;  ///< Only tells routines apart.
  std::array<int64_t, 3> extents = {};
  double flops = 0;            ///< In f64, with two of f32 counted as one.
  double bytes = 0;            ///< To be copied, both ways.
  int64_t columns = 0;         ///< Of a factorisation, each of which waits for the last.
  double host_efficiency = 1;  ///< The share of its gemm's rate that a host reaches at best.
};

enum class Place { host, device };

/// Says where a call will be done sooner. It starts from rough rates, and corrects them by the
/// times that calls of the same routine and about the same extents have taken. Thread-safe.
class Forecast {
 public:
  /// Even a free device would save a smaller call about as much as it takes to reach it.
  static constexpr double kFewestFlops = 1 << 26;

  Forecast(double host_flops_per_core, int64_t cores);

  /// Whether the host, with this call, will have spent longer than opening a device takes.
  bool repays_opening(const Work& work);

  Place choose(const Work& work, bool device_is_cpu);

  void note(const Work& work, Place place, bool device_is_cpu, double seconds);

 private:
  /// The latest calls' times, over those that the rates gave. The best counts, so that a call that
  /// compiled a kernel or was interrupted decides nothing.
  class Pace {
   public:
    double slowness() const;
    bool is_measured() const { return calls_ >= latest_.size(); }
    void note(double slowness) { latest_[calls_++ % latest_.size()] = slowness; }

   private:
    std::array<double, 3> latest_ = {1, 1, 1};
    size_t calls_ = 0;
  };

  struct SizeClass {
    Pace host;
    Pace device;
    double seconds_since_host = 0;  ///< Spent on the device.
  };

  SizeClass& class_of(const Work& work);
  double rough_seconds(const Work& work, Place place, bool device_is_cpu) const;

  double host_flops_;
  int64_t cores_;
  std::mutex mutex_;
  double seconds_on_host_ = 0;
  std::map<std::tuple<const void*, int, int, int>, SizeClass> classes_;
};

}  // namespace temper::system_blas
