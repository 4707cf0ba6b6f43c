#pragma once

#include <cstddef>
#include <cstdint>

#include "core/dtype.hpp"
#include "core/view.hpp"

namespace temper::impl {

enum class Operation : uint8_t {
  matmul,  ///< c = alpha * a * b + beta * c.
};

/// A View without its address.
struct Operand : Layout {
  /// In bytes, a power of two: divides the address at which each matrix of the batch starts.
  int64_t alignment = kMaxAlignment;

  bool operator==(const Operand&) const = default;
};

/// Where a kernel finds alpha or beta.
enum class ScalarSource : uint8_t { argument, memory };

/// All that decides how a call runs. Addresses and scalar values come separately, as Bindings.
///
/// The operands have the same batch, and c is the one written. Routines arrange that c's rows lie
/// at least as close together as its columns.
struct Problem {
  Operation operation = Operation::matmul;
  MathMode mode = MathMode::standard;
  Operand a;
  Operand b;
  Operand c;
  ScalarSource alpha = ScalarSource::argument;
  ScalarSource beta = ScalarSource::argument;
  bool batch_by_offsets = false;  ///< A table gives each matrix's offset; batch strides are 0.

  int64_t m() const { return c.rows; }
  int64_t n() const { return c.cols; }
  int64_t k() const { return a.cols; }
  int64_t batch() const { return c.batch; }

  bool operator==(const Problem&) const = default;
};

struct ProblemHash {
  size_t operator()(const Problem& problem) const;
};

/// Whether a matrix is read as stored by columns (N), transposed (T), or conjugated too (C).
enum class Transpose : char { none = 'N', transpose = 'T', conjugate = 'C' };

Transpose parse_transpose(std::string_view letter);
Transpose transpose_of(const Layout& layout);

/// A product in BLAS's terms, with column-major operands and tight leading dimensions.
struct MatMulShape {
  int64_t m = 0;
  int64_t n = 0;
  int64_t k = 0;
  int64_t batch = 1;
  DType type = DType::f32;
  DType out_type = DType::f32;
  MathMode mode = MathMode::standard;
  Transpose trans_a = Transpose::none;
  Transpose trans_b = Transpose::none;
};

/// The problem that a call of this shape becomes. Rejects negative sizes and ones that overflow.
Problem problem_of(const MatMulShape& shape);

/// The tight shape closest to a problem.
MatMulShape shape_of(const Problem& problem);

/// The widest access, in bytes, that is aligned and stays inside the operand all along its
/// contiguous dimension. One element if it has no such dimension.
int64_t access_bytes(const Operand& operand);

/// Real floating-point operations, with a multiply-add counted as two.
double flops_of(const Problem& problem);

/// Gives strides that no element depends on a fixed value, so that equal problems compare equal.
void normalize_strides(Layout& layout);

}  // namespace temper::impl
