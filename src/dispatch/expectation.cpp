#include "dispatch/expectation.hpp"

#include "dispatch/expectation/builder.hpp"

namespace temper::impl {
namespace expectation {

void Builder::build() {
  const Operation operation = problem_.operation;
  if (is_in_place(operation) || (is_product(operation) && !problem_.a.is_plain())) {
    return apply_structured_matrix();
  }
  if (operation == Operation::syrk || operation == Operation::syr2k || is_rank_update(operation)) {
    return multiply_into_pattern();
  }
  if (is_product(operation)) return multiply();
  if (is_pointwise(operation)) return map();
  if (finds_index(operation)) return find_index();
  if (is_reduction(operation)) return reduce();
  if (is_givens(operation)) return construct_rotation();
  move_patches();
}

void Builder::draw(Contents& contents, const Operand& operand, int64_t rows, int64_t cols) {
  contents.pattern = random_pattern(operand, rows, cols, random_);
}

/// Rounding errors of either sign add up to about the root of their number.
double Builder::tolerance_of(const Sum& sum) const {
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

}  // namespace expectation

Expectation::Expectation(const Problem& problem) { expectation::Builder(problem, *this).build(); }

}  // namespace temper::impl
