#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace temper::impl {

enum class ErrorKind {
  invalid_argument,
  no_device,
  unsupported,
  out_of_memory,
  build_failed,
  driver,
  file,
};

/// Such a failure tells of the device's present state. The same request may succeed later.
constexpr bool may_pass(ErrorKind kind) {
  return kind == ErrorKind::out_of_memory || kind == ErrorKind::driver;
}

class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  ErrorKind kind() const { return kind_; }

 private:
  ErrorKind kind_;
};

/// No failure, and so no Error: the caller has asked not to wait for a compile or a check.
struct NotReady : std::exception {
  const char* what() const noexcept override { return "the call's kernels are being prepared"; }
};

/// Throws an Error. The message says what was wrong and what would be right.
template <typename... Args>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<Args...> message, Args&&... args) {
  throw Error(kind, fmt::format(message, std::forward<Args>(args)...));
}

/// Throws an Error that blames the caller's input.
template <typename... Args>
[[noreturn]] void reject(fmt::format_string<Args...> message, Args&&... args) {
  fail(ErrorKind::invalid_argument, message, std::forward<Args>(args)...);
}

}  // namespace temper::impl
