#pragma once

#include <array>
#include <memory>
#include <mutex>

#include "device/opencl/api.hpp"
#include "device/stream.hpp"

namespace temper::impl::opencl {

struct OpenClKernel final : Kernel {
  Owned<cl_kernel> handle;
  size_t group_size = 1;
  /// A cl_kernel holds its arguments, so queues take turns from setting them to enqueuing.
  mutable std::mutex arguments_mutex;
  /// Whether the driver has yet to compile it for a small grid, and for a large one.
  mutable std::array<bool, 2> compiles_at_launch = {};
};

std::unique_ptr<Stream> make_stream(Owned<cl_command_queue> queue);

}  // namespace temper::impl::opencl
