#include "tune/worker_process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <system_error>
#include <utility>

#include "core/error.hpp"
#include "core/log.hpp"

namespace temper::impl {
namespace {

/// For opening the device and filling the operands, and again for compiling.
constexpr double kSecondsToPrepare = 120;

[[noreturn]] void fail_to_start(const std::string& program, int cause) {
  fail(ErrorKind::driver, "cannot start the worker {}: {}", program,
       std::generic_category().message(cause));
}

/// Returns 0 or an error number.
int spawn(pid_t& pid, const std::vector<std::string>& command, int socket) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);

  // Compilers print warnings, which must reach neither the JSON nor the progress bar.
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, socket, kWorkerSocket);
  if (!log::enabled(log::Level::debug)) {
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  }
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);

  // In a process group of its own, a worker is out of reach of Ctrl-C and Ctrl-Z.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  const int error =
      posix_spawn(&pid, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

bool is_readable(int socket) {
  pollfd entry = {.fd = socket, .events = POLLIN};
  return TEMP_FAILURE_RETRY(poll(&entry, 1, 0)) > 0;
}

}  // namespace

WorkerProcess::WorkerProcess(const std::vector<std::string>& command, Clock clock)
    : clock_(std::move(clock)) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    fail_to_start(command.at(0), errno);
  }
  socket_ = ends[0];
  const int error = spawn(pid_, command, ends[1]);
  close(ends[1]);
  if (error != 0) {
    close(socket_);
    fail_to_start(command[0], error);
  }
}

WorkerProcess::~WorkerProcess() {
  signal(SIGKILL);
  if (pid_ != 0) TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
  close(socket_);
}

void WorkerProcess::signal(int number) const {
  if (pid_ != 0) kill(pid_, number);
}

void WorkerProcess::send(const Request& request, double seconds_allowed) {
  count_time();
  was_paused_ = false;
  seconds_worked_ = stage_start_ = 0;
  send_message(socket_, request);
  busy_ = true;
  stage_.reset();
  seconds_allowed_ = seconds_allowed;
}

std::optional<Reply> WorkerProcess::poll() {
  std::optional<Reply> last;
  while (!last && is_readable(socket_)) {
    std::optional<Reply> reply = receive_reply(socket_);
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
  siginfo_t change = {};
  if (pid_ != 0) waitid(P_PID, pid_, &change, WSTOPPED | WCONTINUED | WNOHANG);
  const bool has_changed = change.si_pid != 0;
  if (has_changed) is_stopped_ = change.si_code != CLD_CONTINUED;

  // Nothing tells a process that it was frozen with its container or virtual machine.
  constexpr double kLongestGap = 2 * kPollSeconds;
  const double now = clock_();
  const double gap = now - std::exchange(polled_at_, now);
  was_paused_ |= has_changed || gap > kLongestGap;
  if (!is_stopped_) seconds_worked_ += std::min(gap, kLongestGap);
}

Reply WorkerProcess::explain_death() {
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(std::exchange(pid_, 0), &status, 0));
  if (!WIFSIGNALED(status)) {
    return blame(Failure::crash, fmt::format("the worker exited with {}", WEXITSTATUS(status)));
  }
  const int cause = WTERMSIG(status);
  const std::string message = fmt::format("the worker died: {}", strsignal(cause));
  // These come from a user, a job scheduler or a lack of memory, and never from a kernel.
  if (cause == SIGKILL || cause == SIGTERM || cause == SIGINT || cause == SIGHUP) {
    return {{.kind = Reply::Kind::unable}, message};
  }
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
