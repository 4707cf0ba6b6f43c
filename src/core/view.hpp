#pragma once

#include <cstdint>
#include <span>
#include <utility>

#include "core/dtype.hpp"
#include "core/element.hpp"

namespace temper::impl {

/// No kernel moves more bytes than this in one access, so greater alignment makes no difference.
inline constexpr int64_t kMaxAlignment = 16;

/// A block of device memory that somebody else owns.
struct Memory {
  void* handle = nullptr;  ///< A cl_mem or a CUDA device pointer.
  int64_t bytes = 0;
  int64_t alignment = kMaxAlignment;  ///< Of its first byte.
  /// What it is part of, if other handles can name the same bytes: a sub-buffer's buffer, or CUDA's
  /// address space.
  const void* parent = nullptr;
  int64_t start = 0;  ///< In bytes, within the parent.

  const void* whole() const { return parent != nullptr ? parent : handle; }
};

/// Where the elements of a batch of matrices lie, relative to the first. Strides count elements.
struct Layout {
  int64_t rows = 0;
  int64_t cols = 0;
  int64_t row_stride = 1;
  int64_t col_stride = 0;
  int64_t batch = 1;
  int64_t batch_stride = 0;
  DType type = DType::f32;
  bool conjugated = false;

  bool empty() const { return rows == 0 || cols == 0 || batch == 0; }
  bool operator==(const Layout&) const = default;
};

/// Element (i, j) of matrix p is at offset + i * row_stride + j * col_stride + p * batch_stride.
struct View : Layout {
  Memory memory;
  int64_t offset = 0;
  /// Host memory. When present, batch_offsets[p] takes the place of p * batch_stride.
  std::span<const int64_t> batch_offsets;
};

template <typename LayoutOrView>
LayoutOrView transposed(LayoutOrView view) {
  std::swap(view.rows, view.cols);
  std::swap(view.row_stride, view.col_stride);
  return view;
}

/// Alpha or beta: one host value, a host value for each matrix, or values on the device.
struct Scalar {
  Number value;
  std::span<const Number> per_matrix;
  const View* device = nullptr;  ///< A batch of 1x1 matrices: one, or one for each matrix.

  bool is_host_value() const { return per_matrix.data() == nullptr && device == nullptr; }
};

}  // namespace temper::impl
