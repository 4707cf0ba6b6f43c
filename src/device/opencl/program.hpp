#pragma once

#include <string>

#include "device/opencl/api.hpp"

namespace temper::impl::opencl {

/// Where, and with which options, programs are built. Only a fault of the program itself is
/// ErrorKind::build_failed.
struct ProgramBuilder {
  cl_context context;
  cl_device_id device;
  std::string options;

  /// The driver's binary of the source.
  std::string compile(const std::string& source) const;
  Owned<cl_kernel> load(const std::string& binary, const std::string& entry) const;
};

/// NVIDIA's binaries are PTX text. This restores the instructions that dialect_opencl.h hid in
/// comments, and names the target that has them. NVIDIA does not document that this works.
std::string retargeted_to_sm90a(std::string ptx);

}  // namespace temper::impl::opencl
