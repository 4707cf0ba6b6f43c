#include "core/shape.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/error.hpp"

namespace temper::impl {
namespace {

/// Images are swept by a kernel of this many taps a side, padded so as to keep their size.
constexpr int64_t kKernelSide = 3;

int64_t checked_product(std::initializer_list<int64_t> extents) {
  int64_t product = 1;
  int64_t bound = 1;
  for (const int64_t extent : extents) {
    if (extent < 0) reject("a size is {}; sizes cannot be negative", extent);
    if (__builtin_mul_overflow(bound, std::max<int64_t>(extent, 1), &bound)) {
      reject("the product of the sizes overflows 64 bits");
    }
    product *= extent;
  }
  return product;
}

/// Makes the tight operands of one call.
struct Operands {
  const Routine& routine;
  const Shape& shape;
  int64_t batch = routine.takes('*') ? shape.batch : 1;
  Structure structure = routine.structure == Structure::hermitian && !is_complex(shape.type)
                            ? Structure::symmetric
                            : routine.structure;

  /// Rows and columns are counted after any transposition.
  Operand general(int64_t rows, int64_t cols, Transpose transpose = Transpose::none) const {
    const bool by_columns = transpose == Transpose::none;
    checked_product({rows, cols, batch, size_of(shape.type), size_of(shape.out_type)});
    return finished({.rows = by_columns ? rows : cols,
                     .cols = by_columns ? cols : rows,
                     .col_stride = by_columns ? rows : cols,
                     .batch_stride = rows * cols},
                    transpose);
  }

  /// With the routine's structure and storage. Rows and columns are counted as stored.
  Operand matrix(int64_t rows, int64_t cols, Transpose transpose = Transpose::none) const {
    Layout layout = {.rows = rows, .cols = cols, .col_stride = rows, .structure = structure};
    if (structure != Structure::general) layout.above = 0;
    if (routine.storage == Storage::packed) pack_by_columns(layout);
    if (routine.storage == Storage::banded) {
      checked_product({shape.k, cols, 4 * kMaxAlignment});
      layout.below = shape.k;
      layout.above = std::min(layout.above, shape.k);
      layout.col_stride = layout.below + layout.above;
    } else {
      checked_product({rows, cols, size_of(shape.type)});
    }
    Operand operand = finished(layout, transpose);
    if (routine.storage == Storage::banded) operand.alignment = size_of(shape.type);
    return operand;
  }

  Operand finished(Layout layout, Transpose transpose) const {
    layout.batch = batch;
    layout.type = shape.type;
    layout.conjugated = transpose == Transpose::conjugate && is_complex(shape.type);
    Operand operand = {transpose == Transpose::none ? layout : transposed(layout)};
    normalize_strides(operand);
    operand.alignment =
        power_of_two_factor(operand.batch_stride * size_of(shape.type), kMaxAlignment);
    return operand;
  }

  Operand vector(int64_t size) const { return general(size, 1); }
  Operand none() const { return general(0, 0); }
};

void lay_out_images(const Operands& make, Problem& problem) {
  const Shape& shape = make.shape;
  const int64_t pixels = checked_product({shape.m, shape.n});
  const int64_t depth = checked_product({shape.k, kKernelSide, kKernelSide});
  problem.window = {{shape.m, kKernelSide, kKernelSide / 2},
                    {shape.n, kKernelSide, kKernelSide / 2}};
  problem.a = problem.c = make.general(pixels, shape.k);
  if (problem.operation == Operation::convgemm) {
    problem.b = make.general(depth, shape.k);
    problem.b.batch_stride = 0;
  } else {
    (problem.operation == Operation::im2col ? problem.c : problem.a) = make.general(pixels, depth);
  }
}

void lay_out(const Operands& make, Problem& problem) {
  using enum Operation;
  const Shape& shape = make.shape;
  const int64_t m = shape.m, n = shape.n, k = shape.k;
  const Transpose trans_a = make.routine.takes('a') ? shape.trans_a : Transpose::none;
  auto [a, b, c] = std::tie(problem.a, problem.b, problem.c);
  a = b = make.none();
  switch (problem.operation) {
    case gemm:
    case gemmt:
      c = problem.operation == gemm ? make.general(m, n) : make.matrix(n, n);
      a = make.general(c.rows, k, trans_a);
      b = make.general(k, n, shape.trans_b);
      return;
    case syrk:
    case syr2k: {
      const bool hermitian = make.structure == Structure::hermitian;
      const Transpose turn = hermitian ? Transpose::conjugate : Transpose::transpose;
      a = make.general(n, k, trans_a == Transpose::none ? trans_a : turn);
      b = mirrored(a, make.structure);
      c = make.matrix(n, n);
      return;
    }
    case symm: b = make.general(m, n); [[fallthrough]];
    case trmm:
    case trsm:
      a = make.matrix(m, m, trans_a);
      c = make.general(m, n, problem.operation == symm ? Transpose::none : shape.trans_b);
      c.conjugated = false;
      return;
    case gemv:
    case symv:
    case trmv:
    case trsv:
      a = make.matrix(problem.operation == gemv ? m : n, n, trans_a);
      if (problem.operation != trsv) b = make.vector(a.cols);
      c = make.vector(a.rows);
      return;
    case ger:
    case syr:
    case syr2:
      c = problem.operation == ger ? make.general(m, n) : make.matrix(n, n);
      a = make.vector(c.rows);
      b = mirrored(make.vector(n), make.structure);
      return;
    case omatcopy:
      a = make.matrix(m, n, trans_a);
      c = make.general(a.rows, a.cols);
      return;
    case im2col:
    case col2im:
    case convgemm: return lay_out_images(make, problem);
    case rotg:
    case rotmg:
      a = c = make.vector(1);
      if (problem.operation == rotmg) b = make.vector(5);
      problem.alpha = problem.beta = ScalarSource::memory;
      if (is_complex(shape.type)) problem.alpha = ScalarSource::real_in_memory;
      return;
    case rotm: b = make.vector(5); break;
    case hadamard:
    case dot:
    case sdsdot: b = make.vector(n); break;
    default: break;
  }
  a = make.vector(n);
  a.conjugated = make.structure == Structure::hermitian;
  c = make.vector(is_reduction(problem.operation) ? 1 : n);
}

}  // namespace

Problem problem_of(const Routine& routine, const Shape& shape) {
  Problem problem = {.operation = routine.operation, .mode = shape.mode};
  lay_out({routine, shape}, problem);
  problem.c.type = shape.out_type;
  problem.c.alignment =
      power_of_two_factor(problem.c.batch_stride * size_of(shape.out_type), kMaxAlignment);
  return problem;
}

Problem problem_of(const Shape& shape) { return problem_of(all_routines().front(), shape); }

Shape shape_of(const Problem& problem) {
  const Routine& routine = routine_of(problem);
  const Operation operation = problem.operation;
  const Layout& a = problem.a;
  Shape shape = {.m = problem.m(),
                 .n = problem.n(),
                 .k = problem.k(),
                 .batch = problem.batch(),
                 .type = a.type,
                 .out_type = problem.c.type,
                 .mode = problem.mode,
                 .trans_a = transpose_of(a),
                 .trans_b = transpose_of(is_in_place(operation) ? problem.c : problem.b)};
  if (operation == Operation::gemv || operation == Operation::omatcopy) {
    shape.n = a.cols;
    if (shape.trans_a != Transpose::none) std::swap(shape.m, shape.n);
  } else if (is_among(operation, Operation::im2col, Operation::convgemm)) {
    shape.m = problem.window.down.extent;
    shape.n = problem.window.across.extent;
    shape.k = (operation == Operation::col2im ? problem.c : a).cols;
  } else if (!routine.takes('m')) {
    shape.n = a.rows;
  }
  if (routine.storage == Storage::banded) shape.k = std::max(a.below, a.above);

  if (!routine.takes('m')) shape.m = 0;
  if (!routine.takes('n')) shape.n = 0;
  if (!routine.takes('k')) shape.k = 0;
  if (!routine.takes('a')) shape.trans_a = Transpose::none;
  if (!routine.takes('b')) shape.trans_b = Transpose::none;
  if (!routine.takes('*')) shape.batch = 1;
  return shape;
}

}  // namespace temper::impl
