#include "device/arena.hpp"

#include "core/arithmetic.hpp"

namespace temper::impl {

Memory Arena::allocate(int64_t bytes) {
  constexpr int64_t kSharedBytes = 16 * kMiB;
  constexpr int64_t kAlignment = 512;  // As the driver's own.
  bytes_ += bytes;
  if (device_->info().backend() != Backend::cuda || bytes > kSharedBytes / 2) {
    return buffers_.emplace_back(device_, bytes).memory();
  }
  const int64_t taken = round_up(std::max<int64_t>(bytes, 1), kAlignment);
  if (free_.bytes < taken) free_ = buffers_.emplace_back(device_, kSharedBytes).memory();
  Memory piece = free_;
  piece.bytes = bytes;
  free_.handle = static_cast<std::byte*>(free_.handle) + taken;
  free_.start += taken;
  free_.bytes -= taken;
  return piece;
}

}  // namespace temper::impl
