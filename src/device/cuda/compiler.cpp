#include "device/cuda/compiler.hpp"

#include <algorithm>
#include <array>
#include <memory>

#include "core/error.hpp"
#include "os/exit_delay.hpp"

namespace temper::impl::cuda {

Compiler::Compiler(SharedLibrary library, int architecture)
    : library_(std::move(library)), architecture_(architecture) {
  require("nvrtcVersion", &major_, &minor_);
}

std::optional<Compiler> Compiler::open(int cuda_major, int architecture) {
  for (int major = cuda_major; major >= 11; --major) {
    for (const std::string& path : SharedLibrary::cuda_toolkit_paths(nvrtc_name(major))) {
      auto library = SharedLibrary::open({path});
      if (!library) continue;
      Compiler compiler(std::move(*library), architecture);
      if (!compiler.supports_architecture()) continue;
      // NVRTC 13 looks for its other half only on the loader's path, not where we found the first.
      SharedLibrary::open(
          SharedLibrary::cuda_toolkit_paths(nvrtc_builtins_name(compiler.major_, compiler.minor_)));
      return compiler;
    }
  }
  return std::nullopt;
}

bool Compiler::supports_architecture() const {
  int count = 0;
  require("nvrtcGetNumSupportedArchs", &count);
  std::vector<int> supported(count);
  require("nvrtcGetSupportedArchs", supported.data());
  return std::ranges::count(supported, architecture_) > 0;
}

std::string Compiler::target() const {
  return fmt::format("sm_{}{}", architecture_, targets_sm90a() ? "a" : "");
}

std::string Compiler::description() const {
  return fmt::format("NVRTC {}.{} for {}", major_, minor_, target());
}

std::string Compiler::compile(const std::string& source) const {
  void* program = nullptr;
  require("nvrtcCreateProgram", &program, source.c_str(), "temper.cu", 0, nullptr, nullptr);
  const auto destroy = [this](void* done) { call("nvrtcDestroyProgram", &done); };
  const std::unique_ptr<void, decltype(destroy)> owner(program, destroy);

  if (std::pair(major_, minor_) >= std::pair(12, 8)) {
    const auto cancels = [](void* /*payload*/, void* /*unused*/) { return is_exiting() ? 1 : 0; };
    require("nvrtcSetFlowCallback", program, +cancels, nullptr);
  }

  const std::string architecture = "--gpu-architecture=" + target();
  const std::array options = {architecture.c_str(), "--std=c++17", "-w"};
  const int status =
      call("nvrtcCompileProgram", program, static_cast<int>(options.size()), options.data());
  if (status != 0) fail_with(status, fetch(program, "ProgramLog"));
  return fetch(program, "CUBIN");
}

void Compiler::fail_with(int status, const std::string& detail) const {
  constexpr int kOutOfMemory = 1;
  constexpr int kCompilationError = 6;
  ErrorKind kind = status == kOutOfMemory ? ErrorKind::out_of_memory : ErrorKind::driver;
  if (status == kCompilationError) kind = ErrorKind::build_failed;
  const char* name = library_.function<const char*(int)>("nvrtcGetErrorString")(status);
  fail(kind, "NVRTC failed with {}: {}", name, detail.c_str());
}

std::string Compiler::fetch(void* program, const std::string& product) const {
  size_t size = 0;
  require(fmt::format("nvrtcGet{}Size", product), program, &size);
  std::string bytes(size, '\0');
  require("nvrtcGet" + product, program, bytes.data());
  return bytes;
}

}  // namespace temper::impl::cuda
