#include "device/cuda/api.hpp"
#include "device/cuda/stream.hpp"

namespace temper::impl::cuda {
namespace {

constexpr int kSwizzle128Bytes = 3;
constexpr int kFetch128Bytes = 2;

void* address_of(const TensorMap& map, const KernelArguments& arguments) {
  if (map.place == TensorMap::Place::scratch) {
    return static_cast<std::byte*>(arguments.buffers.end()[-1]) + map.scratch_offset;
  }
  const auto operand = static_cast<size_t>(map.place);
  const int64_t element_bytes = map.is_swizzled ? 128 / map.tensor.box_length : 1;
  return static_cast<std::byte*>(arguments.buffers[operand]) +
         arguments.offsets[operand] * element_bytes;
}

}  // namespace

void encode_tensor_maps(const KernelArguments& arguments, EncodedTensorMaps& encoded) {
  // Not part of Api, since drivers before CUDA 12 lack it.
  using Encode = Status(void*, int, unsigned, void*, const int64_t*, const int64_t*, const int*,
                        const int*, int, int, int, int);
  static Encode* const encode = api().library.function<Encode>("cuTensorMapEncodeTiled");

  for (size_t i = 0; i < arguments.tensor_maps.size(); ++i) {
    const TensorMap& map = arguments.tensor_maps[i];
    const Tensor& tensor = map.tensor;
    const std::array extents = {tensor.length, tensor.lines, tensor.matrices};
    const std::array strides = {tensor.line_bytes, tensor.matrix_bytes};
    const std::array box = {static_cast<int>(tensor.box_length), static_cast<int>(tensor.box_lines),
                            1};
    constexpr std::array kEveryElement = {1, 1, 1};
    check(encode(encoded.maps.at(i).data(), static_cast<int>(map.element), extents.size(),
                 address_of(map, arguments), extents.data(), strides.data(), box.data(),
                 kEveryElement.data(), /*interleave=*/0, map.is_swizzled ? kSwizzle128Bytes : 0,
                 kFetch128Bytes,
                 /*fill=*/0),
          "describe an operand to TMA");
  }
}

}  // namespace temper::impl::cuda
