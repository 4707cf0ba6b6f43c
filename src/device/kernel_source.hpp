#pragma once

#include <string>

#include "core/device_info.hpp"
#include "core/kernel.hpp"

namespace temper::impl {

/// The text to compile: the spec's defines, the back end's dialect, and the kernel's file with its
/// includes in place, since OpenCL 1.2 drivers differ on headers that are not on disk.
std::string kernel_source(const KernelSpec& spec, const DeviceInfo& device);

/// A short hash of all kernel files, which tells records of this code from those of other code.
std::string kernel_revision();

}  // namespace temper::impl
