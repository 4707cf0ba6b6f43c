#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace temper::impl {

/// Makes the terminal show UTF-8 and obey ANSI's codes until exit, and returns main's arguments.
std::vector<std::string> begin_command(int count, const char* const* arguments);

/// The width of the terminal that standard error goes to: 0 if unknown, and nothing without one.
std::optional<size_t> terminal_columns();

}  // namespace temper::impl
