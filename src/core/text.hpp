#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>

namespace temper::impl {

std::string lowercase(std::string_view text);

/// Without leading and trailing white space.
std::string_view trimmed(std::string_view text);

/// Nothing unless all of the text is a number of this type.
template <typename Number>
std::optional<Number> parse_number(std::string_view text) {
  Number value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && stop == text.data() + text.size() ? std::optional(value)
                                                                   : std::nullopt;
}

/// The libc++ of macOS and Android has from_chars only for integers. This takes finite numbers.
template <>
std::optional<double> parse_number(std::string_view text);

/// With control characters spelled as \xNN, so that outside text cannot steer a terminal.
std::string printable(std::string_view text);

}  // namespace temper::impl
