#include "host_copy.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace temper::python {
namespace {

/// A smaller copy costs less than the kernels that each new alignment would compile.
constexpr int64_t kLeastSharedBytes = 1 << 18;

}  // namespace

HostCopy::HostCopy(const Queue& queue, Array& array, bool may_share)
    : host_(reinterpret_cast<std::byte*>(array.start)),
      element_bytes_(array.element_bytes()),
      axes_(compact(array)),
      bytes_(reach_of(array).second + element_bytes_),
      is_shared_(may_share && bytes_ >= kLeastSharedBytes && has_one_layout() &&
                 array.start % element_bytes_ == 0 && !array.read_only),
      buffer_(is_shared_ ? Buffer(queue, Type::i8, bytes_, host_)
                         : Buffer(queue, Type::i8, bytes_)) {
  array.buffer = buffer_.handle();
  array.start = 0;
}

std::vector<HostCopy::AxisPair> HostCopy::compact(Array& array) {
  std::vector<Axis*> moving;  // A broadcast axis stays one, and is copied once.
  for (Axis& axis : array.axes) {
    if (axis.size > 1 && axis.stride != 0) moving.push_back(&axis);
  }
  std::ranges::sort(moving, {}, [](const Axis* axis) { return std::abs(axis->stride); });

  std::vector<AxisPair> pairs;
  int64_t stride = array.element_bytes();
  for (Axis* axis : moving) {
    pairs.insert(pairs.begin(), {axis->size, std::exchange(axis->stride, stride), stride});
    stride *= axis->size;
  }
  return pairs;
}

bool HostCopy::has_one_layout() const {
  return std::ranges::equal(axes_, axes_, {}, &AxisPair::host_stride, &AxisPair::copy_stride);
}

template <typename Visit>
void HostCopy::for_each_run(std::span<const AxisPair> axes, std::byte* host, std::byte* copy,
                            const Visit& visit) const {
  if (axes.empty()) return visit(host, copy, element_bytes_);
  const AxisPair& axis = axes.front();
  if (axes.size() == 1 && axis.host_stride == element_bytes_) {
    return visit(host, copy, axis.size * element_bytes_);
  }
  for (int64_t i = 0; i < axis.size; ++i) {
    for_each_run(axes.subspan(1), host + i * axis.host_stride, copy + i * axis.copy_stride, visit);
  }
}

void HostCopy::upload(Queue& queue) {
  if (is_shared_) return;
  if (has_one_layout()) return buffer_.write(queue, std::span(host_, bytes_));
  std::vector<std::byte> gathered(bytes_);
  for_each_run(axes_, host_, gathered.data(), [](std::byte* host, std::byte* copy, size_t bytes) {
    std::memcpy(copy, host, bytes);
  });
  buffer_.write(queue, gathered);
}

void HostCopy::download(Queue& queue) const {
  if (has_one_layout()) return buffer_.read(queue, std::span(host_, bytes_));
  std::vector<std::byte> gathered(bytes_);
  buffer_.read(queue, gathered);
  for_each_run(axes_, host_, gathered.data(), [](std::byte* host, std::byte* copy, size_t bytes) {
    std::memcpy(host, copy, bytes);
  });
}

}  // namespace temper::python
