#include "device/cuda/api.hpp"

#include "core/error.hpp"

namespace temper::impl::cuda {
namespace {

[[noreturn]] void fail_in(const Api& driver, ErrorKind kind, Status status,
                          std::string_view action) {
  const char* name = nullptr;
  driver.cuGetErrorName(status, &name);
  fail(kind, "cannot {}: {} ({})", action, name != nullptr ? name : "CUDA error", status);
}

Api load() {
  const auto library = SharedLibrary::open({cuda_driver_name()});
  if (!library)
    fail(ErrorKind::no_device, "NVIDIA's driver, {}, is not installed", cuda_driver_name());
  Api loaded = {*library};
  if (const Status status = loaded.cuInit(0); status != kSuccess) {
    fail_in(loaded, status == kNoDevice ? ErrorKind::no_device : ErrorKind::driver, status,
            "start NVIDIA's driver");
  }
  return loaded;
}

}  // namespace

const Api& api() {
  static const Api& loaded = *new Api(load());
  return loaded;
}

int driver_version() {
  int version = 0;
  check(api().cuDriverGetVersion(&version), "query the CUDA driver");
  return version;
}

uint64_t incarnation_of(ContextHandle context) {
  using GetId = Status(ContextHandle, uint64_t*);
  static GetId* const get_id =
      driver_version() >= 12000 ? api().library.function<GetId>("cuCtxGetId") : nullptr;
  uint64_t id = 0;
  return get_id == nullptr || get_id(context, &id) == kSuccess ? id + 1 : 0;
}

void fail_with(Status status, std::string_view action) {
  fail_in(api(), status == kOutOfMemory ? ErrorKind::out_of_memory : ErrorKind::driver, status,
          action);
}

void check_load(Status status, std::string_view action) {
  if (status == kInvalidValue || status == kInvalidImage || status == kNoBinaryForGpu ||
      status == kNotFound) {
    fail_in(api(), ErrorKind::build_failed, status, action);
  }
  check(status, action);
}

}  // namespace temper::impl::cuda
