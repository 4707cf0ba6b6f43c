// From BLAS's options to views, for every face. `Matrix` is a View, or a type with the same members
// and its own `transposed` and `conjugated`.
#pragma once

#include <temper/temper.hpp>

namespace temper::compat {

struct Transpose {
  template <typename Matrix>
  Matrix operator()(const Matrix& matrix) const {
    const Matrix turned = transposes ? transposed(matrix) : matrix;
    return conjugates ? conjugated(turned) : turned;
  }

  bool transposes = false;
  bool conjugates = false;
};

using Triangle = temper_triangle;
enum class Diagonal { stored, unit };
enum class Side { left, right };

constexpr bool is_complex(Type type) { return type == Type::c32 || type == Type::c64; }
constexpr bool is_double(Type type) { return type == Type::f64 || type == Type::c64; }
constexpr Type real_of(Type type) { return is_double(type) ? Type::f64 : Type::f32; }

/// BLAS gives a matrix's extents as they are after `op`. `stored` gets them as they are before.
template <typename Size, typename Stored>
auto matrix_after(Transpose op, Size rows, Size cols, const Stored& stored) {
  return op(op.transposes ? stored(cols, rows) : stored(rows, cols));
}

template <typename Matrix>
Matrix with_structure(Matrix matrix, temper_structure structure, Triangle triangle) {
  matrix.structure = structure;
  matrix.triangle = triangle;
  return matrix;
}

template <typename Matrix>
Matrix hermitian(const Matrix& matrix, Triangle triangle) {
  return with_structure(matrix, TEMPER_HERMITIAN, triangle);
}

template <typename Matrix>
Matrix triangular(Matrix matrix, Triangle triangle, Diagonal diagonal) {
  matrix.unit_diagonal = diagonal == Diagonal::unit;
  return with_structure(matrix, TEMPER_TRIANGULAR, triangle);
}

/// A product with its square factor on the right is the transpose of one with it on the left.
template <typename Matrix>
Matrix seen_from(Side side, const Matrix& matrix) {
  return side == Side::left ? matrix : transposed(matrix);
}

/// A complex rank-k update admits only the transposition that mirrors its result.
constexpr bool mirrors(Transpose op, temper_structure structure, Type type) {
  return !is_complex(type) || op.conjugates == (op.transposes && structure == TEMPER_HERMITIAN);
}

/// The parts of a complex vector without gaps. A real factor then multiplies each alone, and an
/// infinite part leaves the other one finite.
inline View parts_of(View vector) {
  const auto type = static_cast<Type>(vector.type);
  if (!is_complex(type)) return vector;
  vector.type = static_cast<temper_type>(real_of(type));
  vector.rows *= 2;
  vector.offset *= 2;
  return vector;
}

}  // namespace temper::compat
