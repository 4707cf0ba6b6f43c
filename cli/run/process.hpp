// Starts other programs. One that cannot be started is rejected as a bad argument.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace temper::impl::cli {

/// A program, and then its arguments.
using Arguments = std::vector<std::string>;

/// With the descriptor `output` as its standard output.
pid_t start(Arguments program, int output);

/// Waits for it. As a shell gives it: 128 and the number, for a signal.
int exit_status_of(pid_t child);

/// All that it prints on standard output, whatever its exit status.
std::string output_of(const Arguments& program);

/// Replaces this process.
[[noreturn]] void become(Arguments program);

}  // namespace temper::impl::cli
