#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

namespace temper::impl {

using NamedIntegers = std::map<std::string, int64_t, std::less<>>;

/// One way to run a problem: a kernel family and a value for each of its parameters.
struct Config {
  std::string family;
  NamedIntegers parameters;

  auto operator<=>(const Config&) const = default;
};

/// "a=1 b=2".
std::string to_string(const NamedIntegers& values);

/// "family a=1 b=2".
std::string to_string(const Config& config);

}  // namespace temper::impl
