#pragma once

#include <cstddef>

#include "array.hpp"

namespace temper::python {

/// A host array's stand-in on a device, without gaps. No member needs the GIL.
class HostCopy {
 public:
  /// Allocates, and makes `array` describe the copy. With `may_share`, a large array that has no
  /// gaps is its own copy.
  HostCopy(const Queue& queue, Array& array, bool may_share);

  void upload(Queue& queue);
  void download(Queue& queue) const;

 private:
  struct AxisPair {
    int64_t size;
    int64_t host_stride;
    int64_t copy_stride;
  };

  /// Gives `array` the copy's strides. The longest comes first in the result.
  static std::vector<AxisPair> compact(Array& array);

  /// Calls `visit(in the host array, in the copy, bytes)` for each run that is adjacent in both.
  template <typename Visit>
  void for_each_run(std::span<const AxisPair> axes, std::byte* host, std::byte* copy,
                    const Visit& visit) const;

  bool has_one_layout() const;

  std::byte* host_;
  int64_t element_bytes_;
  std::vector<AxisPair> axes_;
  int64_t bytes_;
  bool is_shared_;
  Buffer buffer_;
};

}  // namespace temper::python
