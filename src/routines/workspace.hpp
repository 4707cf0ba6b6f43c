#pragma once

#include <cstdint>

#include "core/view.hpp"

namespace temper::impl {

/// Part of the upper half of the scratch memory, where a routine's steps keep operands. Kernels
/// have the lower half.
class Workspace {
 public:
  /// All of the upper half.
  explicit Workspace(const Memory& scratch);

  /// The first or second half of this one.
  Workspace half(int which) const;

  int64_t elements(DType type) const { return bytes_ / size_of(type); }

  /// How many rows of a matrix to hold at a time: equal shares, in whole tiles or at least whole
  /// accesses. 0 if not even one row fits.
  int64_t panel_rows(DType type, int64_t rows, int64_t cols) const;

  /// A column-major matrix that fits. Its columns are aligned if there is room.
  View matrix(DType type, int64_t rows, int64_t cols) const;

 private:
  Memory scratch_;
  int64_t start_;
  int64_t bytes_;
};

}  // namespace temper::impl
