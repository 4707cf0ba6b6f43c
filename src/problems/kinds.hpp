#pragma once

#include <cstdint>

#include "core/inline_vector.hpp"
#include "problems/formula.hpp"
#include "problems/window.hpp"

// The kinds of problem. Each says what is computed, on operands that it names by their slots.
namespace temper::impl {

inline constexpr int64_t kScaleBlock = 128;

/// c = epilogue(a * b). If c keeps one triangle, only that is computed.
struct MatMul {
  Slot a, b, c;
  Formula epilogue;
  /// b is one column by its nature. Then a may have any structure and storage, and b may be c.
  bool by_vector = false;
  bool adds_mirror_image = false;  ///< Of the product, to it.
  /// In f32, for a quantised product. Along each side of its factor, such a matrix has one scale,
  /// or one for each kScaleBlock elements; or, but not along k, one for each element.
  Slot a_scales = kNoSlot, b_scales = kNoSlot;

  bool operator==(const MatMul&) const = default;
};

/// x = scale * inverse(a) * x, or scale * a * x, for a triangular a.
struct Solve {
  Slot a, x;
  bool inverts;
  Formula scale;  ///< Of scalars. Without one, it is 1.

  bool operator==(const Solve&) const = default;
};

inline constexpr size_t kMostOutputs = 4;
inline constexpr size_t kMostPasses = 4;

/// Each element of each output is a formula of the operands' elements in its place. An operand with
/// one row or column repeats.
struct Map {
  struct Output {
    Slot slot;
    Formula formula;

    bool operator==(const Output&) const = default;
  };

  InlineVector<Output, kMostOutputs> outputs;  ///< The first gives the problem its shape.
  int64_t first_row = 0;  ///< The output holds a mirrored input's rows from this one.

  bool operator==(const Map&) const = default;
};

/// Mirrors kernels/reduce/reduce.cl.
enum class Fold : uint8_t {
  sum,
  norm,              ///< The root of the sum of squares.
  index_of_maximum,  ///< The first, by real parts. A NaN is passed over unless it comes first.
};

/// result = epilogue(the fold of each element's term), over vectors.
struct Reduce {
  Formula term;
  Fold fold;
  Slot result;
  Formula epilogue;

  bool operator==(const Reduce&) const = default;
};

/// Passes over each line, which is a column, and then outputs as a Map has them. A term or an
/// output may use the folds of earlier passes. An output with one row has an element for each line.
struct LineFolds {
  /// Mirrors kernels/reduce/line_fold.h. As in NumPy, a NaN is the extreme, and the first one wins.
  enum class Fold : uint8_t { sum, maximum, minimum, index_of_maximum, index_of_minimum };

  struct Pass {
    Formula term;
    Fold fold;

    bool finds_index() const { return fold >= Fold::index_of_maximum; }
    bool operator==(const Pass&) const = default;
  };

  InlineVector<Pass, kMostPasses> passes;
  InlineVector<Map::Output, kMostOutputs> outputs;
  int64_t length = 0;  ///< Of a line.

  /// An index can only be an output as it is, of the type i64.
  bool is_index(Formula output) const {
    return output->op == Formula::Op::folded && passes[output->slot].finds_index();
  }
  bool operator==(const LineFolds&) const = default;
};

/// Between an image and its patches; see Window.
struct Patches {
  enum class Motion : uint8_t {
    gather,    ///< `to` becomes the patches of the image `from`.
    scatter,   ///< The patches `from` are added to the image `to`.
    multiply,  ///< `to` becomes the patches of `from`, times the kernels.
  };

  Motion motion;
  Slot from, to, kernels;
  Window window;
  int64_t first_row = 0;  ///< Of the patches, where `to` holds only some of them.

  bool operator==(const Patches&) const = default;
};

/// Constructs a plane rotation, from operands in the order of kernels/map/givens.cl.
struct Givens {
  bool is_modified;  ///< The form without square roots.

  bool operator==(const Givens&) const = default;
};

/// Factors a matrix as LAPACK does, or uses the factors. Pivots and `info` count from 1.
struct Factorization {
  enum class Method : uint8_t { lu, cholesky, qr };
  /// Kernels do the first three, and the others are made of steps.
  enum class Job : uint8_t {
    factor_panel,  ///< Of few columns. Cholesky's has its square on top, and keeps the lower part.
    interchange,   ///< The rows of b, as the pivots say.
    unpack,        ///< a's reflectors into b, in full, with the inverse of each tau.
    factor,
    solve,  ///< For b, in place.
    factor_and_solve,
    form_q,  ///< In place of a.
    apply_q  ///< To b, from the left.
  };

  Method method;
  Job job;
  Slot a = kNoSlot, pivots = kNoSlot, tau = kNoSlot, b = kNoSlot, info = kNoSlot;
  Slot inverses = kNoSlot;
  bool adjoint = false;  ///< It uses the conjugate transpose of the matrix, or of Q or P.
  /// The row of the whole matrix at which the operands begin. Unless it is 0, `info` is only set
  /// if it is still 0.
  int64_t first = 0;

  bool factors() const {
    return job == Job::factor_panel || job == Job::factor || job == Job::factor_and_solve;
  }
  bool operator==(const Factorization&) const = default;
};

}  // namespace temper::impl
