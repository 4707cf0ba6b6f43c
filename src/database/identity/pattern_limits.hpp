#pragma once

#include <string_view>

namespace temper::impl {

/// Rejects a POSIX extended regular expression on which the C library could spend unbounded time,
/// memory or stack, and one whose parentheses do not pair.
void require_bounded_pattern(std::string_view pattern);

}  // namespace temper::impl
