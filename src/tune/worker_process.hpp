#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tune/protocol.hpp"

namespace temper::impl {

/// Seconds since some fixed moment.
using Clock = std::function<double()>;

/// The tuner's handle on one worker. Destroying it kills the worker.
class WorkerProcess {
 public:
  /// `command` is a program that calls serve_tuner, with its arguments.
  WorkerProcess(const std::vector<std::string>& command, Clock clock);

  const ChildProcess& child() const { return child_; }
  bool is_busy() const { return busy_; }

  /// Once its kernels run, the request may take `seconds_allowed`, not counting any pause.
  void send(const Request& request, double seconds_allowed = 0);

  /// The request's last reply, if it is there. A worker that has died or overrun its time gets one
  /// made up for it, and is of no further use. Does not wait. Call it every
  /// kPollSeconds: a much longer gap is taken for a pause of the whole job or machine.
  std::optional<Reply> poll();
  static constexpr double kPollSeconds = 0.05;

  /// Whether the worker was stopped, or may have been paused, during the latest request.
  bool was_paused() const { return was_paused_; }

  /// What the latest request has taken, without the pauses.
  double seconds_worked() const { return seconds_worked_; }

 private:
  void count_time();
  Reply explain_death();
  std::optional<Reply> explain_delay() const;
  Reply blame(Failure while_running, const std::string& message) const;

  ChildProcess child_;
  bool busy_ = false;
  std::optional<Reply::Kind> stage_;
  Clock clock_;
  double polled_at_ = 0;
  bool is_stopped_ = false;
  bool was_paused_ = false;
  double seconds_worked_ = 0;
  double stage_start_ = 0;  ///< In seconds worked.
  double seconds_allowed_ = 0;
};

}  // namespace temper::impl
