#include "verify/sums.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "verify/quantized.hpp"

namespace temper::impl {
namespace {

/// Where the host must work out whole columns of the result.
constexpr int64_t kFewColumns = 3;

// The worst-case bound grows as k squared, and at large k would pass almost anything. This one is
// for random data. A product of two inputs has a standard deviation of 1/3, so the j-th partial
// sum is about sqrt(j) / 3.
double error_of_random_product(const Product& product) {
  const DType type = product.a().type;
  const double roundoff = unit_roundoff(product.value_type);
  const double terms = static_cast<double>(product.k()) * (is_complex(type) ? 2 : 1);
  const double largest_sum = 6 * std::sqrt(terms) / 3;

  // Independent roundings of those sums add up to about roundoff * terms / 10.
  double error = 3 * roundoff * (terms + 2);
  if (size_of(type) == 2 || product.mode != MathMode::standard) {
    // Matrix units round a sum toward zero after every eight or more terms, which does not cancel.
    error += roundoff * terms / 8 * largest_sum;
  }
  return product.mode == MathMode::tf32 ? error + 2 * std::ldexp(1, -10) * largest_sum : error;
}

/// Of independent factors. The periods are distinct primes.
Repeating<Bounded> multiply(const Product& product, Inputs& inputs) {
  using Wide = std::complex<long double>;
  const MatMul& slots = product.matmul();
  inputs.draw(slots.a, 31, 1021);
  inputs.draw(slots.b, 1019, 37);
  const Pattern &a = inputs[slots.a].pattern, &b = inputs[slots.b].pattern;
  const long double a_sign = product.a().conjugated ? -1 : 1,
                    b_sign = product.b().conjugated ? -1 : 1;
  const double error = error_of_random_product(product);
  const bool has_imaginary_parts = is_complex(product.a().type);

  std::vector<Wide> folded;
  Repeating<Bounded> sums = inputs.table(a.rows, b.cols);
  sums.fill([&](int64_t row, int64_t col, int64_t matrix) -> Bounded {
    if (row == 0) {
      // First add up the elements of b that meet the same column of a's table.
      folded.assign(a.cols, 0);
      const Number* column = &b.at(0, col, matrix);
      for (int64_t k = 0, in_a = 0, in_b = 0; k < product.k(); ++k) {
        folded[in_a] += Wide(column[in_b].real(), b_sign * column[in_b].imag());
        if (++in_a == a.cols) in_a = 0;
        if (++in_b == b.rows) in_b = 0;
      }
    }
    const Number* x = &a.at(row, 0, matrix);
    long double re = 0, im = 0;
    for (const Wide& y : folded) {
      re += x->real() * y.real();
      if (has_imaginary_parts) {
        re -= a_sign * x->imag() * y.imag();
        im += x->real() * y.imag() + a_sign * x->imag() * y.real();
      }
      x += &y != &folded.back() ? a.rows : 0;
    }
    return {{static_cast<double>(re), static_cast<double>(im)}, error};
  });
  return sums;
}

/// Where a factor or the product has a mirror image, so that rows and columns need one period.
Repeating<Bounded> multiply_with_mirror_images(const Product& product, Inputs& inputs) {
  const MatMul& slots = product.matmul();
  // A term that comes again is rounded the same way again, and the bound takes roundings to be
  // independent. So none comes more than a few times.
  constexpr int64_t kMostRepeats = 8;
  const int64_t period = std::max(kColPeriod, product.k() / kMostRepeats | 1);
  inputs.draw(slots.a, kRowPeriod, period);
  inputs.draw(slots.b, period, kRowPeriod);
  const bool is_hermitian = product.c().structure == Structure::hermitian;
  Repeating<Bounded> sums = inputs.table(kRowPeriod, kRowPeriod);
  sums.fill([&](int64_t i, int64_t j, int64_t matrix) {
    Sum sum;
    for (int64_t k = 0; k < std::min(product.k(), period); ++k) {
      const auto times = static_cast<double>(ceil_div(product.k() - k, period));
      sum.add(inputs.at(slots.a, i, k, matrix) * inputs.at(slots.b, k, j, matrix), times);
      if (!slots.adds_mirror_image) continue;
      const Number mirror = inputs.at(slots.a, j, k, matrix) * inputs.at(slots.b, k, i, matrix);
      sum.add(is_hermitian ? std::conj(mirror) : mirror, times);
    }
    return sum.bounded(product,
                       slots.adds_mirror_image ? std::optional(product.value_type) : std::nullopt);
  });
  return sums;
}

/// The columns in which a row has elements.
std::pair<int64_t, int64_t> span_of(const Layout& a, int64_t row) {
  const int64_t both = a.is_mirrored() ? a.below + a.above : 0;
  return {std::max<int64_t>(row - std::max(a.below, both), 0),
          std::min(row + std::max(a.above, both) + 1, a.cols)};
}

/// A matrix with a structure, or its inverse, times x.
Repeating<Bounded> apply_matrix(Slot matrix_slot, Slot x, bool inverts, Inputs& inputs) {
  const Problem& problem = inputs.problem();
  const Operand& a = problem.operands[matrix_slot];
  inputs.draw(matrix_slot, kRowPeriod, kColPeriod);
  const double diagonal = a.unit_diagonal ? 1 : -1;
  if (a.structure == Structure::triangular) {
    // Close to minus the identity: well conditioned, and so are its powers.
    const auto [first, end] = span_of(a, a.is_lower() ? a.rows - 1 : 0);
    inputs.scale(matrix_slot, 0.5 / static_cast<double>(end - first));
    inputs[matrix_slot].diagonal = diagonal;
  }
  inputs.draw(x, std::max<int64_t>(a.cols, 1), kFewColumns);

  Repeating<Bounded> table = inputs.table(a.rows, kFewColumns);
  std::vector<Sum> sums;
  for (int64_t matrix = 0; matrix < table.batch; ++matrix) {
    sums.assign(a.rows * table.cols, {});
    for (int64_t turn = 0; turn < a.rows; ++turn) {
      const int64_t i = a.is_lower() ? turn : a.rows - 1 - turn;
      const auto [first, end] = span_of(a, i);
      for (int64_t k = first; k < end; ++k) {
        const Number element = inputs.at(matrix_slot, i, k, matrix);
        for (int64_t j = 0; j < table.cols; ++j) {
          // The diagonal is its own inverse.
          sums[i + j * a.rows].add(inverts && k != i
                                       ? -element * sums[k + j * a.rows].value * diagonal
                                       : element * inputs.at(x, k, j, matrix));
        }
      }
    }
    const bool is_in_place = problem.as<Solve>() != nullptr;
    for (const Sum& sum : sums) {
      table.values.push_back(
          sum.bounded(problem, is_in_place ? std::optional(problem.result().type) : std::nullopt));
    }
  }
  return table;
}

/// -1 in the padding.
int64_t pixel_at(const Window& window, int64_t position, int64_t tap) {
  const auto& [down, across, flipped] = window;
  if (flipped) tap = window.taps() - 1 - tap;
  const int64_t y = position / across.positions() * down.stride - down.padding +
                    tap / across.kernel * down.dilation;
  const int64_t x = position % across.positions() * across.stride - across.padding +
                    tap % across.kernel * across.dilation;
  return y >= 0 && y < down.extent && x >= 0 && x < across.extent ? y * across.extent + x : -1;
}

Repeating<Bounded> scatter(const Patches& patches, Inputs& inputs) {
  const Problem& problem = inputs.problem();
  const int64_t taps = patches.window.taps(), rows = problem.m();
  inputs.draw(patches.from, kVectorPeriod, kFewColumns * taps);
  inputs.draw(patches.to, kVectorPeriod, kFewColumns);
  std::vector<Sum> sums(rows * kFewColumns);
  for (int64_t col = 0; col < inputs[patches.from].pattern.cols; ++col) {
    for (int64_t position = 0; position < patches.window.positions(); ++position) {
      const int64_t pixel = pixel_at(patches.window, position, col % taps);
      if (pixel >= 0)
        sums[pixel + col / taps * rows].add(inputs.at(patches.from, position, col, 0));
    }
  }
  Repeating<Bounded> table = inputs.table(rows, kFewColumns);
  table.fill([&](int64_t i, int64_t j, int64_t /*matrix*/) {
    sums[i + j * rows].add(inputs.at(patches.to, i, j, 0));
    return sums[i + j * rows].bounded(problem);
  });
  return table;
}

}  // namespace

/// Rounding errors of either sign add up to about the root of their number.
Bounded Sum::bounded(const Problem& problem, std::optional<DType> stored_as) const {
  const double root = std::sqrt(terms);
  double share = unit_roundoff(problem.value_type) * (2 * root + 8);
  if (problem.mode == MathMode::tf32) share += std::ldexp(1, -9) * std::min(1.0, 8 / root);
  if (stored_as) share += unit_roundoff(*stored_as) * (root / 2 + 3);
  return {value, share * size};
}

Repeating<Bounded> sums_of(const MatMul& product, Inputs& inputs) {
  const Product named = inputs.problem();
  if (is_quantized_product(named)) return quantized_sums(named, inputs);
  if (!named.a().is_plain()) return apply_matrix(product.a, product.b, false, inputs);
  const bool has_mirror_image = product.adds_mirror_image || named.b().mirror_of != kNoSlot;
  return has_mirror_image ? multiply_with_mirror_images(named, inputs) : multiply(named, inputs);
}

Repeating<Bounded> sums_of(const Solve& solve, Inputs& inputs) {
  return apply_matrix(solve.a, solve.x, solve.inverts, inputs);
}

Repeating<Bounded> sums_of(const Patches& patches, Inputs& inputs) {
  if (patches.motion == Patches::Motion::scatter) return scatter(patches, inputs);
  const Problem& problem = inputs.problem();
  const int64_t taps = patches.window.taps(), period = kFewColumns * taps;
  const bool multiplies = patches.motion == Patches::Motion::multiply;
  inputs.draw(patches.from, kVectorPeriod, kFewColumns);
  if (multiplies) inputs.draw(patches.kernels, period, kFewColumns);
  const auto patch = [&](int64_t row, int64_t col, int64_t image) {
    const int64_t pixel = pixel_at(patches.window, patches.first_row + row, col % taps);
    return pixel < 0 ? 0 : inputs.at(patches.from, pixel, col / taps, image);
  };
  Repeating<Bounded> table = inputs.table(problem.m(), multiplies ? kFewColumns : period);
  table.fill([&](int64_t i, int64_t j, int64_t image) -> Bounded {
    if (!multiplies) return {patch(i, j, image)};
    const int64_t depth = problem.operands[patches.kernels].rows;
    Sum sum;
    for (int64_t k = 0; k < std::min(depth, period); ++k) {
      sum.add(patch(i, k, image) * inputs.at(patches.kernels, k, j, image),
              static_cast<double>(ceil_div(depth - k, period)));
    }
    return sum.bounded(problem);
  });
  return table;
}

}  // namespace temper::impl
