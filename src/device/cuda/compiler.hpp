#pragma once

#include <optional>
#include <string>

#include "os/shared_library.hpp"

namespace temper::impl::cuda {

/// NVRTC, for one architecture: 10 * major + minor. It needs neither a driver nor a device.
class Compiler {
 public:
  /// The NVRTC of the newest major version that is installed, supports the architecture, and makes
  /// code that a driver of this CUDA major version can load.
  static std::optional<Compiler> open(int cuda_major, int architecture);

  /// Whether it can compile Hopper's warpgroup instructions. Their target came with CUDA 12.0.
  bool targets_sm90a() const { return architecture_ == 90 && major_ >= 12; }

  /// Its version and target, as in "NVRTC 12.9 for sm_90a".
  std::string description() const;

  /// Machine code. A fault of the source fails with ErrorKind::build_failed and the compiler's log.
  std::string compile(const std::string& source) const;

 private:
  Compiler(SharedLibrary library, int architecture);

  bool supports_architecture() const;
  std::string target() const;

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
  int architecture_;
  int major_ = 0;
  int minor_ = 0;
};

}  // namespace temper::impl::cuda
