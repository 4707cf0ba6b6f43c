#pragma once

#include "compat/clblast/refusal.hpp"
#include "compat/clblast/types.hpp"

// From CLBlast's arguments to views, with CLBlast's checks in CLBlast's order.
namespace temper::clblast_face {

using clblast::Diagonal;
using clblast::Layout;
using clblast::Side;
using clblast::Transpose;
using clblast::Triangle;

/// The codes by which faults in one operand are reported.
struct Codes {
  StatusCode invalid_buffer;
  StatusCode buffer_too_small;
  StatusCode invalid_step = StatusCode::kInvalidValue;
};

inline constexpr Codes kA = {StatusCode::kInvalidMatrixA, StatusCode::kInsufficientMemoryA,
                             StatusCode::kInvalidLeadDimA};
inline constexpr Codes kB = {StatusCode::kInvalidMatrixB, StatusCode::kInsufficientMemoryB,
                             StatusCode::kInvalidLeadDimB};
inline constexpr Codes kC = {StatusCode::kInvalidMatrixC, StatusCode::kInsufficientMemoryC,
                             StatusCode::kInvalidLeadDimC};
inline constexpr Codes kX = {StatusCode::kInvalidVectorX, StatusCode::kInsufficientMemoryX,
                             StatusCode::kInvalidIncrementX};
inline constexpr Codes kY = {StatusCode::kInvalidVectorY, StatusCode::kInsufficientMemoryY,
                             StatusCode::kInvalidIncrementY};
inline constexpr Codes kZ = {StatusCode::kInvalidVectorZ, StatusCode::kInsufficientMemoryZ,
                             StatusCode::kInvalidIncrementZ};
inline constexpr Codes kScalar = {StatusCode::kInvalidVectorScalar,
                                  StatusCode::kInsufficientMemoryScalar};

/// Where an operand lies.
struct Place {
  cl_mem buffer;
  size_t offset;
  size_t step = 1;  ///< The increment or the leading dimension.
};

/// Where a batch of operands lies: at listed offsets, or else a stride apart.
struct Places {
  Place first;
  size_t count;
  size_t stride = 0;
  const size_t* offsets = nullptr;

  /// Of the operand that reaches furthest into the buffer.
  Place last() const;

  /// The batch, from the view of the last operand.
  View spread(View last) const;
};

/// Refuses an array that is null.
Places listed(cl_mem buffer, const size_t* offsets, size_t step, size_t count);

/// Makes views of one element type. Nothing is asked of an empty operand, not even a buffer.
class Operands {
 public:
  explicit Operands(Type type) : type_(type) {}

  Type type() const { return type_; }

  View vector(const Codes& codes, size_t size, const Place& place) const;
  std::pair<View, View> vectors(size_t x_size, const Place& x, size_t y_size, const Place& y) const;

  /// A result or a rotation's parameters.
  View numbers(size_t count, cl_mem buffer, size_t offset) const;

  /// Rows and columns are counted after the transpose.
  View matrix(const Codes& codes, Layout layout, size_t rows, size_t cols, const Place& place,
              Transpose transpose = Transpose::kNo) const;

  // Only A is ever banded or packed.
  View band(Layout layout, size_t rows, size_t cols, size_t below, size_t above,
            const Place& place) const;
  View half_band(Layout layout, Triangle triangle, size_t order, size_t diagonals,
                 const Place& place) const;
  View packed(Layout layout, size_t order, const Place& place) const;

 private:
  /// `lines` runs of `length` elements, a step apart, as the columns of a view.
  View columns(const Codes& codes, size_t length, size_t lines, const Place& place) const;

  Type type_;
};

// Each of these refuses a value that is not of its enumeration.
View transposed_by(Transpose transpose, const View& view);
View symmetric(Triangle triangle, const View& view);
View hermitian(Triangle triangle, const View& view);
View triangular(Triangle triangle, Transpose transpose, Diagonal diagonal, const View& view);
bool is_left(Side side);
View seen_from(Side side, const View& view);

/// A product that stops at the largest size_t, which no buffer holds.
size_t capped_product(size_t x, size_t y);

}  // namespace temper::clblast_face
