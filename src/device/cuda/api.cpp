#include "device/cuda/api.hpp"

#include "core/error.hpp"

namespace temper::impl::cuda {
namespace {

Api load() {
  const auto library = SharedLibrary::open({"libcuda.so.1"});
  if (!library) fail(ErrorKind::no_device, "NVIDIA's driver, libcuda.so.1, is not installed");
  Api loaded = {*library};
  if (const Status status = loaded.cuInit(0); status != kSuccess) {
    fail(ErrorKind::no_device, "NVIDIA's driver does not start (CUDA error {})", status);
  }
  return loaded;
}

}  // namespace

const Api& api() {
  static const Api loaded = load();
  return loaded;
}

int driver_version() {
  int version = 0;
  check(api().cuDriverGetVersion(&version), "query the CUDA driver");
  return version;
}

void fail_with(Status status, std::string_view action) {
  const char* name = nullptr;
  api().cuGetErrorName(status, &name);
  fail(status == kOutOfMemory ? ErrorKind::out_of_memory : ErrorKind::driver, "cannot {}: {} ({})",
       action, name != nullptr ? name : "CUDA error", status);
}

}  // namespace temper::impl::cuda
