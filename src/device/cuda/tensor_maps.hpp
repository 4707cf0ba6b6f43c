#pragma once

#include <array>
#include <cstddef>

#include "device/stream.hpp"

namespace temper::impl::cuda {

/// Mirrors HostMaps in kernels/matmul/sm90/tensor_map.h.
struct alignas(128) EncodedTensorMaps {
  std::array<std::array<std::byte, 128>, 3> maps;
};

/// Encodes a launch's tensor maps with its addresses. The context must be current.
void encode_tensor_maps(const KernelArguments& arguments, EncodedTensorMaps& encoded);

}  // namespace temper::impl::cuda
