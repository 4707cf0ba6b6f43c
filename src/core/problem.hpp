#pragma once

#include <cstddef>
#include <cstdint>

#include "core/dtype.hpp"
#include "core/view.hpp"
#include "core/window.hpp"

namespace temper::impl {

/// What a call computes. The operands' layouts tell apart BLAS's variants: hpmv is a symv.
enum class Operation : uint8_t {
  // c = alpha * a * b + beta * c.
  gemm,
  gemv,
  symm,
  symv,
  gemmt,
  syrk,   ///< b is a, mirrored.
  syr2k,  ///< Adds the product's mirror image too.
  trmv,   ///< b is c.
  // c = alpha * a * c, or alpha * inverse(a) * c.
  trmm,
  trsm,
  trsv,
  // c += alpha * a * b, for a column a and a row b.
  ger,
  syr,   ///< b is a, mirrored.
  syr2,  ///< Adds the product's mirror image too.
  // Element by element, c = alpha * a + beta * c.
  copy,
  omatcopy,
  scal,  ///< a is c, and is read even if alpha is zero.
  axpy,
  hadamard,  ///< With a * b in the place of a.
  // These change both a and c.
  swap,
  rot,   ///< Alpha is the cosine, and beta the sine.
  rotm,  ///< b holds the parameters.
  // c is one number, from the vector a.
  dot,     ///< With the vector b.
  sdsdot,  ///< The same plus alpha, summed in f64.
  nrm2,
  asum,
  sum,
  iamax,
  iamin,
  imax,
  imin,
  // Between an image and its patches; see Window.
  im2col,
  col2im,    ///< Adds to c.
  convgemm,  ///< c = patches(a) * b.
  // On single numbers, which take the places of alpha and beta too.
  rotg,   ///< a, c, alpha and beta are BLAS's a, b, c and s.
  rotmg,  ///< a, c, alpha, beta and b are BLAS's d1, d2, x1, y1 and param.
};

constexpr bool is_among(Operation operation, Operation first, Operation last) {
  return operation >= first && operation <= last;
}
constexpr bool is_product(Operation o) { return is_among(o, Operation::gemm, Operation::trmv); }
constexpr bool is_in_place(Operation o) { return is_among(o, Operation::trmm, Operation::trsv); }
constexpr bool is_rank_update(Operation o) { return is_among(o, Operation::ger, Operation::syr2); }
constexpr bool is_pointwise(Operation o) { return is_among(o, Operation::copy, Operation::rotm); }
constexpr bool is_reduction(Operation o) { return is_among(o, Operation::dot, Operation::imin); }
constexpr bool finds_index(Operation o) { return is_among(o, Operation::iamax, Operation::imin); }
constexpr bool is_givens(Operation o) { return is_among(o, Operation::rotg, Operation::rotmg); }
constexpr bool takes_window(Operation o) {
  return is_among(o, Operation::im2col, Operation::convgemm);
}
constexpr bool is_matvec(Operation o) {
  return o == Operation::gemv || o == Operation::symv || o == Operation::trmv;
}
constexpr bool is_level_1(Operation o) {
  return (is_pointwise(o) && o != Operation::omatcopy) || is_reduction(o) || is_givens(o);
}
constexpr bool is_level_3(Operation o) {
  return (is_among(o, Operation::gemm, Operation::trsm) && !is_matvec(o)) ||
         o == Operation::convgemm;
}

/// Only products of f32 matrices may give up precision.
constexpr bool takes_math_mode(Operation o, DType type) {
  return type == DType::f32 && is_level_3(o);
}

/// A View without its address.
struct Operand : Layout {
  /// In bytes, a power of two: divides the address at which each matrix of the batch starts.
  int64_t alignment = kMaxAlignment;

  bool operator==(const Operand&) const = default;
};

/// Where a kernel finds alpha or beta.
enum class ScalarSource : uint8_t { argument, memory, real_in_memory, conjugate_in_memory };

/// All that decides how a call runs. Addresses and scalar values come separately, as Bindings.
///
/// The operands have the same batch, and c is the one written; one that is not used is empty.
/// Where they can, routines arrange that c's rows lie at least as close together as its columns.
struct Problem {
  Operation operation = Operation::gemm;
  MathMode mode = MathMode::standard;
  Operand a;
  Operand b;
  Operand c;
  ScalarSource alpha = ScalarSource::argument;
  ScalarSource beta = ScalarSource::argument;
  bool batch_by_offsets = false;  ///< A table gives each matrix's offset; batch strides are 0.
  bool shares_scratch = false;    ///< An operand lies in the upper half of the scratch memory.
  int64_t first_row = 0;          ///< Where omatcopy or im2col makes only some rows of its result.
  Window window;

  int64_t m() const { return c.rows; }
  int64_t n() const { return c.cols; }
  int64_t k() const { return a.cols; }
  int64_t batch() const { return c.batch; }

  /// One product of general dense inputs, of which c may keep only a triangle.
  bool is_plain_product() const {
    return is_among(operation, Operation::gemm, Operation::syrk) && a.is_plain() && b.is_plain();
  }

  bool operator==(const Problem&) const = default;
};

struct ProblemHash {
  size_t operator()(const Problem& problem) const;
};

/// Whether a matrix is read as stored by columns (N), transposed (T), or conjugated too (C).
enum class Transpose : char { none = 'N', transpose = 'T', conjugate = 'C' };

Transpose parse_transpose(std::string_view letter);
Transpose transpose_of(const Layout& layout);
inline bool is_by_columns(const Layout& layout) { return transpose_of(layout) == Transpose::none; }

/// The widest access, in bytes, that is aligned and stays inside the operand all along its
/// contiguous dimension. One element if it has no such dimension.
int64_t access_bytes(const Operand& operand);

/// Of the whole batch.
double stored_elements(const Layout& layout);

/// Real floating-point operations, with a multiply-add counted as two.
double flops_of(const Problem& problem);

/// What must be read plus what must be written.
double bytes_of(const Problem& problem);

/// Gives strides that no element depends on a fixed value, so that equal problems compare equal.
void normalize_strides(Layout& layout);

}  // namespace temper::impl
