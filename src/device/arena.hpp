#pragma once

#include <memory>
#include <vector>

#include "device/device.hpp"

namespace temper::impl {

/// Device memory that is all freed at one time. CUDA waits for the whole device each time that it
/// frees some, so there small pieces share an allocation.
class Arena {
 public:
  explicit Arena(std::shared_ptr<Device> device) : device_(std::move(device)) {}

  Memory allocate(int64_t bytes);

  /// Of all the pieces.
  int64_t bytes() const { return bytes_; }

 private:
  std::shared_ptr<Device> device_;
  std::vector<Buffer> buffers_;
  Memory free_;  ///< The rest of the latest shared allocation.
  int64_t bytes_ = 0;
};

}  // namespace temper::impl
