#pragma once

#include <optional>
#include <string>
#include <vector>

#include "device/shared_library.hpp"

namespace temper::impl::cuda {

/// NVRTC. It needs neither a driver nor a device. Architectures are 10 * major + minor.
class Compiler {
 public:
  /// The newest installed NVRTC whose code a driver of this CUDA major version can load.
  static std::optional<Compiler> open(int cuda_major);

  bool supports(int architecture) const;

  /// The option that selects an architecture.
  static std::string target_option(int architecture);

  /// Machine code. A fault of the source fails with ErrorKind::build_failed and the compiler's log.
  std::string compile(const std::string& source, int architecture) const;

 private:
  explicit Compiler(SharedLibrary library) : library_(std::move(library)) {}

  template <typename... Args>
  int call(const char* function, Args... args) const {
    return library_.function<int(Args...)>(function)(args...);
  }

  /// The same, but fails unless it succeeds.
  template <typename... Args>
  void require(const std::string& function, Args... args) const {
    if (const int status = call(function.c_str(), args...)) fail_with(status, function);
  }

  [[noreturn]] void fail_with(int status, const std::string& detail) const;

  /// One of a program's products, through NVRTC's pair of functions for it.
  std::string fetch(void* program, const std::string& product) const;

  SharedLibrary library_;
};

}  // namespace temper::impl::cuda
