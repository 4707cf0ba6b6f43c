#include "cli/peers/cuda_libraries.hpp"

#include "cli/peers/cublas_types.hpp"
#include "core/error.hpp"
#include "device/discovery.hpp"

namespace temper::impl::cli {
namespace {

/// The same GPU under CUDA. Both drivers list cards of one kind in the same order. An OpenCL layer
/// may have changed the name.
std::string cuda_twin_of(const DeviceInfo& device) {
  std::vector<std::string> twins;
  size_t position = 0;
  size_t seen = 0;
  for (const DeviceInfo& other : list_devices()) {
    const bool is_alike = other.limits.compute_units == device.limits.compute_units &&
                          other.limits.global_memory_bytes == device.limits.global_memory_bytes;
    if (other.strings.name != device.strings.name && !is_alike) continue;
    if (other.backend() == Backend::cuda) twins.push_back(other.id);
    if (other.id == device.id) position = seen;
    if (other.strings.platform == device.strings.platform) ++seen;
  }
  if (twins.empty())
    fail(ErrorKind::no_device, "CUDA has no device called {}", device.strings.name);
  return twins[position % twins.size()];
}

}  // namespace

SharedLibrary open_cuda_library(const std::string& name) {
  for (const char* version : {".13", ".12", ".11", ""}) {
    if (auto library = SharedLibrary::open(SharedLibrary::cuda_toolkit_paths(name + version)))
      return *library;
  }
  fail(ErrorKind::no_device, "{} was not found", name);
}

std::unique_ptr<Queue> cuda_queue_beside(const Queue& queue) {
  const DeviceInfo& device = queue.target().device;
  return device.backend() == Backend::cuda ? nullptr
                                           : std::make_unique<Queue>(cuda_twin_of(device));
}

void make_context_current(const Queue& queue) {
  const std::optional<SharedLibrary> driver = SharedLibrary::open({"libcuda.so.1"});
  if (!driver) fail(ErrorKind::no_device, "libcuda.so.1 was not found");
  const std::string& id = queue.target().device.id;
  int device = 0;
  void* context = nullptr;
  cublas::check(driver->function<int(int*, int)>("cuDeviceGet")(
                    &device, std::stoi(id.substr(id.find(':') + 1))),
                "cuDeviceGet");
  cublas::check(driver->function<int(void**, int)>("cuDevicePrimaryCtxRetain")(&context, device),
                "cuDevicePrimaryCtxRetain");
  cublas::check(driver->function<int(void*)>("cuCtxSetCurrent")(context), "cuCtxSetCurrent");
}

}  // namespace temper::impl::cli
