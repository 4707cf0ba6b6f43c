#pragma once

#include <string>
#include <string_view>

namespace temper::impl {

std::string lowercase(std::string_view text);

/// Without leading and trailing white space.
std::string_view trimmed(std::string_view text);

/// With control characters spelled as \xNN, so that outside text cannot steer a terminal.
std::string printable(std::string_view text);

}  // namespace temper::impl
