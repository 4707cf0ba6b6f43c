#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace temper::impl {

class Launcher;
class Stream;
class Trial;
struct Executable;

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// Makes so many calls back to back, and returns the wall time per call.
using Round = std::function<double(int64_t calls)>;

/// `finish` waits for all that `call` has started. A round of several calls starts with one more,
/// not timed, which wakes the device and brings the operands into its cache.
Round round_of(std::function<void()> call, std::function<void()> finish);

/// As the tuner times a plan. On a GPU, operands that memory would deliver in a real program come
/// from there, and not from the cache. A product through CUDA counts by the device's time.
Round round_of(Launcher& launcher, const Executable& executable, Trial& trial);

/// Gives the device's own time per call. After each call, the trial moves on to its next copy.
Round device_round_of(std::function<void()> call, Stream& stream, Trial& trial);

/// How many calls of this length fit in a round; at least one.
int64_t calls_per_round(double seconds_per_round, double seconds_per_call);

/// Of an even number of values, the lower of the middle two.
double median(std::vector<double> values);

struct TimingMethod {
  int rounds = 5;
  double seconds_per_round = 0.02;
};

/// How far rounds that should take the same time differ, as a share of their median. The slowest
/// and the fastest fifth are left out, since a median does not suffer from them.
double noise_of(std::vector<double> times);

/// Each contender's median time per call. They take turns, in an order that changes each round, so
/// that none always finds the device hot or the machine busy. Each must have been called before.
/// `noise` gets the median of their noise.
std::vector<double> time_together(std::span<const Round> contenders,
                                  const TimingMethod& method = {}, double* noise = nullptr);

/// As time_together, but for telling close contenders apart on a machine whose speed drifts. The
/// winner's time is its median; another's is that times their median ratio within a round. One that
/// is `drop_ratio` times slower than the fastest in each round so far sits out after its second.
/// `noise` gets the winner's.
std::vector<double> time_in_contest(std::span<const Round> contenders, const TimingMethod& method,
                                    double drop_ratio, double* noise = nullptr);

}  // namespace temper::impl
