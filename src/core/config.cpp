#include "core/config.hpp"

#include <fmt/core.h>

namespace temper::impl {

std::string to_string(const NamedIntegers& values) {
  std::string text;
  for (const auto& [name, value] : values) {
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, value);
  }
  return text;
}

std::string to_string(const Config& config) {
  return config.family + " " + to_string(config.parameters);
}

}  // namespace temper::impl
