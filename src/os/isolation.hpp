#pragma once

#include <functional>
#include <optional>
#include <utility>

// Drivers and their compilers treat the process as their own. They replace signal handlers and the
// signal stack, need megabytes of stack, raise floating-point exceptions, and start threads that
// inherit the caller's signal mask and rounding mode.
namespace temper::impl {

enum class DriverJob {
  start,  ///< Starts a driver, context or queue. The threads that it leaves must take no signal.
  build,  ///< May take long, so a signal without a handler still ends the process at once.
};

/// Runs `job` with a large stack and the default floating-point environment, and then restores that
/// environment, the signal handlers and the signal stack. Signals with a handler wait until then.
void run_isolated(DriverJob kind, const std::function<void()>& job);

/// The same for a job that has a result.
template <typename Job>
auto isolated(DriverJob kind, const Job& job) {
  std::optional<decltype(job())> result;
  run_isolated(kind, [&] { result.emplace(job()); });
  return std::move(*result);
}

}  // namespace temper::impl
