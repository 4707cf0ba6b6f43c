#pragma once

#include <CL/cl.h>

#include <memory>
#include <string_view>
#include <type_traits>

#include "os/shared_library.hpp"

namespace temper::impl::opencl {

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member.
#define TEMPER_IMPORT(name) decltype(::name)* name = library.function<decltype(::name)>(#name)

/// The OpenCL 1.2 functions that Temper calls.
struct Api {
  SharedLibrary library;
  TEMPER_IMPORT(clBuildProgram);
  TEMPER_IMPORT(clCreateBuffer);
  TEMPER_IMPORT(clCreateCommandQueue);
  TEMPER_IMPORT(clCreateContext);
  TEMPER_IMPORT(clCreateKernel);
  TEMPER_IMPORT(clCreateProgramWithBinary);
  TEMPER_IMPORT(clCreateProgramWithSource);
  TEMPER_IMPORT(clCreateUserEvent);
  TEMPER_IMPORT(clEnqueueMapBuffer);
  TEMPER_IMPORT(clEnqueueMarkerWithWaitList);
  TEMPER_IMPORT(clEnqueueNDRangeKernel);
  TEMPER_IMPORT(clEnqueueReadBuffer);
  TEMPER_IMPORT(clEnqueueUnmapMemObject);
  TEMPER_IMPORT(clEnqueueWriteBuffer);
  TEMPER_IMPORT(clFinish);
  TEMPER_IMPORT(clFlush);
  TEMPER_IMPORT(clGetCommandQueueInfo);
  TEMPER_IMPORT(clGetDeviceIDs);
  TEMPER_IMPORT(clGetDeviceInfo);
  TEMPER_IMPORT(clGetEventInfo);
  TEMPER_IMPORT(clGetKernelWorkGroupInfo);
  TEMPER_IMPORT(clGetMemObjectInfo);
  TEMPER_IMPORT(clGetPlatformIDs);
  TEMPER_IMPORT(clGetPlatformInfo);
  TEMPER_IMPORT(clGetProgramBuildInfo);
  TEMPER_IMPORT(clGetProgramInfo);
  TEMPER_IMPORT(clReleaseCommandQueue);
  TEMPER_IMPORT(clReleaseContext);
  TEMPER_IMPORT(clReleaseEvent);
  TEMPER_IMPORT(clReleaseKernel);
  TEMPER_IMPORT(clReleaseMemObject);
  TEMPER_IMPORT(clReleaseProgram);
  TEMPER_IMPORT(clRetainCommandQueue);
  TEMPER_IMPORT(clRetainContext);
  TEMPER_IMPORT(clRetainEvent);
  TEMPER_IMPORT(clSetEventCallback);
  TEMPER_IMPORT(clSetKernelArg);
  TEMPER_IMPORT(clSetUserEventStatus);
  TEMPER_IMPORT(clWaitForEvents);
};

#undef TEMPER_IMPORT

/// Fails with ErrorKind::no_device if there is no OpenCL loader.
const Api& api();

[[noreturn]] void fail_with(cl_int status, std::string_view action);

/// The status tells of the device's present state, and not of what was asked.
inline bool may_pass(cl_int status) {
  return status == CL_OUT_OF_HOST_MEMORY || status == CL_OUT_OF_RESOURCES ||
         status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_DEVICE_NOT_AVAILABLE;
}

/// `action` completes "cannot ...".
inline void check(cl_int status, std::string_view action) {
  if (status != CL_SUCCESS) fail_with(status, action);
}

struct Release {
  void operator()(cl_command_queue queue) const { api().clReleaseCommandQueue(queue); }
  void operator()(cl_context context) const { api().clReleaseContext(context); }
  void operator()(cl_event event) const { api().clReleaseEvent(event); }
  void operator()(cl_kernel kernel) const { api().clReleaseKernel(kernel); }
  void operator()(cl_mem buffer) const { api().clReleaseMemObject(buffer); }
  void operator()(cl_program program) const { api().clReleaseProgram(program); }
};

/// One reference to an OpenCL object.
template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

/// A fixed-size property, through one of the clGet...Info functions.
template <typename Value, typename Getter, typename Object>
Value property(Getter* getter, Object object, cl_uint name) {
  Value value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers, and are asked for as such.
  check(getter(object, name, sizeof(Value), &value, nullptr), "query an OpenCL object");
  return value;
}

}  // namespace temper::impl::opencl
