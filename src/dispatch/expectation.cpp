#include "dispatch/expectation.hpp"

#include "dispatch/expectation/builder.hpp"

namespace temper::impl {
namespace expectation {
namespace {

double subnormal_step(DType type) { return type == DType::f16 ? std::ldexp(1, -24) : 0; }

}  // namespace

void Builder::build() {
  build_first_outcome();
  using enum Operation;
  const Operation operation = problem_.operation;
  const bool takes_beta = (is_product(operation) && operation != trmv) || operation == hadamard ||
                          (operation == omatcopy && problem_.a.is_plain() &&
                           (problem_.m() == 1 || is_by_columns(problem_.a)));
  const bool takes_alpha =
      takes_beta || is_rank_update(operation) || operation == axpy || operation == omatcopy ||
      (operation != trsv && is_in_place(operation) && is_narrow(problem_.c.type));
  if (!takes_alpha) return;

  const auto scalar = [&](ScalarSource source, Number value) {
    if (is_integer(problem_.a.type)) return Number(4 * value.real());
    const bool is_real =
        problem_.c.structure == Structure::hermitian || !is_complex(problem_.a.type);
    return is_real || source == ScalarSource::real_in_memory ? value.real() : value;
  };
  const Number alpha = scalar(problem_.alpha, {-0.75, 0.5});
  const Number beta = takes_beta ? scalar(problem_.beta, {0.5, 0.25}) : result_.beta;
  add_outcome(alpha, result_.beta);
  if (takes_beta) add_outcome(alpha, beta);
  if (takes_beta && is_complex(problem_.a.type)) add_outcome(alpha, 1);
  add_outcome(0, beta);
}

/// The first outcome has alpha 1, and beta 0 or 1. Any other is a linear combination of it and c.
void Builder::add_outcome(Number alpha, Number beta) {
  Outcome outcome = {alpha, beta, result_.c, result_.new_c};
  Pattern& exact = outcome.new_c.exact;
  Pattern& old = outcome.c.pattern;
  if (beta != result_.beta) {
    old = random_pattern(problem_.c, exact.rows, exact.cols, random_);
    if (old.batch != exact.batch) old.values.resize(old.rows * old.cols * (old.batch = 1));
    if (problem_.c.structure == Structure::hermitian) {
      for (Number& value : old.values) value = value.real();
    }
  }
  const auto size_of = [](Number x) { return std::abs(x.real()) + std::abs(x.imag()); };
  const double roundoff =
      is_integer(problem_.c.type)
          ? 0
          : 2 * unit_roundoff(problem_.c.type) + 8 * unit_roundoff(accumulator_of(problem_.a.type));
  for (int64_t i = 0; i < std::ssize(exact.values); ++i) {
    const Number kept = beta == 0.0 ? 0
                                    : old.at(i % exact.rows, i / exact.rows % exact.cols,
                                             i / exact.rows / exact.cols);
    const Number term = alpha * (exact.values[i] - result_.beta * kept);
    exact.values[i] = term + beta * kept;
    double& tolerance = outcome.new_c.tolerances[i];
    tolerance = size_of(alpha) * tolerance + roundoff * (size_of(term) + size_of(beta * kept)) +
                subnormal_step(problem_.c.type);
  }
  result_.others.push_back(std::move(outcome));
}

void Builder::build_first_outcome() {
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
  return share * sum.size + unit_roundoff(problem_.c.type) * of_output +
         subnormal_step(problem_.c.type);
}

}  // namespace expectation

Expectation::Expectation(const Problem& problem) { expectation::Builder(problem, *this).build(); }

}  // namespace temper::impl
