// A layer that the OpenCL loader puts in front of the real drivers, if OPENCL_LAYERS names it.

#include <CL/cl_layer.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <span>
#include <type_traits>

#include "faults/drivers/injector.hpp"
#include "faults/drivers/ledger.hpp"
#include "faults/drivers/remembered_binaries.hpp"

namespace temper::testing {
namespace {

cl_icd_dispatch real;
cl_icd_dispatch layer;

/// While a copy is under way, the driver may touch the host's memory.
thread_local cl_event unawaited_read = nullptr;
thread_local bool has_build_log = false;

cl_int status_of(Fault fault) {
  const auto named = [](cl_int status, std::string_view name) {
    state_cause(name);
    return status;
  };
  switch (fault) {
    case Fault::out_of_memory: return named(CL_OUT_OF_HOST_MEMORY, "CL_OUT_OF_HOST_MEMORY");
    case Fault::driver_error: return named(CL_OUT_OF_RESOURCES, "CL_OUT_OF_RESOURCES");
    case Fault::lost_device: return named(CL_DEVICE_NOT_AVAILABLE, "CL_DEVICE_NOT_AVAILABLE");
    case Fault::build_error: return named(CL_BUILD_PROGRAM_FAILURE, kBuildLog);
    default: return CL_SUCCESS;
  }
}

/// The last argument of this type, or else null.
template <typename Wanted, typename... Args>
Wanted argument(Args... args) {
  Wanted found = nullptr;
  const auto consider = [&]<typename Arg>(Arg arg) {
    if constexpr (std::is_same_v<Arg, Wanted>) found = arg;
  };
  (consider(args), ...);
  return found;
}

template <typename First, typename... Rest>
const void* object_of(First first, Rest... /*rest*/) {
  if constexpr (std::is_pointer_v<First>) return first;
  return nullptr;
}

bool is_wait(std::string_view name) { return name == "clFinish" || name == "clWaitForEvents"; }

/// Calls the driver, and keeps the books.
template <typename Result, typename... Args>
Result forward(std::string_view name, Result (*function)(Args...), Args... args) {
  if (name.starts_with("clRelease")) ledger::release(object_of(args...), name);
  if (name == "clReleaseEvent" && object_of(args...) == unawaited_read) {
    ledger::note_misuse(name, "a copy to the host is abandoned while under way");
    unawaited_read = nullptr;
  }
  const Result result = function(args...);
  if (is_wait(name)) unawaited_read = nullptr;
  if constexpr (std::is_pointer_v<Result>) {
    if (name.starts_with("clCreate") && result != nullptr) ledger::acquire(result, name);
  } else if (result == CL_SUCCESS) {
    if (name.starts_with("clRetain")) ledger::acquire(object_of(args...), name);
    if (const cl_event* event = argument<cl_event*>(args...)) {
      ledger::acquire(*event, name);
      if (name == "clEnqueueReadBuffer") unawaited_read = *event;
    }
  }
  return result;
}

template <auto kEntry, typename Function>
struct Hook;

template <auto kEntry, typename Result, typename... Args>
struct Hook<kEntry, Result (*)(Args...)> {
  static inline std::string_view name;

  static Result call(Args... args) {
    const Fault fault = fault_for(name);
    const cl_int status = status_of(fault);
    if (status == CL_SUCCESS) return forward(name, real.*kEntry, args...);
    has_build_log = fault == Fault::build_error;
    // Nobody can mend a failed release. And a lost device has stopped, which the real one has not.
    if (name.starts_with("clRelease") || (fault == Fault::lost_device && is_wait(name))) {
      forward(name, real.*kEntry, args...);
    }
    if constexpr (std::is_pointer_v<Result>) {
      if (auto* const reported = argument<cl_int*>(args...)) *reported = status;
      return nullptr;
    } else {
      return status;
    }
  }
};

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
              const size_t* items, const size_t* group_size, cl_uint wait_count,
              const cl_event* waits, cl_event* event) {
  constexpr std::string_view kName = "clEnqueueNDRangeKernel";
  const Fault fault = fault_for(kName);
  if (fault == Fault::dropped_work) {
    return forward(kName, real.clEnqueueMarkerWithWaitList, queue, wait_count, waits, event);
  }
  if (fault != Fault::none) return status_of(fault);
  // As some drivers do.
  for (cl_event wait : std::span(waits, wait_count)) {
    cl_int status = CL_COMPLETE;
    real.clGetEventInfo(wait, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
    if (status < 0) return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  }
  ledger::note_launch(*items / *group_size, *group_size);
  return forward(kName, real.clEnqueueNDRangeKernel, queue, kernel, dimensions, offset, items,
                 group_size, wait_count, waits, event);
}

cl_int build_info(cl_program program, cl_device_id device, cl_program_build_info what, size_t room,
                  void* value, size_t* size) {
  if (!has_build_log) return real.clGetProgramBuildInfo(program, device, what, room, value, size);
  if (size != nullptr) *size = kBuildLog.size();
  if (value != nullptr) kBuildLog.copy(static_cast<char*>(value), room);
  return CL_SUCCESS;
}

/// With TEMPER_TEST_FIRST_LANGUAGE, the first device that is asked says that it compiles that.
cl_int device_info(cl_device_id device, cl_device_info what, size_t room, void* value,
                   size_t* size) {
  static cl_device_id first = device;
  const char* language = std::getenv("TEMPER_TEST_FIRST_LANGUAGE");
  if (language == nullptr || device != first || what != CL_DEVICE_OPENCL_C_VERSION) {
    return Hook<&cl_icd_dispatch::clGetDeviceInfo, decltype(&device_info)>::call(device, what, room,
                                                                                 value, size);
  }
  if (size != nullptr) *size = std::strlen(language) + 1;
  if (value != nullptr) std::strncpy(static_cast<char*>(value), language, room);
  return CL_SUCCESS;
}

template <auto kEntry>
void hook(std::string_view name) {
  using Hooked = Hook<kEntry, std::remove_reference_t<decltype(real.*kEntry)>>;
  Hooked::name = name;
  layer.*kEntry = Hooked::call;
}

void hook_all() {
#define HOOK(name) hook<&cl_icd_dispatch::name>(#name)
  HOOK(clBuildProgram);
  HOOK(clCreateBuffer);
  HOOK(clCreateCommandQueue);
  HOOK(clCreateContext);
  HOOK(clCreateKernel);
  HOOK(clCreateProgramWithBinary);
  HOOK(clCreateProgramWithSource);
  HOOK(clCreateUserEvent);
  HOOK(clEnqueueMapBuffer);
  HOOK(clEnqueueMarkerWithWaitList);
  HOOK(clEnqueueReadBuffer);
  HOOK(clEnqueueUnmapMemObject);
  HOOK(clEnqueueWriteBuffer);
  HOOK(clFinish);
  HOOK(clFlush);
  HOOK(clGetCommandQueueInfo);
  HOOK(clGetDeviceIDs);
  HOOK(clGetDeviceInfo);
  HOOK(clGetEventInfo);
  HOOK(clGetKernelWorkGroupInfo);
  HOOK(clGetMemObjectInfo);
  HOOK(clGetPlatformIDs);
  HOOK(clGetPlatformInfo);
  HOOK(clGetProgramInfo);
  HOOK(clReleaseCommandQueue);
  HOOK(clReleaseContext);
  HOOK(clReleaseEvent);
  HOOK(clReleaseKernel);
  HOOK(clReleaseMemObject);
  HOOK(clReleaseProgram);
  HOOK(clRetainCommandQueue);
  HOOK(clRetainContext);
  HOOK(clRetainEvent);
  HOOK(clSetEventCallback);
  HOOK(clSetKernelArg);
  HOOK(clWaitForEvents);
#undef HOOK
  layer.clEnqueueNDRangeKernel = launch;
  layer.clGetDeviceInfo = device_info;
  layer.clGetProgramBuildInfo = build_info;
}

}  // namespace
}  // namespace temper::testing

cl_int clGetLayerInfo(cl_layer_info param_name, size_t /*param_value_size*/, void* param_value,
                      size_t* param_value_size_ret) {
  if (param_name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  constexpr cl_layer_api_version kVersion = CL_LAYER_API_VERSION_100;
  if (param_value != nullptr) std::memcpy(param_value, &kVersion, sizeof kVersion);
  if (param_value_size_ret != nullptr) *param_value_size_ret = sizeof kVersion;
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch* target_dispatch,
                   cl_uint* num_entries_ret, const cl_icd_dispatch** layer_dispatch_ret) {
  using namespace temper::testing;
  *num_entries_ret = std::min<cl_uint>(num_entries, sizeof real / sizeof(void*));
  std::memcpy(&real, target_dispatch, *num_entries_ret * sizeof(void*));
  layer = real;
  remember_binaries(real);
  hook_all();
  *layer_dispatch_ret = &layer;
  return CL_SUCCESS;
}
