#include "device/cuda/compiler.hpp"

#include <algorithm>
#include <array>
#include <memory>

#include "core/error.hpp"

namespace temper::impl::cuda {

std::optional<Compiler> Compiler::open(int cuda_major) {
  std::vector<std::string> names;
  for (int major = cuda_major; major >= 12; --major) {
    names.push_back(fmt::format("libnvrtc.so.{}", major));
  }
  names.emplace_back("libnvrtc.so.11.2");  // The name of every release from 11.2 to 11.8.
  auto library = SharedLibrary::open_in_cuda_toolkit(names);
  if (!library) return std::nullopt;
  Compiler compiler(std::move(*library));
  // NVRTC 13 looks for its other half only on the loader's path, and not where we found the first.
  int major = 0;
  int minor = 0;
  compiler.require("nvrtcVersion", &major, &minor);
  SharedLibrary::open_in_cuda_toolkit({fmt::format("libnvrtc-builtins.so.{}.{}", major, minor)});
  return compiler;
}

bool Compiler::supports(int architecture) const {
  int count = 0;
  require("nvrtcGetNumSupportedArchs", &count);
  std::vector<int> supported(count);
  require("nvrtcGetSupportedArchs", supported.data());
  return std::ranges::count(supported, architecture) > 0;
}

std::string Compiler::target_option(int architecture) {
  // Hopper's warpgroup instructions exist only in the target with the suffix.
  return fmt::format("--gpu-architecture=sm_{}{}", architecture, architecture == 90 ? "a" : "");
}

std::string Compiler::compile(const std::string& source, int architecture) const {
  void* program = nullptr;
  require("nvrtcCreateProgram", &program, source.c_str(), "temper.cu", 0, nullptr, nullptr);
  const auto destroy = [this](void* done) { call("nvrtcDestroyProgram", &done); };
  const std::unique_ptr<void, decltype(destroy)> owner(program, destroy);

  const std::string target = target_option(architecture);
  const std::array options = {target.c_str(), "--std=c++17", "-w"};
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
