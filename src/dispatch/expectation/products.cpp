#include "dispatch/expectation/builder.hpp"

namespace temper::impl::expectation {

void Builder::multiply() {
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
void Builder::multiply_into_pattern() {
  using enum Operation;
  const Operation operation = problem_.operation;
  const bool is_hermitian = problem_.c.structure == Structure::hermitian;
  const bool has_one_input = operation == syr || operation == syrk;
  // A term that comes again is rounded the same way again, and the tolerance takes roundings to be
  // independent. So none comes more than a few times.
  constexpr int64_t kMostRepeats = 8;
  const int64_t period = std::max(kColPeriod, problem_.k() / kMostRepeats | 1);
  draw(result_.a, problem_.a, kRowPeriod, period);
  if (!has_one_input) draw(result_.b, problem_.b, period, kRowPeriod);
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
    for (int64_t k = 0; k < std::min(problem_.k(), period); ++k) {
      const auto times = static_cast<double>(ceil_div(problem_.k() - k, period));
      sum.add(term(i, j, k), times);
      if (operation == syr2 || operation == syr2k) sum.add(mirror(term(j, i, k)), times);
    }
    return sum;
  });
}

void Builder::apply_structured_matrix() {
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
        sums[i + j * rows].add(is_solved ? -element * sums[k + j * rows].value * *result_.a.diagonal
                                         : element * x(k, j));
      }
    }
  }
  result_.new_c =
      tabulate(rows, cols, [&](int64_t i, int64_t j, int64_t) { return sums[i + j * rows]; });
}

}  // namespace temper::impl::expectation
