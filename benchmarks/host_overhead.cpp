// What Temper costs the host, through its public interface, on the device that TEMPER_DEVICE names.

#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <optional>

#include "support/caller.hpp"

namespace temper::testing {
namespace {

constexpr int64_t kOrder = 32;  // Small enough to be one launch.

template <typename Action>
double seconds_of(const Action& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

View matrix_of(Caller& caller, int64_t order) {
  return column_major(caller.upload(std::vector<float>(order * order, 1)), order, order);
}

/// The queue is held back meanwhile, so that the device's work takes no time from the host.
template <typename Call>
double microseconds_to_enqueue(Caller& caller, const Call& call) {
  constexpr int kCalls = 100;
  const Caller::Pending hold = caller.start_work();
  caller.block_queue_until(hold.event);
  const double seconds = seconds_of([&] {
    for (int i = 0; i < kCalls; ++i) call();
  });
  hold.finish();
  caller.finish();
  return 1e6 * seconds / kCalls;
}

void report_warm_calls(const std::string& device) {
  const auto caller = caller_on(device);
  Queue queue = caller->borrowed_queue();
  const std::array borrowed = {matrix_of(*caller, kOrder), matrix_of(*caller, kOrder),
                               matrix_of(*caller, kOrder)};
  const std::vector<float> ones(kOrder * kOrder, 1);
  const std::array buffers = {Buffer(queue, ones), Buffer(queue, ones), Buffer(queue, ones)};
  const std::array own = {column_major(buffers[0], kOrder, kOrder),
                          column_major(buffers[1], kOrder, kOrder),
                          column_major(buffers[2], kOrder, kOrder)};
  const std::array<std::function<void()>, 3> calls = {
      [&] { caller->launch_empty_kernel(); }, [&] { gemm(queue, 1, own[0], own[1], 0, own[2]); },
      [&] { gemm(queue, 1, borrowed[0], borrowed[1], 0, borrowed[2]); }};
  for (const auto& call : calls) call();
  caller->finish();

  constexpr int kRounds = 201;
  std::array<std::vector<double>, 3> times;
  for (int round = 0; round < kRounds; ++round) {
    for (size_t i = 0; i < calls.size(); ++i) {
      times[i].push_back(microseconds_to_enqueue(*caller, calls[i]));
    }
  }
  const double driver = median(times[0]);
  fmt::print("Warm call, median of {} rounds\n", kRounds);
  fmt::print("  the driver's launch          {:7.2f} us\n", driver);
  fmt::print("  beyond it, Temper's buffers  {:7.2f} us\n", median(times[1]) - driver);
  fmt::print("  beyond it, borrowed memory   {:7.2f} us\n", median(times[2]) - driver);
}

/// Runs in a process of its own. The time includes borrowing the queue and waiting for the result.
void report_first_call(const std::string& device, const std::string& label) {
  constexpr int64_t kFirstOrder = 256;
  const auto caller = caller_on(device);
  const std::array views = {matrix_of(*caller, kFirstOrder), matrix_of(*caller, kFirstOrder),
                            matrix_of(*caller, kFirstOrder)};
  std::optional<Queue> queue;
  const double seconds = seconds_of([&] {
    gemm(queue.emplace(caller->borrowed_queue()), 1, views[0], views[1], 0, views[2]);
    queue->finish();
  });
  fmt::print("  {:<28} {:7.1f} ms\n", label, 1e3 * seconds);
}

void spawn_first_call(const char* program, const char* device, const char* label) {
  std::fflush(stdout);
  const std::array<const char*, 4> arguments = {program, device, label, nullptr};
  pid_t child = 0;
  int status = 0;
  if (posix_spawnp(&child, program, nullptr, nullptr, const_cast<char* const*>(arguments.data()),
                   environ) != 0 ||
      waitpid(child, &status, 0) != child || status != 0) {
    throw std::runtime_error("the process for the first call failed");
  }
}

void report_all(const char* program) {
  const Queue queue;
  const DeviceInfo device = queue.device();
  fmt::print("{}: {}\n", device.id, device.name);
  report_warm_calls(device.id);
  fmt::print("First GEMM of a process, after its context exists\n");
  spawn_first_call(program, device.id, "filling the disk cache");
  for (int run = 0; run < 5; ++run) spawn_first_call(program, device.id, "with a warm disk cache");
}

}  // namespace
}  // namespace temper::testing

int main(int count, char** arguments) try {
  if (count == 3) {
    temper::testing::report_first_call(arguments[1], arguments[2]);
  } else {
    temper::testing::report_all(arguments[0]);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
