#pragma once

#include <memory>

#include "device/cuda/api.hpp"
#include "device/stream.hpp"

namespace temper::impl::cuda {

struct CudaKernel final : Kernel {
  ModuleHandle module = nullptr;
  FunctionHandle function = nullptr;
  unsigned group_size = 1;
  unsigned local_bytes = 0;
  /// The kernel itself waits for the one before it (see dialect_cuda.h), so it may start early.
  bool may_start_early = false;

  /// Its context must be current.
  ~CudaKernel() override {
    if (module != nullptr) api().cuModuleUnload(module);
  }
};

/// A context that stays alive while anything holds this, unless it is a caller's own.
using SharedContext = std::shared_ptr<OpaqueContext>;

std::unique_ptr<Stream> make_own_stream(const SharedContext& context);
std::unique_ptr<Stream> make_borrowed_stream(const SharedContext& context, StreamHandle stream);

/// Mirrors HostMaps in kernels/matmul/sm90/tensor_map.h.
struct alignas(128) EncodedTensorMaps {
  std::array<std::array<std::byte, 128>, 5> maps;
};

/// Encodes a launch's tensor maps with its addresses. The context must be current.
void encode_tensor_maps(const KernelArguments& arguments, EncodedTensorMaps& encoded);

}  // namespace temper::impl::cuda
