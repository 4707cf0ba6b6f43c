#pragma once

#include <clblast.h>
#include "compat/clblast/opencl.hpp"

// How failures reach the caller.
namespace temper::clblast_face {

using clblast::StatusCode;

/// Thrown for a fault that CLBlast has a code for.
struct Refusal {
  StatusCode status;
};

inline void require(bool holds, StatusCode otherwise) {
  if (!holds) throw Refusal{otherwise};
}

/// As in CLBlast, an OpenCL error becomes the status.
inline void check(cl_int status) { require(status == CL_SUCCESS, static_cast<StatusCode>(status)); }

inline void require_device(cl_device_id device) {
  cl_device_type type = 0;
  check(opencl().clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, nullptr));
}

/// The status of the exception being handled. A message that says more is logged as a warning.
StatusCode status_of_current_exception() noexcept;

/// Runs the body of an exported function. No exception gets past it.
template <typename Body>
StatusCode guarded(const Body& body) noexcept {
  try {
    body();
    return StatusCode::kSuccess;
  } catch (...) {
    return status_of_current_exception();
  }
}

}  // namespace temper::clblast_face
