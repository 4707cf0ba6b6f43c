#include "cuda_driver.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <temper/temper.hpp>

namespace temper::python {
namespace {

template <typename... Args>
auto driver_function(const char* name) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_LAZY);
  void* function = driver != nullptr ? dlsym(driver, name) : nullptr;
  if (function == nullptr) {
    throw Error(TEMPER_NO_DEVICE, "NVIDIA's driver, libcuda.so.1, is missing or too old");
  }
  return reinterpret_cast<int (*)(Args...)>(function);
}

template <typename... Args>
void call_driver(const char* name, Args... args) {
  if (const int status = driver_function<Args...>(name)(args...); status != 0) {
    throw Error(TEMPER_DRIVER_ERROR, fmt::format("{} failed with CUDA error {}", name, status));
  }
}

}  // namespace

PrimaryContext::PrimaryContext(int device) : pop_(driver_function<void**>("cuCtxPopCurrent_v2")) {
  void* context = nullptr;
  call_driver("cuDevicePrimaryCtxRetain", &context, device);
  call_driver("cuCtxPushCurrent_v2", context);
}

PrimaryContext::~PrimaryContext() {
  void* context = nullptr;
  pop_(&context);
}

}  // namespace temper::python
