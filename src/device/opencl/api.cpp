#include "device/opencl/api.hpp"

#include "core/error.hpp"

namespace temper::impl::opencl {
namespace {

std::string_view name_of(cl_int status) {
  switch (status) {
#define NAMED(code) \
  case code: return #code
    NAMED(CL_DEVICE_NOT_AVAILABLE);
    NAMED(CL_COMPILER_NOT_AVAILABLE);
    NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE);
    NAMED(CL_OUT_OF_RESOURCES);
    NAMED(CL_OUT_OF_HOST_MEMORY);
    NAMED(CL_BUILD_PROGRAM_FAILURE);
    NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    NAMED(CL_INVALID_VALUE);
    NAMED(CL_INVALID_CONTEXT);
    NAMED(CL_INVALID_COMMAND_QUEUE);
    NAMED(CL_INVALID_MEM_OBJECT);
    NAMED(CL_INVALID_BINARY);
    NAMED(CL_INVALID_WORK_GROUP_SIZE);
    NAMED(CL_INVALID_EVENT_WAIT_LIST);
    NAMED(CL_INVALID_EVENT);
    NAMED(CL_INVALID_OPERATION);
    NAMED(CL_INVALID_BUFFER_SIZE);
#undef NAMED
    default: return "OpenCL error";
  }
}

}  // namespace

const Api& api() {
  static const Api* const loaded = []() -> const Api* {
    const auto library = SharedLibrary::open(opencl_library_names());
    return library ? new Api{*library} : nullptr;
  }();
  if (loaded == nullptr)
    fail(ErrorKind::no_device, "the OpenCL loader, {}, is not installed",
         opencl_library_names().front());
  return *loaded;
}

void fail_with(cl_int status, std::string_view action) {
  const bool out_of_memory =
      status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY;
  fail(out_of_memory ? ErrorKind::out_of_memory : ErrorKind::driver, "cannot {}: {} ({})", action,
       name_of(status), status);
}

}  // namespace temper::impl::opencl
