#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace temper::impl {

/// One end of the connection between a process and a child, which carries whole messages.
class Channel {
 public:
  /// Descriptors, or handles of Windows.
  struct Handles {
    intptr_t input = 0;
    intptr_t output = 0;
    intptr_t sent = 0;  ///< An event to set after each write, where pipes cannot be waited for.
  };
  explicit Channel(Handles handles) : handles_(handles) {}

  /// Sending to an end that has gone does nothing; receiving from it gives nothing.
  void send(std::string_view message) const;
  std::optional<std::string> receive() const;

  /// Whether receive() would return at once.
  bool is_ready() const;

 private:
  void write(std::string_view bytes) const;

  Handles handles_;
};

/// For a program that was started as a ChildProcess, to call once. From then on it ends with its
/// parent, even if it hangs, and a crash leaves neither a core dump nor a dialog.
Channel join_parent();

/// Another program, out of reach of Ctrl-C. Destroying this kills it.
class ChildProcess {
 public:
  enum class Output { discarded, to_standard_error };

  struct Ending {
    std::optional<int> exit_status;  ///< Nothing if it was killed or crashed.
    std::string description;         ///< Such as "exited with 3".
    bool is_from_outside = false;    ///< A user, a job scheduler or a lack of memory ended it.
  };

  /// `command` is a program's path and its arguments. Throws std::system_error.
  ChildProcess(const std::vector<std::string>& command, Output output);
  ChildProcess(ChildProcess&&) = delete;
  ~ChildProcess();

  Channel channel() const;

  /// Neither waits. A halted process uses no core, but keeps what it has.
  void kill() const;
  void halt() const;

  /// Whether it is stopped, if it has been stopped or continued since the last call.
  std::optional<bool> change_of_state() const;

  /// Call it at most once.
  Ending wait();

  /// Returns after `seconds`, or earlier if one of these has sent something.
  static void wait_for_any(std::span<const ChildProcess* const> children, double seconds);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace temper::impl
