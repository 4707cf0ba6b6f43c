#pragma once

#include <temper/temper.hpp>

#include <algorithm>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "compat/common/arguments.hpp"

namespace temper::system_blas {

using Number = std::complex<double>;

using compat::is_complex;
using compat::is_double;
using compat::real_of;
using compat::with_structure;

constexpr int64_t size_of(Type type) {
  return type == Type::f32 || type == Type::i32 ? 4 : (type == Type::c64 ? 16 : 8);
}

constexpr int64_t ceil_div(int64_t value, int64_t divisor) {
  return (value + divisor - 1) / divisor;
}
constexpr int64_t round_up(int64_t value, int64_t step) { return ceil_div(value, step) * step; }

/// Numbers are a vector whose length the routine fixes, such as a result.
enum class Form : uint8_t { numbers, vector, matrix };

enum class Storage : uint8_t { dense, banded, packed };

/// What a call does with an operand, which says which way it must be copied.
enum class Access : uint8_t { read, update, write, none };

/// A matrix or a vector in the caller's memory. It is stored as lines: columns, or else rows.
struct Operand {
  std::byte* data;
  int64_t rows;
  int64_t cols = 1;
  int64_t step = 1;  ///< In elements, from one to the next within a line.
  int64_t lead = 0;  ///< From one line to the next.
  int32_t sub_diagonals = 0;
  int32_t super_diagonals = 0;
  Type type;
  temper_structure structure = TEMPER_GENERAL;
  temper_triangle triangle = TEMPER_NO_TRIANGLE;
  Form form = Form::matrix;
  Storage storage = Storage::dense;
  Access access = Access::read;
  bool by_rows = false;
  bool conjugated = false;
  bool unit_diagonal = false;
};

inline Operand transposed(Operand operand) {
  std::swap(operand.rows, operand.cols);
  std::swap(operand.sub_diagonals, operand.super_diagonals);
  operand.by_rows = !operand.by_rows;
  if (operand.triangle != TEMPER_NO_TRIANGLE) {
    operand.triangle = operand.triangle == TEMPER_LOWER ? TEMPER_UPPER : TEMPER_LOWER;
  }
  return operand;
}

inline Operand conjugated(Operand operand) {
  operand.conjugated = !operand.conjugated && is_complex(operand.type);
  return operand;
}

/// The part of a general dense operand that starts at (row, col), as far as the operand reaches.
inline Operand block_of(Operand operand, int64_t row, int64_t col, int64_t rows, int64_t cols) {
  const auto [along, line] = operand.by_rows ? std::pair{col, row} : std::pair{row, col};
  operand.data += (along * operand.step + line * operand.lead) * size_of(operand.type);
  operand.rows = std::min(rows, operand.rows - row);
  operand.cols = std::min(cols, operand.cols - col);
  return operand;
}

// An operand is only read, unless one of these says otherwise.

inline Operand with_access(Operand operand, Access access) {
  operand.access = access;
  return operand;
}

inline Operand updated(const Operand& operand) { return with_access(operand, Access::update); }
inline Operand written(const Operand& operand) { return with_access(operand, Access::write); }

/// An input that is multiplied by alpha.
inline Operand factor(Number alpha, const Operand& operand) {
  return with_access(operand, alpha == 0.0 ? Access::none : Access::read);
}

/// An output whose old value is multiplied by beta.
inline Operand scaled(Number beta, const Operand& operand) {
  return beta == 0.0 ? written(operand) : updated(operand);
}

}  // namespace temper::system_blas
