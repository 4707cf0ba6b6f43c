#include "device/cuda/compiler.hpp"

#include <algorithm>
#include <array>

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
  compiler.call("nvrtcVersion", &major, &minor);
  SharedLibrary::open_in_cuda_toolkit({fmt::format("libnvrtc-builtins.so.{}.{}", major, minor)});
  return compiler;
}

bool Compiler::supports(int architecture) const {
  int count = 0;
  call("nvrtcGetNumSupportedArchs", &count);
  std::vector<int> supported(count);
  call("nvrtcGetSupportedArchs", supported.data());
  return std::ranges::count(supported, architecture) > 0;
}

std::string Compiler::target_option(int architecture) {
  // Hopper's warpgroup instructions exist only in the target with the suffix.
  return fmt::format("--gpu-architecture=sm_{}{}", architecture, architecture == 90 ? "a" : "");
}

std::string Compiler::compile(const std::string& source, int architecture) const {
  void* program = nullptr;
  if (call("nvrtcCreateProgram", &program, source.c_str(), "temper.cu", 0, nullptr, nullptr) != 0) {
    fail(ErrorKind::build_failed, "NVRTC cannot create a program");
  }
  const std::string target = target_option(architecture);
  const std::array options = {target.c_str(), "--std=c++17", "-w"};
  const int status =
      call("nvrtcCompileProgram", program, static_cast<int>(options.size()), options.data());
  std::string product = fetch(program, status == 0 ? "CUBIN" : "ProgramLog");
  call("nvrtcDestroyProgram", &program);
  if (status != 0) fail(ErrorKind::build_failed, "NVRTC failed ({}): {}", status, product.c_str());
  return product;
}

std::string Compiler::fetch(void* program, const std::string& product) const {
  size_t size = 0;
  call(fmt::format("nvrtcGet{}Size", product).c_str(), program, &size);
  std::string bytes(size, '\0');
  call(fmt::format("nvrtcGet{}", product).c_str(), program, bytes.data());
  return bytes;
}

}  // namespace temper::impl::cuda
