#include "dispatch/expectation.hpp"

#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"

namespace temper::impl {
namespace {

// Primes, so that no tile or step of a kernel lines up with one.
constexpr int64_t kVectorPeriod = 65521;
constexpr int64_t kRowPeriod = 61;
constexpr int64_t kColPeriod = 67;
/// Where the host must work out whole columns of the result.
constexpr int64_t kFewColumns = 3;

/// A result, with what bounds its rounding error.
struct Sum {
  Number value;
  double size = 0;
  double terms = 0;

  void add(Number term, double times = 1) {
    value += times * term;
    size += times * (std::abs(term.real()) + std::abs(term.imag()));
    terms += times;
  }
};

Sum sum_of(std::initializer_list<Number> terms) {
  Sum sum;
  for (const Number term : terms) sum.add(term);
  return sum;
}

/// What an operand's elements stand for.
struct Input {
  const Operand& operand;
  const Contents& contents;

  Number operator()(int64_t row, int64_t col, int64_t matrix = 0) const {
    if (row == col && contents.diagonal) return *contents.diagonal;
    if (contents.outlier && row == contents.outlier->first) return contents.outlier->second;
    const bool is_stored = row - col <= operand.below && col - row <= operand.above;
    const Number x = contents.pattern.at(is_stored ? row : col, is_stored ? col : row, matrix);
    const bool is_hermitian = operand.structure == Structure::hermitian;
    if (is_hermitian && row == col) return x.real();
    return operand.conjugated != (is_hermitian && !is_stored) ? std::conj(x) : x;
  }

  /// The columns in which a row has elements.
  std::pair<int64_t, int64_t> span_of(int64_t row) const {
    const int64_t both = operand.is_mirrored() ? operand.below + operand.above : 0;
    return {std::max<int64_t>(row - std::max(operand.below, both), 0),
            std::min(row + std::max(operand.above, both) + 1, operand.cols)};
  }
};

class Builder {
 public:
  Builder(const Problem& problem, Expectation& result) : problem_(problem), result_(result) {}

  void build() {
    const Operation operation = problem_.operation;
    if (is_in_place(operation) || (is_product(operation) && !problem_.a.is_plain())) {
      return apply_structured_matrix();
    }
    if (operation == Operation::syrk || operation == Operation::syr2k ||
        is_rank_update(operation)) {
      return multiply_into_pattern();
    }
    if (is_product(operation)) return multiply();
    if (is_pointwise(operation)) return map();
    if (finds_index(operation)) return find_index();
    if (is_reduction(operation)) return reduce();
    if (operation == Operation::rotg || operation == Operation::rotmg) return construct_rotation();
    move_patches();
  }

 private:
  void draw(Contents& contents, const Operand& operand, int64_t rows, int64_t cols) {
    contents.pattern = random_pattern(operand, rows, cols, random_);
  }

  /// Rounding errors of either sign add up to about the root of their number.
  double tolerance_of(const Sum& sum) const {
    const double root = std::sqrt(sum.terms);
    const bool sums_in_f64 = problem_.operation == Operation::sdsdot || needs_fp64(problem_.c.type);
    double share = unit_roundoff(sums_in_f64 ? DType::f64 : DType::f32) * (2 * root + 8);
    if (problem_.mode == MathMode::tf32) share += std::ldexp(1, -9) * std::min(1.0, 8 / root);
    // Work in place, and work in two passes, round the result on the way.
    const bool rounds_often =
        is_in_place(problem_.operation) || problem_.operation == Operation::syr2k;
    const double of_output = rounds_often ? (root / 2 + 4) * sum.size : 2 * std::abs(sum.value);
    const double subnormal = problem_.c.type == DType::f16 ? std::ldexp(1, -24) : 0;
    return share * sum.size + unit_roundoff(problem_.c.type) * of_output + subnormal;
  }

  template <typename Element>
  Expected tabulate(int64_t rows, int64_t cols, const Element& element) const {
    Expected expected = {{.rows = std::min(rows, problem_.m()),
                          .cols = std::min(cols, problem_.n()),
                          .batch = result_.a.pattern.batch}};
    for (int64_t matrix = 0; matrix < expected.exact.batch; ++matrix) {
      for (int64_t col = 0; col < expected.exact.cols; ++col) {
        for (int64_t row = 0; row < expected.exact.rows; ++row) {
          const Sum sum = element(row, col, matrix);
          expected.exact.values.push_back(sum.value);
          expected.tolerances.push_back(tolerance_of(sum));
        }
      }
    }
    return expected;
  }

  void multiply() {
    ProductPatterns patterns(problem_);
    result_.a.pattern = std::move(patterns.a);
    result_.b.pattern = std::move(patterns.b);
    result_.new_c.exact = std::move(patterns.c);
    for (const Number exact : result_.new_c.exact.values) {
      result_.new_c.tolerances.push_back(impl::tolerance_of(problem_, exact));
    }
  }

  /// With one period for rows and columns, a Hermitian result is real wherever the table's diagonal
  /// repeats.
  void multiply_into_pattern() {
    using enum Operation;
    const Operation operation = problem_.operation;
    const bool is_hermitian = problem_.c.structure == Structure::hermitian;
    const bool has_one_input = operation == syr || operation == syrk;
    draw(result_.a, problem_.a, kRowPeriod, kColPeriod);
    if (!has_one_input) draw(result_.b, problem_.b, kColPeriod, kRowPeriod);
    if (is_rank_update(operation)) {
      result_.beta = 1;
      draw(result_.c, problem_.c, kRowPeriod, kRowPeriod);
      for (Number& value : result_.c.pattern.values) value = is_hermitian ? value.real() : value;
    }
    const auto mirror = [&](Number x) { return is_hermitian ? std::conj(x) : x; };
    const auto term = [&](int64_t i, int64_t j, int64_t k) {
      return a_(i, k) * (has_one_input ? mirror(a_(j, k)) : b_(k, j));
    };
    result_.new_c = tabulate(kRowPeriod, kRowPeriod, [&](int64_t i, int64_t j, int64_t) {
      Sum sum;
      if (is_rank_update(operation)) sum.add(result_.c.pattern.at(i, j, 0));
      for (int64_t k = 0; k < std::min(problem_.k(), kColPeriod); ++k) {
        const auto times = static_cast<double>(ceil_div(problem_.k() - k, kColPeriod));
        sum.add(term(i, j, k), times);
        if (operation == syr2 || operation == syr2k) sum.add(mirror(term(j, i, k)), times);
      }
      return sum;
    });
  }

  void apply_structured_matrix() {
    const Operation operation = problem_.operation;
    draw(result_.a, problem_.a, kRowPeriod, kColPeriod);
    const bool overwrites = problem_.a.structure == Structure::triangular;
    if (overwrites) {
      // Close to minus the identity: well conditioned, and so are its powers.
      const auto [first, end] = a_.span_of(problem_.a.is_lower() ? problem_.m() - 1 : 0);
      for (Number& value : result_.a.pattern.values) {
        value = rounded_to(problem_.a.type, value / static_cast<double>(2 * (end - first)));
      }
      result_.a.diagonal = problem_.a.unit_diagonal ? 1 : -1;
    }
    draw(overwrites ? result_.c : result_.b, overwrites ? problem_.c : problem_.b, problem_.k(),
         kFewColumns);

    const bool solves = operation == Operation::trsm || operation == Operation::trsv;
    const Input& x = overwrites ? c_ : b_;
    const int64_t rows = problem_.m();
    const int64_t cols = x.contents.pattern.cols;
    std::vector<Sum> sums(rows * cols);
    for (int64_t turn = 0; turn < rows; ++turn) {
      const int64_t i = problem_.a.is_lower() ? turn : rows - 1 - turn;
      const auto [first, end] = a_.span_of(i);
      for (int64_t k = first; k < end; ++k) {
        const Number element = a_(i, k);
        for (int64_t j = 0; j < cols; ++j) {
          const bool is_solved = solves && k != i;
          // The diagonal is its own inverse.
          sums[i + j * rows].add(is_solved
                                     ? -element * sums[k + j * rows].value * *result_.a.diagonal
                                     : element * x(k, j));
        }
      }
    }
    result_.new_c =
        tabulate(rows, cols, [&](int64_t i, int64_t j, int64_t) { return sums[i + j * rows]; });
  }

  void map() {
    using enum Operation;
    const Operation operation = problem_.operation;
    const int64_t rows = problem_.n() == 1 ? kVectorPeriod : kRowPeriod;
    const bool reads_c = operation == scal || operation == axpy || operation >= swap;
    if (operation != scal) draw(result_.a, problem_.a, rows, kColPeriod);
    if (operation == hadamard) draw(result_.b, problem_.b, rows, kColPeriod);
    if (reads_c) draw(result_.c, problem_.c, rows, kColPeriod);
    if (operation == scal) result_.alpha = -1;
    if (operation == axpy) result_.beta = 1;

    const double cosine = operation == swap ? 0 : rounded_to(DType::f32, 0.6).real();
    const double sine = operation == swap ? 1 : rounded_to(DType::f32, 0.8).real();
    if (operation == rot) std::tie(result_.alpha, result_.beta) = std::pair(cosine, sine);
    if (operation == rotm)
      result_.b.pattern = {.rows = 5, .values = {-1, cosine, -sine, sine, cosine}};
    result_.new_c = tabulate(rows, kColPeriod, [&](int64_t i, int64_t j, int64_t matrix) {
      if (operation == scal) return sum_of({-c_(i, j)});
      if (operation == swap) return sum_of({a_(i, j)});
      if (operation > swap) return sum_of({cosine * c_(i, j), -sine * a_(i, j)});
      return sum_of({a_(i, j, matrix) * (operation == hadamard ? b_(i, j) : 1),
                     reads_c ? c_(i, j, matrix) : 0});
    });
    if (operation < swap) return;
    result_.new_a = tabulate(rows, kColPeriod, [&](int64_t i, int64_t j, int64_t) {
      return sum_of({cosine * a_(i, j), sine * c_(i, j)});
    });
  }

  void reduce() {
    using enum Operation;
    const Operation operation = problem_.operation;
    result_.alpha = 0;
    draw(result_.a, problem_.a, kVectorPeriod, 1);
    if (operation <= sdsdot) draw(result_.b, problem_.b, kVectorPeriod, 1);
    // A sum of many magnitudes would overflow f16.
    const double scale = problem_.c.type == DType::f16 && operation == asum
                             ? std::min(1.0, 3e4 / static_cast<double>(problem_.a.rows))
                             : 1;
    for (Number& value : result_.a.pattern.values)
      value = rounded_to(problem_.a.type, scale * value);
    Sum total;
    for (int64_t i = 0; i < result_.a.pattern.rows; ++i) {
      const Number x = a_(i, 0);
      Number term = operation <= sdsdot ? x * b_(i, 0) : x;
      if (operation == nrm2) term = std::norm(x);
      if (operation == asum) term = std::abs(x.real()) + std::abs(x.imag());
      total.add(term, static_cast<double>(ceil_div(problem_.a.rows - i, kVectorPeriod)));
    }
    if (operation == nrm2) total.value = total.size = std::sqrt(total.size);
    result_.new_c = tabulate(1, 1, [&](int64_t, int64_t, int64_t) { return total; });
  }

  void find_index() {
    using enum Operation;
    const Operation operation = problem_.operation;
    const double sign = operation == iamax || operation == imax ? 1 : -1;
    const auto key_at = [&](int64_t i) {
      const Number x = a_(i, 0);
      return sign * (operation <= iamin ? std::abs(x.real()) + std::abs(x.imag()) : x.real());
    };
    draw(result_.a, problem_.a, kVectorPeriod, 1);
    int64_t best = problem_.a.rows / 7 * 5;
    result_.a.outlier = {best, operation == iamin ? 0 : 4 * sign};
    for (int64_t i = std::min(best, kVectorPeriod); i-- > 0;) {
      if (key_at(i) >= key_at(best)) best = i;
    }
    result_.new_c = {{.values = {static_cast<double>(best)}}, {0}};
  }

  /// Of the vector (4, 3), whose length is 5.
  void construct_rotation() {
    const bool modified = problem_.operation == Operation::rotmg;
    const auto single = [&](Number value) {
      return tabulate(1, 1, [&](int64_t, int64_t, int64_t) { return sum_of({value}); });
    };
    result_.a.pattern.values = {modified ? 1.0 : 4.0};
    result_.c.pattern.values = {modified ? 1.0 : 3.0};
    result_.alpha = 4;
    result_.beta = 3;
    result_.new_a = single(modified ? 16.0 / 25 : 5);
    result_.new_c = single(modified ? 16.0 / 25 : (is_complex(problem_.a.type) ? 3 : 3.0 / 5));
  }

  /// -1 in the padding.
  int64_t pixel_at(int64_t position, int64_t tap) const {
    const auto& [down, across, flipped] = problem_.window;
    if (flipped) tap = problem_.window.taps() - 1 - tap;
    const int64_t y = position / across.positions() * down.stride - down.padding +
                      tap / across.kernel * down.dilation;
    const int64_t x = position % across.positions() * across.stride - across.padding +
                      tap % across.kernel * across.dilation;
    return y >= 0 && y < down.extent && x >= 0 && x < across.extent ? y * across.extent + x : -1;
  }

  void move_patches() {
    const int64_t taps = problem_.window.taps();
    const int64_t rows = problem_.m();
    if (problem_.operation == Operation::col2im) {
      draw(result_.a, problem_.a, kVectorPeriod, kFewColumns * taps);
      draw(result_.c, problem_.c, kVectorPeriod, kFewColumns);
      std::vector<Sum> sums(rows * kFewColumns);
      for (int64_t col = 0; col < result_.a.pattern.cols; ++col) {
        for (int64_t position = 0; position < problem_.a.rows; ++position) {
          const int64_t pixel = pixel_at(position, col % taps);
          if (pixel >= 0) sums[pixel + col / taps * rows].add(a_(position, col));
        }
      }
      result_.new_c = tabulate(rows, kFewColumns, [&](int64_t i, int64_t j, int64_t) {
        sums[i + j * rows].add(c_(i, j));
        return sums[i + j * rows];
      });
      return;
    }
    draw(result_.a, problem_.a, kVectorPeriod, kFewColumns);
    const auto patch = [&](int64_t position, int64_t col, int64_t image) {
      const int64_t pixel = pixel_at(position, col % taps);
      return pixel < 0 ? 0 : a_(pixel, col / taps, image);
    };
    if (problem_.operation == Operation::im2col) {
      result_.new_c = tabulate(rows, kFewColumns * taps, [&](int64_t i, int64_t j, int64_t) {
        return sum_of({patch(i, j, 0)});
      });
      return;
    }
    const int64_t period = kFewColumns * taps;
    draw(result_.b, problem_.b, period, kFewColumns);
    result_.new_c = tabulate(rows, kFewColumns, [&](int64_t i, int64_t j, int64_t image) {
      Sum sum;
      for (int64_t k = 0; k < result_.b.pattern.rows; ++k) {
        sum.add(patch(i, k, image) * b_(k, j),
                static_cast<double>(ceil_div(problem_.b.rows - k, period)));
      }
      return sum;
    });
  }

  const Problem& problem_;
  Expectation& result_;
  std::mt19937_64 random_{1};
  Input a_{problem_.a, result_.a};
  Input b_{problem_.b, result_.b};
  Input c_{problem_.c, result_.c};
};

}  // namespace

Expectation::Expectation(const Problem& problem) { Builder(problem, *this).build(); }

}  // namespace temper::impl
