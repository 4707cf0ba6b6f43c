// Views of device memory. Include <temper/temper.hpp>.
#pragma once

#include <algorithm>
#include <temper/detail/queue.hpp>

namespace temper {

/// A matrix, or a batch of them, in memory that it does not own. Its members are temper_view's.
struct View : temper_view {};

/// Typed device memory to make views of: a Buffer, a cl_mem or a CUDA pointer.
class Memory {
 public:
  Memory(const Buffer& buffer) : Memory(TEMPER_MEMORY_BUFFER, buffer.handle(), buffer.type(), 0) {}
  Memory(Buffer&&) = delete;  // Its views would dangle.

  static Memory from_opencl(_cl_mem* memory, Type type) {
    return {TEMPER_MEMORY_OPENCL, memory, type, 0};
  }
  /// `size` elements follow the pointer.
  static Memory from_cuda(const void* pointer, Type type, int64_t size) {
    return {TEMPER_MEMORY_CUDA, const_cast<void*>(pointer), type, detail::bytes_of(type, size)};
  }
  /// An array on the device of `count` pointers to elements; see batched_by_pointers.
  static Memory from_cuda_pointers(const void* array, Type type, int64_t count) {
    return {TEMPER_MEMORY_CUDA, const_cast<void*>(array), type, detail::bytes_of(Type::i64, count)};
  }

 private:
  friend View strided(Memory memory, int64_t rows, int64_t cols, int64_t row_stride,
                      int64_t col_stride, int64_t offset);

  Memory(temper_memory_kind kind, void* handle, Type type, int64_t bytes) {
    view_.memory_kind = kind;
    view_.memory = handle;
    view_.type = static_cast<temper_type>(type);
    view_.memory_bytes = bytes;
  }

  View view_ = detail::blank<View>();
};

/// Element (i, j) is at offset + i * row_stride + j * col_stride.
inline View strided(Memory memory, int64_t rows, int64_t cols, int64_t row_stride,
                    int64_t col_stride, int64_t offset = 0) {
  View view = memory.view_;
  view.rows = rows;
  view.cols = cols;
  view.row_stride = row_stride;
  view.col_stride = col_stride;
  view.offset = offset;
  return view;
}

namespace detail {

inline int64_t leading_dimension(int64_t given, int64_t least) {
  if (given >= least) return given;
  throw Error(TEMPER_INVALID_ARGUMENT, "the leading dimension is " + std::to_string(given) +
                                           "; it must be at least " + std::to_string(least));
}

}  // namespace detail

inline View column_major(Memory memory, int64_t rows, int64_t cols, int64_t leading_dimension,
                         int64_t offset = 0) {
  return strided(memory, rows, cols, 1, detail::leading_dimension(leading_dimension, rows), offset);
}
inline View column_major(Memory memory, int64_t rows, int64_t cols) {
  return strided(memory, rows, cols, 1, rows);
}

inline View row_major(Memory memory, int64_t rows, int64_t cols, int64_t leading_dimension,
                      int64_t offset = 0) {
  return strided(memory, rows, cols, detail::leading_dimension(leading_dimension, cols), 1, offset);
}
inline View row_major(Memory memory, int64_t rows, int64_t cols) {
  return strided(memory, rows, cols, cols, 1);
}

/// The bytes of so many values of a type such as q4_0, which are a whole number of its blocks.
inline int64_t bytes_of_blocks(Type type, int64_t values) {
  constexpr int64_t kBlocks[][2] = {{32, 34}, {32, 18}, {256, 144}, {32, 17}};
  if (type < Type::q8_0 || type > Type::mxfp4)
    throw Error(TEMPER_INVALID_ARGUMENT, "the type must be q8_0, q4_0, q4_k or mxfp4");
  const auto [block, bytes] = kBlocks[static_cast<int>(type) - TEMPER_Q8_0];
  if (values >= 0 && values % block == 0 && values / block <= INT64_MAX / bytes)
    return values / block * bytes;
  throw Error(TEMPER_INVALID_ARGUMENT, "a row has " + std::to_string(values) +
                                           " values, which is no whole number of blocks of " +
                                           std::to_string(block));
}

/// Rows of ggml's blocks, one after another as in a GGUF file. The memory may have any type.
inline View quantized(Memory memory, Type type, int64_t rows, int64_t cols,
                      int64_t byte_offset = 0) {
  View view = strided(memory, rows, cols, bytes_of_blocks(type, cols), 1, byte_offset);
  view.type = static_cast<temper_type>(type);
  return view;
}

inline View transposed(View view) {
  std::swap(view.rows, view.cols);
  std::swap(view.row_stride, view.col_stride);
  std::swap(view.sub_diagonals, view.super_diagonals);
  if (view.triangle != TEMPER_NO_TRIANGLE) {
    view.triangle = view.triangle == TEMPER_LOWER ? TEMPER_UPPER : TEMPER_LOWER;
  }
  if (view.storage == TEMPER_PACKED_BY_COLUMNS) {
    view.storage = TEMPER_PACKED_BY_ROWS;
  } else if (view.storage == TEMPER_PACKED_BY_ROWS) {
    view.storage = TEMPER_PACKED_BY_COLUMNS;
  }
  return view;
}

inline View conjugated(View view) {
  view.conjugated = view.conjugated == 0 ? 1 : 0;
  return view;
}

inline View conjugate_transposed(const View& view) { return conjugated(transposed(view)); }

/// `count` matrices like this one, each `stride` elements after the one before.
inline View batched(View view, int64_t count, int64_t stride) {
  view.batch_kind = TEMPER_BATCH_STRIDED;
  view.batch = count;
  view.batch_stride = stride;
  return view;
}

/// A matrix like this one at each of the offsets from it. The view does not copy them.
inline View batched(View view, std::span<const int64_t> offsets) {
  view.batch_kind = TEMPER_BATCH_OFFSETS;
  view.batch = std::ssize(offsets);
  view.batch_offsets = offsets.data();
  return view;
}

/// A matrix like this one at each of `count` CUDA pointers, which the view's memory holds. All are
/// multiples of `alignment` bytes; 16 is the fastest.
inline View batched_by_pointers(View view, int64_t count, int64_t alignment = 0) {
  view.batch_kind = TEMPER_BATCH_POINTERS;
  view.batch = count;
  view.pointer_alignment = alignment;
  return view;
}

/// As in BLAS, `offset` is the lowest element's, and a negative increment counts from the highest.
inline View vector_of(Memory memory, int64_t size, int64_t increment = 1, int64_t offset = 0) {
  if (increment < 0 && size > 1) {
    if (increment < INT64_MIN / (size - 1) || offset > INT64_MAX + (size - 1) * increment) {
      throw Error(TEMPER_INVALID_ARGUMENT, "the vector's size and increment overflow 64 bits");
    }
    offset -= (size - 1) * increment;
  }
  return strided(memory, size, 1, increment, 0, offset);
}

/// One number, such as the result of dot.
inline View element_of(Memory memory, int64_t offset = 0) {
  return vector_of(memory, 1, 1, offset);
}

/// So many rows and columns of a dense view, from the given element, in each matrix of its batch.
inline View block_of(View view, int64_t row, int64_t col, int64_t rows, int64_t cols) {
  if (view.structure != TEMPER_GENERAL || view.storage != TEMPER_DENSE) {
    throw Error(TEMPER_INVALID_ARGUMENT, "only a dense view without a structure has blocks");
  }
  if (row < 0 || col < 0 || rows < 0 || cols < 0 || view.rows < row || view.cols < col ||
      rows > view.rows - row || cols > view.cols - col) {
    throw Error(TEMPER_INVALID_ARGUMENT, "the block does not lie within the " +
                                             std::to_string(view.rows) + "x" +
                                             std::to_string(view.cols) + " view");
  }
  view.offset += row * view.row_stride + col * view.col_stride;
  view.rows = rows;
  view.cols = cols;
  return view;
}

inline View row_of(const View& view, int64_t row) { return block_of(view, row, 0, 1, view.cols); }
inline View column_of(const View& view, int64_t col) {
  return block_of(view, 0, col, view.rows, 1);
}

/// As a column. Diagonal 0 is the main one, and 1 is above it.
inline View diagonal_of(const View& view, int64_t diagonal = 0) {
  const int64_t row = diagonal < 0 ? -std::max(diagonal, -INT64_MAX) : 0,
                col = diagonal > 0 ? diagonal : 0;
  View column = block_of(view, row, col, 0, 0);
  column.rows = std::min(view.rows - row, view.cols - col);
  column.cols = 1;
  column.row_stride += view.col_stride;
  return column;
}

/// BLAS's banded storage: each column's diagonals lie together, the highest first.
inline View banded_column_major(Memory memory, int64_t rows, int64_t cols, int64_t sub_diagonals,
                                int64_t super_diagonals, int64_t leading_dimension,
                                int64_t offset = 0) {
  if (sub_diagonals < 0 || super_diagonals < 0 || sub_diagonals >= INT64_MAX - super_diagonals ||
      offset > INT64_MAX - super_diagonals) {
    throw Error(TEMPER_INVALID_ARGUMENT, "a count of diagonals is negative, or overflows 64 bits");
  }
  const int64_t diagonals = sub_diagonals + super_diagonals + 1;
  View view =
      strided(memory, rows, cols, 1, detail::leading_dimension(leading_dimension, diagonals) - 1,
              offset + super_diagonals);
  view.storage = TEMPER_BANDED;
  view.sub_diagonals = sub_diagonals;
  view.super_diagonals = super_diagonals;
  return view;
}
inline View banded_row_major(Memory memory, int64_t rows, int64_t cols, int64_t sub_diagonals,
                             int64_t super_diagonals, int64_t leading_dimension,
                             int64_t offset = 0) {
  return transposed(banded_column_major(memory, cols, rows, super_diagonals, sub_diagonals,
                                        leading_dimension, offset));
}

/// BLAS's packed storage. Give the view a structure, which says what triangle it holds.
inline View packed_column_major(Memory memory, int64_t order, int64_t offset = 0) {
  View view = strided(memory, order, order, 0, 0, offset);
  view.storage = TEMPER_PACKED_BY_COLUMNS;
  return view;
}
inline View packed_row_major(Memory memory, int64_t order, int64_t offset = 0) {
  return transposed(packed_column_major(memory, order, offset));
}

namespace detail {

inline View structured(View view, temper_structure structure, temper_triangle triangle) {
  view.structure = structure;
  view.triangle = triangle;
  return view;
}

}  // namespace detail

// Only the triangle that these name is read or written.
inline View lower_triangular(const View& view) {
  return detail::structured(view, TEMPER_TRIANGULAR, TEMPER_LOWER);
}
inline View upper_triangular(const View& view) {
  return detail::structured(view, TEMPER_TRIANGULAR, TEMPER_UPPER);
}
inline View lower_symmetric(const View& view) {
  return detail::structured(view, TEMPER_SYMMETRIC, TEMPER_LOWER);
}
inline View upper_symmetric(const View& view) {
  return detail::structured(view, TEMPER_SYMMETRIC, TEMPER_UPPER);
}
inline View lower_hermitian(const View& view) {
  return detail::structured(view, TEMPER_HERMITIAN, TEMPER_LOWER);
}
inline View upper_hermitian(const View& view) {
  return detail::structured(view, TEMPER_HERMITIAN, TEMPER_UPPER);
}

/// For a triangular view: its diagonal is not used, and stands for ones.
inline View unit_diagonal(View view) {
  view.unit_diagonal = 1;
  return view;
}

}  // namespace temper
