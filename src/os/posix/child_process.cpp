#include "os/child_process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <system_error>
#include <thread>
#include <utility>

#include "os/posix/retry.hpp"

#ifdef __APPLE__
#include <crt_externs.h>
#else
#include <sys/prctl.h>
#endif

namespace temper::impl {
namespace {

/// Where a child finds its end of the socket.
constexpr int kChildSocket = 3;

#ifdef __APPLE__

char** environment() { return *_NSGetEnviron(); }

bool make_sockets(std::array<int, 2>& ends) {
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0) return false;
  constexpr int kBufferBytes = 1 << 17;  // As on Linux. The usual 8 KiB would split a message.
  constexpr int kOn = 1;
  for (const int end : ends) {
    setsockopt(end, SOL_SOCKET, SO_NOSIGPIPE, &kOn, sizeof kOn);
    fcntl(end, F_SETFD, FD_CLOEXEC);
    setsockopt(end, SOL_SOCKET, SO_SNDBUF, &kBufferBytes, sizeof kBufferBytes);
  }
  return true;
}

void end_with_parent() {
  std::thread([parent = getppid()] {
    while (getppid() == parent) sleep(1);
    raise(SIGKILL);
  }).detach();
}

#else

char** environment() { return environ; }

bool make_sockets(std::array<int, 2>& ends) {
  return socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0;
}

void end_with_parent() { prctl(PR_SET_PDEATHSIG, SIGKILL); }

#endif

/// Returns 0 or an error number.
int spawn(pid_t& pid, const std::vector<std::string>& command, int socket,
          ChildProcess::Output output) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, socket, kChildSocket);
  if (output == ChildProcess::Output::discarded) {
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  }
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);

  // In a process group of its own, it is out of reach of Ctrl-C and Ctrl-Z.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  const int error =
      posix_spawn(&pid, arguments[0], &actions, &attributes, arguments.data(), environment());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

}  // namespace

void Channel::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = uninterrupted([&] {
      return ::send(static_cast<int>(handles_.output), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    });
    if (count < 0) return;
    bytes.remove_prefix(count);
  }
}

bool Channel::is_ready() const {
  pollfd entry = {.fd = static_cast<int>(handles_.input), .events = POLLIN};
  return uninterrupted([&] { return poll(&entry, 1, 0); }) > 0;
}

Channel join_parent() {
  end_with_parent();
  const rlimit no_core_dumps = {};
  setrlimit(RLIMIT_CORE, &no_core_dumps);
  return Channel({.input = kChildSocket, .output = kChildSocket});
}

struct ChildProcess::State {
  pid_t pid = 0;  ///< 0 once it has been reaped.
  int socket = -1;

  void signal(int number) const {
    if (pid != 0) ::kill(pid, number);
  }
};

ChildProcess::ChildProcess(const std::vector<std::string>& command, Output output)
    : state_(std::make_unique<State>()) {
  std::array<int, 2> ends{};
  if (!make_sockets(ends)) throw std::system_error(errno, std::generic_category());
  state_->socket = ends[0];
  const int error = spawn(state_->pid, command, ends[1], output);
  close(ends[1]);
  if (error != 0) {
    close(ends[0]);
    throw std::system_error(error, std::generic_category());
  }
}

ChildProcess::~ChildProcess() {
  kill();
  if (state_->pid != 0) uninterrupted([&] { return waitpid(state_->pid, nullptr, 0); });
  close(state_->socket);
}

Channel ChildProcess::channel() const {
  return Channel({.input = state_->socket, .output = state_->socket});
}

void ChildProcess::kill() const { state_->signal(SIGKILL); }

void ChildProcess::halt() const { state_->signal(SIGSTOP); }

std::optional<bool> ChildProcess::change_of_state() const {
  siginfo_t change = {};
  if (state_->pid != 0) waitid(P_PID, state_->pid, &change, WSTOPPED | WCONTINUED | WNOHANG);
  if (change.si_pid == 0) return std::nullopt;
  return change.si_code != CLD_CONTINUED;
}

ChildProcess::Ending ChildProcess::wait() {
  const pid_t pid = std::exchange(state_->pid, 0);
  int status = 0;
  uninterrupted([&] { return waitpid(pid, &status, 0); });
  if (!WIFSIGNALED(status)) {
    return {WEXITSTATUS(status), fmt::format("exited with {}", WEXITSTATUS(status))};
  }
  const int cause = WTERMSIG(status);
  return {.description = fmt::format("died: {}", strsignal(cause)),
          .is_from_outside =
              cause == SIGKILL || cause == SIGTERM || cause == SIGINT || cause == SIGHUP};
}

void ChildProcess::wait_for_any(std::span<const ChildProcess* const> children, double seconds) {
  std::vector<pollfd> sockets;
  sockets.reserve(children.size());
  for (const ChildProcess* child : children) {
    sockets.push_back({.fd = child->state_->socket, .events = POLLIN});
  }
  poll(sockets.data(), static_cast<nfds_t>(sockets.size()), static_cast<int>(1000 * seconds));
}

}  // namespace temper::impl
