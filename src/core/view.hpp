#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

#include "core/dtype.hpp"
#include "core/element.hpp"

namespace temper::impl {

/// No kernel moves more bytes than this in one access, so greater alignment makes no difference.
inline constexpr int64_t kMaxAlignment = 16;

/// More diagonals than any matrix has, yet safe to add to an index.
inline constexpr int64_t kAllDiagonals = int64_t{1} << 61;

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

/// What the elements that are not stored stand for: zeros, or their mirror images.
enum class Structure : uint8_t { general, symmetric, hermitian, triangular };

enum class Storage : uint8_t { dense, banded, packed };

/// Where the elements of a batch of matrices lie, relative to the first. Strides count elements.
///
/// One form serves every storage of BLAS. A triangle is a band with no diagonals on one side.
/// Banded storage is a stride of one less than the leading dimension. Packed storage bends a
/// stride.
struct Layout {
  int64_t rows = 0;
  int64_t cols = 0;
  int64_t row_stride = 1;
  int64_t col_stride = 0;
  int64_t batch = 1;
  int64_t batch_stride = 0;
  DType type = DType::f32;
  bool conjugated = false;
  Structure structure = Structure::general;
  bool unit_diagonal = false;  ///< The diagonal is not read, and stands for ones.
  /// -1, 0 or 1: each row or column starts this much further from the last than that did from its
  /// own last.
  int16_t row_bend = 0;
  int16_t col_bend = 0;
  /// How many diagonals are stored on each side of the main one.
  int64_t below = kAllDiagonals;
  int64_t above = kAllDiagonals;

  bool empty() const { return rows == 0 || cols == 0 || batch == 0; }
  bool is_lower() const { return above == 0; }
  bool is_mirrored() const {
    return structure == Structure::symmetric || structure == Structure::hermitian;
  }
  /// General and dense.
  bool is_plain() const { return below == kAllDiagonals && above == kAllDiagonals; }
  Storage storage() const {
    if (row_bend != 0 || col_bend != 0) return Storage::packed;
    return std::max(below, above) < kAllDiagonals ? Storage::banded : Storage::dense;
  }

  /// Of a stored element of the first matrix.
  int64_t place_of(int64_t row, int64_t col) const {
    return row * row_stride + col * col_stride +
           (row_bend * row * (row + 1) + col_bend * col * (col + 1)) / 2;
  }

  bool operator==(const Layout&) const = default;
};

/// Element (i, j) of matrix p is at offset + place_of(i, j) + p * batch_stride.
struct View : Layout {
  Memory memory;
  int64_t offset = 0;
  /// Host memory. When present, batch_offsets[p] takes the place of p * batch_stride.
  std::span<const int64_t> batch_offsets;
  /// The memory holds a device pointer for each matrix, and its alignment is that of the pointers.
  bool by_pointers = false;

  bool is_batch_by_table() const { return by_pointers || !batch_offsets.empty(); }
};

template <typename LayoutOrView>
LayoutOrView transposed(LayoutOrView view) {
  std::swap(view.rows, view.cols);
  std::swap(view.row_stride, view.col_stride);
  std::swap(view.row_bend, view.col_bend);
  std::swap(view.below, view.above);
  return view;
}

/// Transposed, and conjugated too if the structure is Hermitian.
template <typename LayoutOrView>
LayoutOrView mirrored(const LayoutOrView& view, Structure structure) {
  LayoutOrView result = transposed(view);
  result.conjugated ^= structure == Structure::hermitian;
  return result;
}

/// Makes the layout that of a triangle whose columns follow one another without gaps.
inline void pack_by_columns(Layout& layout) {
  layout.row_stride = 1;
  layout.col_stride = layout.is_lower() ? layout.rows : 0;
  layout.row_bend = 0;
  layout.col_bend = layout.is_lower() ? -1 : 1;
}

/// Gives strides that no element depends on a fixed value, so that equal layouts compare equal.
inline void normalize_strides(Layout& layout) {
  if (layout.rows <= 1 || layout.empty()) layout.row_stride = 0;
  if (layout.cols <= 1 || layout.empty()) layout.col_stride = 0;
  if (layout.batch <= 1 || layout.empty()) layout.batch_stride = 0;
}

/// Whether a matrix is read as stored by columns (N), transposed (T), or conjugated too (C).
enum class Transpose : char { none = 'N', transpose = 'T', conjugate = 'C' };

Transpose parse_transpose(std::string_view letter);
Transpose transpose_of(const Layout& layout);
inline bool is_by_columns(const Layout& layout) { return transpose_of(layout) == Transpose::none; }

/// Of the whole batch.
double stored_elements(const Layout& layout);
double stored_bytes(const Layout& layout);

/// For a type with blocks, the matrix of its bytes; the blocks run along the axis whose stride
/// is 1. Any other stays as it is.
template <typename LayoutOrView>
LayoutOrView as_bytes(LayoutOrView view) {
  if (!has_blocks(view.type)) return view;
  int64_t& length = view.col_stride == 1 ? view.cols : view.rows;
  length = length / traits(view.type).block_values * traits(view.type).block_bytes;
  view.type = DType::i8;
  return view;
}

}  // namespace temper::impl
