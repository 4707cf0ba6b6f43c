#include "tune/worker_process.hpp"

#include <algorithm>
#include <system_error>
#include <utility>

#include "core/error.hpp"
#include "os/log.hpp"

namespace temper::impl {
namespace {

/// For opening the device and filling the operands, and again for compiling.
constexpr double kSecondsToPrepare = 120;

ChildProcess start(const std::vector<std::string>& command) try {
  // Compilers print warnings, which must reach neither the JSON nor the progress bar.
  using enum ChildProcess::Output;
  return {command, log::enabled(log::Level::debug) ? to_standard_error : discarded};
} catch (const std::system_error& error) {
  fail(ErrorKind::driver, "cannot start the worker {}: {}", command.at(0), error.code().message());
}

}  // namespace

WorkerProcess::WorkerProcess(const std::vector<std::string>& command, Clock clock)
    : child_(start(command)), clock_(std::move(clock)) {}

void WorkerProcess::send(const Request& request, double seconds_allowed) {
  count_time();
  was_paused_ = false;
  seconds_worked_ = stage_start_ = 0;
  send_message(child_.channel(), request);
  busy_ = true;
  stage_.reset();
  seconds_allowed_ = seconds_allowed;
}

std::optional<Reply> WorkerProcess::poll() {
  std::optional<Reply> last;
  while (!last && child_.channel().is_ready()) {
    std::optional<Reply> reply = receive_reply(child_.channel());
    if (!reply) reply = explain_death();
    stage_ = reply->head.kind;
    stage_start_ = seconds_worked_;
    if (reply->is_last()) last = std::move(reply);
  }
  count_time();
  if (!last) last = explain_delay();
  busy_ = !last;
  return last;
}

void WorkerProcess::count_time() {
  const std::optional<bool> has_stopped = child_.change_of_state();
  is_stopped_ = has_stopped.value_or(is_stopped_);

  // Nothing tells a process that it was frozen with its container or virtual machine.
  constexpr double kLongestGap = 2 * kPollSeconds;
  const double now = clock_();
  const double gap = now - std::exchange(polled_at_, now);
  was_paused_ |= has_stopped.has_value() || gap > kLongestGap;
  if (!is_stopped_) seconds_worked_ += std::min(gap, kLongestGap);
}

Reply WorkerProcess::explain_death() {
  const ChildProcess::Ending ending = child_.wait();
  const std::string message = "the worker " + ending.description;
  if (ending.is_from_outside) return {{.kind = Reply::Kind::unable}, message};
  return blame(Failure::crash, message);
}

std::optional<Reply> WorkerProcess::explain_delay() const {
  const double limit = stage_ == Reply::Kind::running ? seconds_allowed_ : kSecondsToPrepare;
  if (seconds_worked_ - stage_start_ <= limit) return std::nullopt;
  return blame(Failure::hang, fmt::format("no answer in {:.0f} s", limit));
}

Reply WorkerProcess::blame(Failure while_running, const std::string& message) const {
  if (!stage_) return {{.kind = Reply::Kind::unable}, message};
  const Failure failure = stage_ == Reply::Kind::running ? while_running : Failure::build;
  return {{.kind = Reply::Kind::failed, .failure = failure}, message};
}

}  // namespace temper::impl
