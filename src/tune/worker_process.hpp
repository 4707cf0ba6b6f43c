#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "dispatch/timing.hpp"
#include "tune/protocol.hpp"

namespace temper::impl {

/// The tuner's handle on one worker. Destroying it kills the worker.
class WorkerProcess {
 public:
  /// `command` is a program that calls serve_tuner, with its arguments.
  explicit WorkerProcess(const std::vector<std::string>& command);
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess();

  /// Becomes readable when poll() has something to do.
  int socket() const { return socket_; }
  bool is_busy() const { return busy_; }

  void signal(int number) const;

  /// Once its kernels run, the request may take `seconds_allowed`.
  void send(const Request& request, double seconds_allowed = 0);

  /// The request's last reply, if it is there. A worker that has died or overrun its time gets one
  /// made up for it, and is of no further use. Does not wait.
  std::optional<Reply> poll();

 private:
  Reply explain_death();
  std::optional<Reply> explain_delay() const;
  Reply blame(Failure while_running, const std::string& message) const;

  pid_t pid_ = 0;  ///< 0 once it has been reaped.
  int socket_ = -1;
  bool busy_ = false;
  std::optional<Reply::Kind> stage_;
  Stopwatch in_stage_;
  double seconds_allowed_ = 0;
};

}  // namespace temper::impl
