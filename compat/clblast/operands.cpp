#include "compat/clblast/operands.hpp"

#include <algorithm>
#include "compat/clblast/opencl.hpp"
#include "compat/common/arguments.hpp"

namespace temper::clblast_face {
namespace {

size_t capped_sum(size_t x, size_t y) { return x > SIZE_MAX - y ? SIZE_MAX : x + y; }

/// Only the size of something that is empty, or that is about to be refused, can be cut short.
int64_t signed_size(size_t size) { return static_cast<int64_t>(std::min<size_t>(size, INT64_MAX)); }

/// For enumerations of two values.
template <typename Enum>
bool is_first_of(Enum value, Enum first, Enum second) {
  require(value == first || value == second, StatusCode::kInvalidValue);
  return value == first;
}

bool is_by_columns(Layout layout) {
  return is_first_of(layout, Layout::kColMajor, Layout::kRowMajor);
}

bool is_lower(Triangle triangle) {
  return is_first_of(triangle, Triangle::kLower, Triangle::kUpper);
}

compat::Triangle translated(Triangle triangle) {
  return is_lower(triangle) ? TEMPER_LOWER : TEMPER_UPPER;
}

compat::Transpose translated(Transpose transpose) {
  if (transpose == Transpose::kNo) return {};
  return {true, !is_first_of(transpose, Transpose::kYes, Transpose::kConjugate)};
}

bool is_empty(const View& view) { return view.rows == 0 || view.cols == 0; }

}  // namespace

size_t capped_product(size_t x, size_t y) {
  if ((x | y) <= UINT32_MAX) return x * y;  // The usual case, without a division.
  return y != 0 && x > SIZE_MAX / y ? SIZE_MAX : x * y;
}

Place Places::last() const {
  const size_t furthest = offsets != nullptr ? *std::max_element(offsets, offsets + count)
                                             : capped_product(count - 1, stride);
  return {first.buffer, capped_sum(first.offset, furthest), first.step};
}

View Places::spread(View last) const {
  if (is_empty(last)) return last;
  last.offset = signed_size(first.offset);
  if (offsets == nullptr)
    return batched(last, signed_size(count), count > 1 ? signed_size(stride) : 0);
  // On macOS these are different types, but only libtemper reads through this pointer.
  static_assert(sizeof(size_t) == sizeof(int64_t));
  return batched(last, {reinterpret_cast<const int64_t*>(offsets), count});
}

Places listed(cl_mem buffer, const size_t* offsets, size_t step, size_t count) {
  require(offsets != nullptr, StatusCode::kInvalidValue);
  return {.first = {buffer, 0, step}, .count = count, .offsets = offsets};
}

View Operands::columns(const Codes& codes, size_t length, size_t lines, const Place& place) const {
  const Memory memory = Memory::from_opencl(place.buffer, type_);
  if (length == 0 || lines == 0)
    return column_major(memory, signed_size(length), signed_size(lines));

  require(place.step >= length, codes.invalid_step);
  size_t bytes = 0;
  const cl_int status =
      opencl().clGetMemObjectInfo(place.buffer, CL_MEM_SIZE, sizeof bytes, &bytes, nullptr);
  require(status != CL_INVALID_MEM_OBJECT, codes.invalid_buffer);
  check(status);
  const size_t end =
      capped_sum(capped_sum(capped_product(lines - 1, place.step), length), place.offset);
  require(capped_product(end, size_of(type_)) <= bytes, codes.buffer_too_small);
  // A step that is never taken may be of any size.
  return column_major(memory, signed_size(length), signed_size(lines),
                      signed_size(lines > 1 ? place.step : length), signed_size(place.offset));
}

View Operands::vector(const Codes& codes, size_t size, const Place& place) const {
  return transposed(columns(codes, 1, size, place));
}

std::pair<View, View> Operands::vectors(size_t x_size, const Place& x, size_t y_size,
                                        const Place& y) const {
  return {vector(kX, x_size, x), vector(kY, y_size, y)};
}

View Operands::numbers(size_t count, cl_mem buffer, size_t offset) const {
  return vector(kScalar, count, {buffer, offset});
}

View Operands::matrix(const Codes& codes, Layout layout, size_t rows, size_t cols,
                      const Place& place, Transpose transpose) const {
  const auto stored = [&](size_t height, size_t width) {
    return is_by_columns(layout) ? columns(codes, height, width, place)
                                 : transposed(columns(codes, width, height, place));
  };
  return compat::matrix_after(translated(transpose), rows, cols, stored);
}

View Operands::band(Layout layout, size_t rows, size_t cols, size_t below, size_t above,
                    const Place& place) const {
  if (rows == 0 || cols == 0) return matrix(kA, layout, rows, cols, place);
  if (!is_by_columns(layout))
    return transposed(band(Layout::kColMajor, cols, rows, above, below, place));
  const View stored = columns(kA, capped_sum(capped_sum(below, above), 1), cols, place);
  return banded_column_major(Memory::from_opencl(place.buffer, type_), signed_size(rows),
                             stored.cols, signed_size(below), signed_size(above), stored.col_stride,
                             stored.offset);
}

View Operands::half_band(Layout layout, Triangle triangle, size_t order, size_t diagonals,
                         const Place& place) const {
  const size_t below = is_lower(triangle) ? diagonals : 0;
  return band(layout, order, order, below, diagonals - below, place);
}

View Operands::packed(Layout layout, size_t order, const Place& place) const {
  const size_t elements = capped_product(order, capped_sum(order, 1)) / 2;
  const View stored = vector(kA, elements, place);
  const View view = packed_column_major(Memory::from_opencl(place.buffer, type_),
                                        signed_size(order), stored.offset);
  return is_by_columns(layout) ? view : transposed(view);
}

View transposed_by(Transpose transpose, const View& view) { return translated(transpose)(view); }

View symmetric(Triangle triangle, const View& view) {
  return compat::with_structure(view, TEMPER_SYMMETRIC, translated(triangle));
}

View hermitian(Triangle triangle, const View& view) {
  return compat::hermitian(view, translated(triangle));
}

View triangular(Triangle triangle, Transpose transpose, Diagonal diagonal, const View& view) {
  const bool is_unit = is_first_of(diagonal, Diagonal::kUnit, Diagonal::kNonUnit);
  return transposed_by(
      transpose, compat::triangular(view, translated(triangle),
                                    is_unit ? compat::Diagonal::unit : compat::Diagonal::stored));
}

bool is_left(Side side) { return is_first_of(side, Side::kLeft, Side::kRight); }

View seen_from(Side side, const View& view) {
  return compat::seen_from(is_left(side) ? compat::Side::left : compat::Side::right, view);
}

}  // namespace temper::clblast_face
