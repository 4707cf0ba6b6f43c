#pragma once

#include <CL/cl.h>

#include "os/shared_library.hpp"

namespace temper::clblast_face {

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member.
#define IMPORT(name) decltype(::name)* name = library.function<decltype(::name)>(#name)

/// The functions that this library calls on its caller's objects. As in libtemper, they are found
/// at run time, because systems keep them in different places.
struct OpenCl {
  impl::SharedLibrary library;
  IMPORT(clCreateCommandQueue);
  IMPORT(clCreateContext);
  IMPORT(clGetCommandQueueInfo);
  IMPORT(clGetDeviceInfo);
  IMPORT(clGetMemObjectInfo);
  IMPORT(clReleaseCommandQueue);
  IMPORT(clReleaseContext);
  IMPORT(clRetainEvent);
};

#undef IMPORT

/// Fails with TEMPER_NO_DEVICE on a system without OpenCL.
const OpenCl& opencl();

}  // namespace temper::clblast_face
