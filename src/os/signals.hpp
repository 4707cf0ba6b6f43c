#pragma once

#include <functional>
#include <thread>

// The program's signals belong to the program's own handlers and threads.
namespace temper::impl {

enum class BlockedSignals { all, those_with_handlers };

/// Runs `job` with these signals blocked, except for faults. Then undoes whatever drivers have done
/// to the signal handlers and the signal stack.
void run_keeping_handlers(BlockedSignals blocked, const std::function<void()>& job);

std::thread start_thread_without_signals(std::function<void()> body);

/// For the command. The first Ctrl-C or request to end calls `handler`; a second ends the process.
void on_first_interrupt(void (*handler)(int));

}  // namespace temper::impl
